import { titleOf } from "../../../core/history/words.ts";
import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Report } from "../../../core/model/report.ts";
import { nameOfBuild } from "../../../core/review/names.ts";
import type { FileDiff, PageView, RepairView, SweepDecisions } from "../../../core/review/views.ts";
import { clip, formatCount, plural, visible } from "../../../core/text/words.ts";
import { useApi } from "../../api.ts";
import { Diff } from "../../parts/diff.tsx";
import { Icon } from "../../parts/marks.tsx";
import { keyWords, RecordTable } from "../../parts/records.tsx";
import { Empty, Fold, Loaded, Section, Some } from "../../parts/states.tsx";
import { StoredPage, screenshotOf } from "../../parts/stored-page.tsx";
import { dayOf, Prose } from "../../parts/text.tsx";
import { AcceptButton } from "./accept.tsx";

type Repair = NonNullable<SweepDecisions["repair"]>;

export function RepairNotes({
  repair: { branch, findings, notes },
  isReleased,
}: {
  repair: Repair;
  isReleased: boolean;
}) {
  const standing = isReleased
    ? `Merge \`${branch}\` into your main branch, if that lacks it.`
    : `Your coding agent wrote it, on the branch \`${branch}\`. Nothing goes out until a person releases it.`;
  return (
    <>
      <Prose text={[standing, ...notes].join("\n")} />
      {findings.length > 0 && (
        <Some of={findings} first={5} class="reasons open">
          {(finding) => (
            <li key={finding}>
              <Prose text={finding} />
            </li>
          )}
        </Some>
      )}
    </>
  );
}

/** Accepts all that the repair changes, and promotes it. */
export function ReleaseRepair({ report, decided: { inService, repair } }: { report: Report; decided: SweepDecisions }) {
  const { groups, doubts } = waivableIn(report);
  const effect = `${nameOfBuild(report.candidate)} goes in service${inService ? ` in place of ${inService}` : ""}.`;
  return (
    <AcceptButton
      ids={[...groups, ...doubts].map(({ id }) => id)}
      release={{
        effect: [effect, ...(repair?.notes ?? []), "This accepts:"].join("\n"),
        reason: "The site changed, and the repair reads it as before",
      }}
      label="Release it…"
      class="primary"
    />
  );
}

export function RepairSections({ sweep }: { sweep: string }) {
  const loading = useApi<RepairView>(`/sweeps/${sweep}/repair`);
  return (
    <Loaded from={loading}>
      {({ files, sources }) => (
        <>
          <Section title="What the agent changed" note={plural(files.length, "file")}>
            <ul class="stack">
              {files.map((file) => (
                <FileCard key={file.file} diff={file} />
              ))}
            </ul>
          </Section>
          <Section title="Before and after">
            <Some of={sources} first={5} class="stack">
              {(source, place) => <Site key={source.source} site={source} isFirst={place === 0} />}
            </Some>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function FileCard({ diff: { file, hunks } }: { diff: FileDiff }) {
  const lineOf = (line: string, place: number) => {
    const text = visible(line.slice(1).replaceAll("\t", "  ").trimEnd()) || " ";
    if (line.startsWith("-")) return <del key={place}>{text}</del>;
    return line.startsWith("+") ? <ins key={place}>{text}</ins> : <span key={place}>{text}</span>;
  };
  return (
    <li class="card code">
      <h3>{visible(file)}</h3>
      {hunks === null && <p class="padded bad-text">It is no text, or too large to show. Look at it on the branch.</p>}
      {hunks?.map(({ line, lines }) => (
        <div key={line} class="diff hunk">
          <span class="soft">From line {line}</span>
          {lines.map(lineOf)}
        </div>
      ))}
    </li>
  );
}

/** Shops that break together mostly share a design, so only the first has its pages unfolded. */
function Site({ site, isFirst }: { site: RepairView["sources"][number]; isFirst: boolean }) {
  const { source, sentences, before, after, marks, inBoth, same, shown, added } = site;
  const alike = shown.filter(({ changes }) => changes.length === 0);
  const pages = () => (
    <div class="halves pages">
      <Half title="The last good page" page={before} marks={marks} />
      <Half title="The new page" page={after} marks={marks} />
    </div>
  );
  return (
    <li class="card padded stack site">
      <h3>
        <Icon tone={same === inBoth && same > 0 ? "good" : "warn"} />{" "}
        <a href={`/sources/${encodeURIComponent(source)}`}>{source}</a>: {formatCount(same)} of {plural(inBoth, "item")}{" "}
        read the same
      </h3>
      <p class="soft">
        <Prose text={sentences.join("\n")} />
      </p>
      {shown
        .filter(({ changes }) => changes.length > 0)
        .map(({ key, before, changes }) => (
          <div key={JSON.stringify(key)} class="stack close">
            <p class="soft">{[visible(clip(titleOf(before), 100)), ...keyWords(key)].join(" · ")}</p>
            {changes.map((change) => (
              <Diff key={String(change.path)} change={change} />
            ))}
          </div>
        ))}
      {added.total > 0 && (
        <div class="stack close">
          <h4>
            {plural(added.total, "item is", "items are")} on the new pages alone, where nothing proves a record
            {added.total > added.records.length && `. The first ${added.records.length}:`}
          </h4>
          <RecordTable records={added.records} />
        </div>
      )}
      {isFirst ? pages() : <Fold name="Both pages">{pages}</Fold>}
      {alike.length > 0 && (
        <Fold
          name={`The ${alike.length < same ? "first " : ""}${plural(alike.length, "item that reads", "items that read")} the same`}
        >
          {() => <RecordTable records={alike.map(({ before }) => before)} />}
        </Fold>
      )}
    </li>
  );
}

function Half({ title, page, marks }: { title: string; page: PageView | null; marks: string[] }) {
  return (
    <div class="stack close">
      <h4>
        {title}
        {page && `, ${dayOf(page.capturedAt)}`}
      </h4>
      {page ? (
        <StoredPage path={`/api/snapshots/${page.snapshot}/page`} marks={marks} screenshot={screenshotOf(page)} />
      ) : (
        <Empty title="It is pruned">The store no longer holds this page.</Empty>
      )}
    </div>
  );
}
