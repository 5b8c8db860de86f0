import type { ComponentChildren } from "preact";
import { describeExample } from "../../core/drift/drift.ts";
import { troubleWords } from "../../core/review/names.ts";
import type { CaptureView, PageView, SourceView, Trouble } from "../../core/review/views.ts";
import { plural, shellWord, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Bars } from "../parts/chart.tsx";
import { FieldHistory } from "../parts/field-history.tsx";
import { Banner } from "../parts/marks.tsx";
import { FillRates } from "../parts/rates.tsx";
import { Empty, Loaded, Section, Some } from "../parts/states.tsx";
import { StoredPage } from "../parts/stored-page.tsx";
import { Command, dayOf, Prose, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { useTitle } from "../router.ts";
import { PageFacts, screenshotOf } from "./evidence.tsx";
import { CheckButton, pointsOf } from "./sources.tsx";

export function SourcePage({ id }: { id: string }) {
  const loading = useApi<SourceView>(`/sources/${id}`);
  useTitle(loading.data?.id ?? "Source");
  return (
    <Loaded from={loading}>
      {(source) => (
        <>
          <div class="title">
            <h1>{source.id}</h1>
            {source.url && source.newest && source.retired === null && <CheckButton source={source.id} />}
          </div>
          <div class="about">
            {source.url && <span>{visible(source.url)}</span>}
            {source.retired !== null && <span class="tag">retired: {visible(source.retired)}</span>}
          </div>
          {source.trouble ? <TroubleBanner source={source} trouble={source.trouble} /> : <Doubt source={source} />}
          <div class={source.trouble ? "halves" : undefined}>
            {source.newest && <Capture title="The newest capture" capture={source.newest} />}
            {source.lastGood && <Capture title="The last good capture" capture={source.lastGood} />}
          </div>
          <Quarantined source={source} />
          <Readings source={source} />
        </>
      )}
    </Loaded>
  );
}

/** Why no trouble is no good news yet. */
function Doubt({ source: { url, retired, isRead, shortHistory } }: { source: SourceView }) {
  if (!url || retired !== null) return null;
  const doubt = isRead ? shortHistory : "The build in service has not read the newest capture yet.";
  return doubt ? <p class="soft">{doubt}</p> : null;
}

function TroubleBanner({ source: { id, fields }, trouble }: { source: SourceView; trouble: Trouble }) {
  const { kind, sentence, drifts, acceptable } = trouble;
  const path = `/sources/${encodeURIComponent(id)}`;
  const never = `Run \`sweepgate capture ${shellWord(id)}\`, or give it a \`schedule\`.`;
  const waysOut = kind === "neverCaptured" ? [never] : [...new Set(drifts.map(({ wayOut }) => wayOut))];
  return (
    <Banner tone="warn" word={troubleWords[kind]} headline={drifts.length === 0 && sentence}>
      {drifts.map(({ field, sentence, examples }) => (
        <div key={sentence} class="drift">
          <div>
            <p class="headline">
              <Prose text={sentence} />
            </p>
            <ul class="reasons">
              {examples.map((example, place) => (
                <li key={place}>
                  {visible(describeExample(example))} <a href={`${path}/snapshots/${example.snapshot}`}>Page</a>
                </li>
              ))}
            </ul>
          </div>
          {fields.map((history) => history.field === field && <FieldHistory key={field} {...history} />)}
        </div>
      ))}
      {waysOut.map((wayOut) => (
        <p key={wayOut}>
          <Prose text={wayOut} />
        </p>
      ))}
      {acceptable !== null && (
        <div class="actions">
          <WriteButton
            path={`${path}/accept-drift?capture=${acceptable}`}
            said={() => `Capture ${acceptable} of ${id} is the new normal.`}
          >
            Accept as the new normal
          </WriteButton>
        </div>
      )}
    </Banner>
  );
}

function Capture({ title, capture: { id, at, error, records, pages } }: { title: string; capture: CaptureView }) {
  const count = records === null ? "not read" : plural(records, "record");
  const note = (
    <>
      Capture {id}, <Time at={at} />: {error === null ? count : "failed"}
    </>
  );
  return (
    <Section title={title} note={note}>
      {pages.length > 0 ? (
        <Some of={pages} first={3}>
          {(page) => <PageRow key={page.snapshot} page={page} />}
        </Some>
      ) : (
        <p class="card padded soft">No page was stored.</p>
      )}
    </Section>
  );
}

function Quarantined({ source: { quarantined, quarantinedPages } }: { source: SourceView }) {
  return quarantinedPages.length === 0 ? null : (
    <Section title="Quarantined pages" note={`Sweeps leave out ${plural(quarantined, "page")}`}>
      <Some of={quarantinedPages}>
        {(page) => (
          <PageRow key={page.snapshot} page={page} note={page.reason}>
            <Time at={page.capturedAt} />
            <WriteButton
              path={`/snapshots/${page.snapshot}/release`}
              body={{ seen: page.reason }}
              said={() => `The page of ${dayOf(page.capturedAt)} is released, so sweeps take it in.`}
            >
              Release
            </WriteButton>
          </PageRow>
        )}
      </Some>
    </Section>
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
        <a href={`/sources/${encodeURIComponent(page.source)}/snapshots/${page.snapshot}`}>{visible(page.url)}</a>{" "}
        {page.status !== 200 && <span class="tag">HTTP {page.status}</span>}
        {note && (
          <p class="soft sentence">
            <Prose text={note} />
          </p>
        )}
      </div>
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
        Counts and fill rates are what the promoted build reads. Promote a build, and run{" "}
        <Command text="sweepgate drift" /> or wait for a scheduled capture.
      </Empty>
    );
  }
  const top = plural(Math.max(...readings.map(({ records }) => records)), "record");
  return (
    <div class="halves">
      <Section title="Records per capture">
        <div class="card padded">
          <Bars
            title="Records per capture"
            points={pointsOf(source)}
            axes={{ top, first: dayOf(first.at), last: dayOf(last.at) }}
          />
        </div>
      </Section>
      {fillRates.length > 0 && last.records > 0 && (
        <Section title="Fill rates" note={`The share of records that have each field, on ${dayOf(last.at)}`}>
          <FillRates rates={fillRates} />
        </Section>
      )}
    </div>
  );
}
