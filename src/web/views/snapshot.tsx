import { useState } from "preact/hooks";
import type { PageView, ReplayView, SnapshotView } from "../../core/review/views.ts";
import { shortId, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Banner } from "../parts/marks.tsx";
import { OutcomeCard, PageAndRequests } from "../parts/recording.tsx";
import { Loaded, Section } from "../parts/states.tsx";
import { dayOf, fullTime, Prose } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { useTitle, withQuery } from "../router.ts";

export function SnapshotPage({
  source,
  snapshot,
  query,
}: {
  source: string;
  snapshot: string;
  query: URLSearchParams;
}) {
  const loading = useApi<SnapshotView>(`/snapshots/${snapshot}`);
  const name = loading.data?.isRecording ? "Recording" : "Snapshot";
  useTitle(name);
  return (
    <>
      <a class="back" href={`/sources/${source}`}>
        Back to the source
      </a>
      <Loaded from={loading}>
        {(page) => (
          <>
            <h1>{name}</h1>
            <PageFacts page={page} />
            {page.quarantined !== null && (
              <Banner
                tone="warn"
                word="quarantined"
                headline={
                  <span class="sentence">
                    <Prose text={`${page.quarantined}.`} />
                  </span>
                }
              >
                <p>Sweeps leave it out. Release it only if it is a real listing, and no error or block page.</p>
                <div class="actions">
                  <ReleaseButton page={page} />
                </div>
              </Banner>
            )}
            <div class={page.isRecording ? "halves" : undefined}>
              {page.isRecording && <Replay snapshot={page.snapshot} />}
              <PageAndRequests path={`/api/snapshots/${page.snapshot}/page`} page={page} marks={query.getAll("mark")} />
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function Replay({ snapshot }: { snapshot: string }) {
  const [isAloud, setAloud] = useState(false);
  const loading = useApi<ReplayView>(
    withQuery(`/snapshots/${snapshot}/replay`, { console: isAloud ? "true" : null }),
    undefined,
    true,
  );
  return (
    <Section title="Outputs" note={loading.data && `Of ${visible(loading.data.build)}, on this recording`}>
      <Loaded from={loading}>
        {(outcome) => (
          <>
            <OutcomeCard outcome={outcome} />
            {outcome.console === null && (
              <button type="button" class="quiet" aria-busy={isAloud} onClick={() => setAloud(true)}>
                {isAloud ? "Replaying…" : "Replay it, and show its console"}
              </button>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

export function ReleaseButton({ page: { snapshot, quarantined, capturedAt } }: { page: PageView }) {
  return (
    <WriteButton
      path={`/snapshots/${snapshot}/release`}
      body={{ seen: quarantined }}
      said={() => `The page of ${dayOf(capturedAt)} is released, so sweeps take it in.`}
    >
      Release
    </WriteButton>
  );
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
