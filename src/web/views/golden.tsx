import { labelText } from "../../core/golden/typed.ts";
import { folded } from "../../core/history/words.ts";
import type { GoldenView, Labelling } from "../../core/review/views.ts";
import { clip, formatCount, plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Bars, Meter } from "../parts/chart.tsx";
import { Diff } from "../parts/diff.tsx";
import { Badge, Banner, verdictTones } from "../parts/marks.tsx";
import { Empty, ErrorNotice, Loaded, Search, Section, Some } from "../parts/states.tsx";
import { dayOf, Prose, share, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { setQuery, useTitle, withQuery } from "../router.ts";
import { useMayLabel } from "../session.ts";

type Report = NonNullable<GoldenView["report"]>;

export function GoldenPage({ query }: { query: URLSearchParams }) {
  useTitle("Golden set");
  const golden = useApi<GoldenView>("/golden");
  const labelling = useApi<Labelling>("/golden/cases");
  const mayLabel = useMayLabel();
  const labelled = labelling.data?.cases.filter(({ label }) => label) ?? [];
  const search = query.get("search") ?? "";
  const found = labelled.filter(({ id, source, record, label }) =>
    folded(JSON.stringify([id, source, record, label?.expect])).includes(folded(search.trim())),
  );
  const waiting = (labelling.data?.cases.length ?? 0) - labelled.length;
  return (
    <>
      <div class="title">
        <h1>Golden set</h1>
        {waiting > 0 && mayLabel && (
          <a class="button primary" href="/golden/label">
            Label {plural(waiting, "case")}
          </a>
        )}
      </div>
      <ErrorNotice error={labelling.error?.message} />
      <Loaded from={golden}>
        {({ report, history, isOld }) =>
          report ? (
            <Results report={report} history={history} isOld={isOld} linked={labelled.map(({ id }) => id)} />
          ) : (
            <Empty title="The golden set has not run here yet">
              Draw cases with <code>sweepgate golden sample</code>, label them, and run{" "}
              <code>sweepgate golden eval</code>. {labelled.length > 0 && <ScoreButton />}
            </Empty>
          )
        }
      </Loaded>
      {labelled.length > 0 && (
        <Section
          title="Labels"
          note={`${mayLabel ? "Open one to correct it. " : ""}They are in ${labelling.data?.file}.`}
        >
          <Search
            name="Find a label"
            hint="Find a label by its case, source or values"
            value={search}
            onInput={(search) => setQuery({ search })}
          />
          {found.length === 0 && <p class="soft">No label holds that.</p>}
          <Some of={found} first={20}>
            {({ id, label }) => (
              <li key={id}>
                <a class="row" href={withQuery("/golden/label", { case: id })}>
                  <div>
                    <strong>{visible(id)}</strong> {label?.labelledBy && <span class="tag">model-labelled</span>}
                    <p class="soft">{label && clip(labelText(label), 300)}</p>
                  </div>
                </a>
              </li>
            )}
          </Some>
        </Section>
      )}
    </>
  );
}

function ScoreButton() {
  const said = ({ verdict, headline }: Report) =>
    ({ tone: verdict === "pass" ? "good" : "warn", text: headline }) as const;
  return !useMayLabel() ? null : (
    <WriteButton path="/golden/eval" class="primary" said={said}>
      Score it now
    </WriteButton>
  );
}

/** `linked` are the cases that the golden file still holds. */
function Results({ report, history, isOld, linked }: GoldenView & { report: Report; linked: string[] }) {
  const { verdict, headline, build, byField, cases, newlyBroken } = report;
  const [first, last] = [history[0], history.at(-1)];
  const points = history.map((run) => ({
    value: run.passed / (run.total || 1),
    isBad: run.verdict === "fail",
    label: `${dayOf(run.at)}, ${run.build}: ${share(run.passed, run.total)}, ${run.verdict}`,
  }));
  const captionOf = (run: typeof first) => (run ? `${visible(run.build)}: ${share(run.passed, run.total)}` : "");
  return (
    <>
      <Banner
        tone={isOld ? "warn" : verdictTones[verdict]}
        word={isOld ? "out of date" : verdict}
        headline={isOld ? "The labels have changed since this score." : headline}
      >
        <p class="soft">
          {isOld && `By the old labels: ${headline} `}
          {visible(build)}, {last && <Time at={last.at} />}
        </p>
        {isOld && (
          <div class="actions">
            <ScoreButton />
          </div>
        )}
      </Banner>
      <div class="halves">
        <Section title="Accuracy over time" note={`${plural(history.length, "run")}; the striped ones failed`}>
          <div class="card padded">
            <Bars
              title="Accuracy"
              points={points}
              top={1}
              axes={{ top: "100%", first: captionOf(first), last: captionOf(last) }}
            />
          </div>
        </Section>
        {byField.length > 0 && (
          <Section title="By field">
            <Some of={byField} class="card rates">
              {({ name, passed, total }) => (
                <li key={name}>
                  <span>{visible(name)}</span>
                  <Meter value={passed / total} />
                  <span>
                    {formatCount(passed)}/{formatCount(total)}
                  </span>
                </li>
              )}
            </Some>
          </Section>
        )}
      </div>
      {cases.length > 0 && (
        <Section
          title="Failing cases"
          note={`${plural(cases.length, "case")}: − is what the parser gave, + is the label`}
        >
          <Some of={cases} first={20}>
            {({ id, passed, problem, fields, knownFailure }) => (
              <li key={id} class="row">
                {knownFailure === undefined ? (
                  <Badge tone="bad">fails</Badge>
                ) : (
                  <Badge tone="warn">{passed ? "now passes" : "known"}</Badge>
                )}
                <div>
                  <strong>
                    {linked.includes(id) ? (
                      <a href={withQuery("/golden/label", { case: id })}>{visible(id)}</a>
                    ) : (
                      visible(id)
                    )}
                  </strong>{" "}
                  {newlyBroken.includes(id) && <span class="tag">newly broken</span>}
                  {problem !== undefined && (
                    <p class="sentence">
                      <Prose text={problem} />
                    </p>
                  )}
                  {fields
                    .filter((field) => problem === undefined && !field.passed)
                    .map(({ field, expected, actual }) => (
                      <Diff key={field} change={{ field, before: actual, after: expected }} />
                    ))}
                  {knownFailure !== undefined && (
                    <p class="soft">
                      <Prose text={passed ? "Remove its `knownFailure`." : knownFailure} />
                    </p>
                  )}
                </div>
              </li>
            )}
          </Some>
        </Section>
      )}
    </>
  );
}
