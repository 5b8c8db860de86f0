import type { Json } from "../../core/model/json.ts";
import { sides } from "../../core/model/side.ts";
import type { EvidenceView, PageView } from "../../core/review/views.ts";
import { shortId, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { RecordsSideBySide, WholeRecord } from "../parts/records.tsx";
import { Loaded, Section } from "../parts/states.tsx";
import { StoredPage } from "../parts/stored-page.tsx";
import { fullTime, Prose } from "../parts/text.tsx";
import { useTitle, withQuery } from "../router.ts";
import { filterOf } from "./sweep/filter.tsx";

export function EvidencePage({ sweep, snapshot, query }: { sweep: string; snapshot: string; query: URLSearchParams }) {
  useTitle("Evidence");
  const path = `/sweeps/${sweep}/snapshots/${snapshot}`;
  const places = { baseline: query.get("baseline"), candidate: query.get("candidate") };
  const isAboutRecord = (places.baseline ?? places.candidate) !== null;
  const loading = useApi<EvidenceView>(withQuery(path, places));
  return (
    <>
      <a class="back" href={`${withQuery(`/sweeps/${sweep}`, filterOf(query))}#${query.get("group") ?? ""}`}>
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
                  <Section title={recordsTitle(before, after)}>
                    <RecordsSideBySide before={before} after={after} />
                  </Section>
                ) : (
                  <Outcomes outcomes={evidence.outcomes} />
                )}
                <Section title="The stored page">
                  <StoredPage
                    path={`/api${path}/page`}
                    record={isAboutRecord ? (before ?? after) : undefined}
                    screenshot={screenshotOf(evidence)}
                  />
                </Section>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function recordsTitle(before: Json | undefined, after: Json | undefined): string {
  if (before === undefined) return "The added record";
  return after === undefined ? "The removed record" : "Both records";
}

export function PageFacts({ page: { snapshot, source, url, status, capturedAt } }: { page: PageView }) {
  return (
    <div class="about">
      <a href={`/sources/${encodeURIComponent(source)}`}>{source}</a>
      <span>Snapshot {shortId(snapshot)}</span>
      <span>{fullTime(capturedAt)}</span>
      <span>HTTP {status}</span>
      <span>{visible(url)}</span>
    </div>
  );
}

export function screenshotOf({ snapshot, hasScreenshot }: PageView): string | undefined {
  return hasScreenshot ? `/api/snapshots/${snapshot}/screenshot` : undefined;
}

/** For a change of a whole page, such as a failure. */
function Outcomes({ outcomes }: Pick<EvidenceView, "outcomes">) {
  return (
    <div>
      {sides.map((side) => {
        const { summary, total, records } = outcomes[side];
        return (
          <Section key={side} title={`The ${side}'s outcome`}>
            <div class="card padded stack">
              <Prose text={summary} />
              {total > 0 && (
                <details>
                  <summary>{total > records.length ? `The first ${records.length}` : "See them"}</summary>
                  <WholeRecord record={records} />
                </details>
              )}
            </div>
          </Section>
        );
      })}
    </div>
  );
}
