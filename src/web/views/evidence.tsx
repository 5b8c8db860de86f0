import type { Json } from "../../core/model/json.ts";
import { sides } from "../../core/model/side.ts";
import type { ChangePage, EvidenceView } from "../../core/review/views.ts";
import { commandText, sweepgate } from "../../core/text/commands.ts";
import { shortId } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Diff } from "../parts/diff.tsx";
import { OutcomeCard, PageAndRequests } from "../parts/recording.tsx";
import { RecordsSideBySide } from "../parts/records.tsx";
import { Loaded, Section, Some } from "../parts/states.tsx";
import { Command, fullTime } from "../parts/text.tsx";
import { useTitle, withQuery } from "../router.ts";
import { PageFacts } from "./snapshot.tsx";
import { recordName } from "./sweep/changes.tsx";
import { placeOf } from "./sweep/filter.tsx";
import { MadeUpTag } from "./sweep/made-up.tsx";

export function EvidencePage({ sweep, snapshot, query }: { sweep: string; snapshot: string; query: URLSearchParams }) {
  useTitle("Evidence");
  const path = `/sweeps/${sweep}/snapshots/${snapshot}`;
  const [group, now] = [query.get("group"), query.get("now")];
  const places = { baseline: query.get("baseline"), candidate: query.get("candidate") };
  const isAboutRecord = (places.baseline ?? places.candidate) !== null;
  const loading = useApi<EvidenceView>(withQuery(path, places));
  return (
    <>
      <a class="back" href={`${withQuery(`/sweeps/${sweep}`, placeOf(query))}#${group ?? ""}`}>
        Back to the sweep
      </a>
      <Loaded from={loading}>
        {(evidence) => {
          const [before, after] = sides.map((side) => evidence.outcomes[side].records[0]);
          return (
            <>
              <h1>Evidence</h1>
              <PageFacts page={evidence} />
              <div class="halves">
                {isAboutRecord ? (
                  <Section title={recordsTitle(before, after)} note={<HistoryLink evidence={evidence} />}>
                    <RecordsSideBySide before={before} after={after} />
                  </Section>
                ) : (
                  <div>
                    {group && <PageChanges sweep={sweep} page={evidence} group={group} now={now} />}
                    {/* The stored outcomes are those of the real moment. */}
                    {now === null &&
                      sides.map((side) => (
                        <Section key={side} title={`The ${side}'s outcome`}>
                          <OutcomeCard outcome={evidence.outcomes[side]} />
                        </Section>
                      ))}
                  </div>
                )}
                <PageAndRequests
                  path={`/api${path}/page`}
                  page={evidence}
                  marks={evidence.marks}
                  answer={evidence.answer}
                />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

/** A group's changes on this page: at the real moment or, with `now`, at a made-up one. */
function PageChanges({
  sweep,
  page,
  group,
  now,
}: {
  sweep: string;
  page: EvidenceView;
  group: string;
  now: string | null;
}) {
  const { snapshot, source, build } = page;
  const loading = useApi<ChangePage>(withQuery(`/sweeps/${sweep}/changes`, { group, snapshot, limit: 200 }));
  return (
    <Section title={now === null ? "What changed" : "What would change"} note={now !== null && <MadeUpTag now={now} />}>
      {now !== null && (
        <p>This did not happen. Both builds read the stored page with their clocks set to {fullTime(now)}.</p>
      )}
      <Loaded from={loading}>
        {({ changes }) => (
          <Some of={changes.filter((change) => (change.now ?? null) === now)} class="card padded stack">
            {(change) => (
              <li>
                <p class="soft">{recordName(change)}</p>
                <Diff change={change} />
              </li>
            )}
          </Some>
        )}
      </Loaded>
      {now !== null && (
        <p class="soft">
          To see the whole records:{" "}
          <Command
            text={commandText(
              sweepgate("try", source, "--build", build, "--snapshot", shortId(snapshot), "--now", now),
            )}
          />
        </p>
      )}
    </Section>
  );
}

function HistoryLink({ evidence: { source, marks } }: { evidence: EvidenceView }) {
  const name = marks.at(-1);
  return name ? <a href={withQuery("/items", { text: `${source} ${name}` })}>This item's history</a> : null;
}

function recordsTitle(before: Json | undefined, after: Json | undefined): string {
  if (before === undefined) return "The added record";
  return after === undefined ? "The removed record" : "Both records";
}
