import type { ComponentChildren } from "preact";
import { describeExample } from "../../core/drift/drift.ts";
import type { PageView, SourceView, Trouble } from "../../core/review/views.ts";
import { plural, shellWord, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Bars, Meter } from "../parts/chart.tsx";
import { Banner } from "../parts/marks.tsx";
import { Empty, Loaded, PostButton, Section, Some } from "../parts/states.tsx";
import { StoredPage } from "../parts/stored-page.tsx";
import { dayOf, Prose, share, Time } from "../parts/text.tsx";
import { useTitle } from "../router.ts";
import { PageFacts, screenshotOf } from "./evidence.tsx";
import { pointsOf, troubleWords } from "./sources.tsx";

export function SourcePage({ id }: { id: string }) {
  const loading = useApi<SourceView>(`/sources/${id}`);
  useTitle(loading.data?.id ?? "Source");
  return (
    <Loaded from={loading}>
      {(source) => (
        <>
          <h1>{source.id}</h1>
          <div class="about">
            {source.lastCaptureAt && (
              <span>
                Captured <Time at={source.lastCaptureAt} />
              </span>
            )}
            {source.url && <span>{visible(source.url)}</span>}
            {source.retired !== null && <span class="tag">retired: {visible(source.retired)}</span>}
          </div>
          {source.trouble && <TroubleBanner source={source.id} trouble={source.trouble} onDone={loading.reload} />}
          {!source.trouble && source.shortHistory !== null && <p class="soft">{source.shortHistory}</p>}
          {source.quarantinedPages.length > 0 && (
            <Section title="Quarantined pages" note={`Sweeps leave out ${plural(source.quarantined, "page")}`}>
              <Some of={source.quarantinedPages}>
                {(page) => (
                  <PageRow key={page.snapshot} page={page} note={page.reason}>
                    <PostButton path={`/snapshots/${page.snapshot}/release`} onDone={loading.reload}>
                      Release
                    </PostButton>
                  </PageRow>
                )}
              </Some>
            </Section>
          )}
          <Readings source={source} />
          {source.newestPages.length > 0 && (
            <Section title="Pages of the newest capture">
              <Some of={source.newestPages}>{(page) => <PageRow key={page.snapshot} page={page} />}</Some>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function TroubleBanner({ source, trouble, onDone }: { source: string; trouble: Trouble; onDone: () => unknown }) {
  const { kind, sentence, drifts, acceptable } = trouble;
  const path = `/sources/${encodeURIComponent(source)}`;
  const never = `Run \`sweepgate capture ${shellWord(source)}\`, or give it a \`schedule\`.`;
  const waysOut = kind === "neverCaptured" ? [never] : [...new Set(drifts.map(({ wayOut }) => wayOut))];
  return (
    <Banner tone="warn" word={troubleWords[kind]} headline={drifts.length === 0 && sentence}>
      {drifts.map(({ sentence, examples }) => (
        <div key={sentence} class="drift">
          <p class="headline">{visible(sentence)}</p>
          <ul>
            {examples.map((example, place) => (
              <li key={place}>
                {visible(describeExample(example))} <a href={`${path}/snapshots/${example.snapshot}`}>Page</a>
              </li>
            ))}
          </ul>
        </div>
      ))}
      {waysOut.map((wayOut) => (
        <p key={wayOut}>
          <Prose text={wayOut} />
        </p>
      ))}
      {acceptable !== null && (
        <div class="actions">
          <PostButton path={`${path}/accept-drift?capture=${acceptable}`} onDone={onDone}>
            Accept as the new normal
          </PostButton>
        </div>
      )}
    </Banner>
  );
}

export function SnapshotPage({ source, snapshot }: { source: string; snapshot: string }) {
  useTitle("Snapshot");
  const loading = useApi<PageView>(`/snapshots/${snapshot}`);
  return (
    <>
      <a class="back" href={`/sources/${source}`}>
        Back to the source
      </a>
      <Loaded from={loading}>
        {(page) => (
          <>
            <h1>Snapshot</h1>
            <PageFacts page={page} />
            <StoredPage path={`/api/snapshots/${page.snapshot}/page`} screenshot={screenshotOf(page)} />
          </>
        )}
      </Loaded>
    </>
  );
}

function PageRow({ page, note, children }: { page: PageView; note?: string; children?: ComponentChildren }) {
  return (
    <li class="row">
      <div>
        <a href={`/sources/${encodeURIComponent(page.source)}/snapshots/${page.snapshot}`}>{visible(page.url)}</a>
        {note && <p class="soft sentence">{visible(note)}</p>}
      </div>
      <Time at={page.capturedAt} />
      {children}
    </li>
  );
}

function Readings({ source }: { source: SourceView }) {
  const { readings, fillRates } = source;
  const [first, last] = [readings[0], readings.at(-1)];
  if (!first || !last) {
    return (
      <Empty title="No capture has been read yet">
        Counts and fill rates are what the promoted build reads. Promote a build, and run <code>sweepgate drift</code>{" "}
        or wait for a scheduled capture.
      </Empty>
    );
  }
  const top = plural(Math.max(...readings.map(({ records }) => records)), "record");
  return (
    <div class="halves">
      <Section title="Records per capture" note={`${plural(last.records, "record")} at the last reading`}>
        <div class="card padded">
          <Bars
            title="Records per capture"
            points={pointsOf(source)}
            axes={{ top, first: dayOf(first.at), last: dayOf(last.at) }}
          />
        </div>
      </Section>
      <Section title="Fill rates" note="The share of records that have each field">
        <Some of={fillRates} first={15} class="card rates">
          {({ field, now, before }) => (
            <li key={field}>
              <span>
                {visible(field)}{" "}
                {before !== null && before - now >= 0.1 && <span class="tag">was {share(before)}</span>}
              </span>
              <Meter value={now} />
              <span>{share(now)}</span>
            </li>
          )}
        </Some>
      </Section>
    </div>
  );
}
