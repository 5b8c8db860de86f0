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
import { Empty, Fold, Loaded, Section, Some } from "../parts/states.tsx";
import { StoredPage, snapshotPath } from "../parts/stored-page.tsx";
import { Command, Console, dayOf, Prose, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { useTitle, withQuery } from "../router.ts";
import { ReleaseButton } from "./snapshot.tsx";
import { CheckButton, isCaptured, pointsOf } from "./sources.tsx";

export function SourcePage({ id }: { id: string }) {
  const loading = useApi<SourceView>(`/sources/${id}`);
  useTitle(loading.data?.id ?? "Source");
  return (
    <Loaded from={loading}>
      {(source) => (
        <>
          <div class="title">
            <h1>{source.id}</h1>
            {source.canCheck && <CheckButton source={source.id} />}
          </div>
          <div class="about">
            {source.url && <span>{visible(source.url)}</span>}
            {source.run && <code>{visible(source.run)}</code>}
            {source.retired !== null && <span class="tag">retired: {visible(source.retired)}</span>}
            {source.readings.length > 0 && <a href={withQuery("/items", { text: source.id })}>Its items</a>}
          </div>
          {source.trouble ? <TroubleBanner source={source} trouble={source.trouble} /> : <Doubt source={source} />}
          {isCaptured(source) ? (
            <div class={source.trouble ? "halves" : undefined}>
              {source.newest && <Capture title="The newest capture" capture={source.newest} />}
              {source.lastGood && <Capture title="The last good capture" capture={source.lastGood} />}
            </div>
          ) : (
            <Unwatched source={source} />
          )}
          <Files source={source} />
          <Quarantined source={source} />
          {isCaptured(source) && <Readings source={source} />}
        </>
      )}
    </Loaded>
  );
}

/** Why no trouble is no good news yet. */
function Doubt({ source }: { source: SourceView }) {
  if (!isCaptured(source) || source.retired !== null) return null;
  const doubt = source.isRead ? source.shortHistory : "The build in service has not read the newest capture yet.";
  return doubt ? <p class="soft">{doubt}</p> : null;
}

function TroubleBanner({ source: { id, fields, repair }, trouble }: { source: SourceView; trouble: Trouble }) {
  const { kind, sentence, drifts, acceptable } = trouble;
  const never = `Run \`sweepgate capture ${shellWord(id)}\`, or give it a \`schedule\`.`;
  const waysOut = kind === "neverCaptured" ? [never] : [...new Set(drifts.map(({ wayOut }) => wayOut))];
  return (
    <Banner tone="warn" word={troubleWords[kind]} headline={drifts.length === 0 && sentence}>
      {repair && (
        <div>
          <p class="headline">
            <Prose text={repair.sentence} /> {repair.sweep && <a href={`/sweeps/${repair.sweep}`}>See the repair</a>}
          </p>
          {repair.output && <Console text={repair.output} />}
        </div>
      )}
      {drifts.map(({ field, sentence, examples }) => (
        <div key={sentence} class="drift">
          <div>
            <p class="headline">
              <Prose text={sentence} />
            </p>
            <ul class="reasons">
              {examples.map((example, place) => (
                <li key={place}>
                  {visible(describeExample(example))}{" "}
                  <a href={snapshotPath(id, example.snapshot, example.marks)}>Page</a>
                </li>
              ))}
            </ul>
          </div>
          {fields.map((history) => history.field === field && <FieldHistory key={field} {...history} />)}
        </div>
      ))}
      {!repair?.sweep &&
        waysOut.map((wayOut) => (
          <p key={wayOut}>
            <Prose text={wayOut} />
          </p>
        ))}
      {acceptable !== null && (
        <div class="actions">
          <WriteButton
            path={`/sources/${encodeURIComponent(id)}/accept-drift?capture=${acceptable}`}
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
      Capture {id}, <Time at={at} />: {error === null ? `${plural(pages.length, "page")}, ${count}` : "failed"}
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

function Quarantined({ source: { quarantinedPages } }: { source: SourceView }) {
  return quarantinedPages.length === 0 ? null : (
    <Section title="Quarantined pages" note={`Sweeps leave out ${plural(quarantinedPages.length, "page")}`}>
      <Some of={quarantinedPages}>
        {(page) => (
          <PageRow key={page.snapshot} page={page} note={page.quarantined}>
            <Time at={page.capturedAt} />
            <ReleaseButton page={page} />
          </PageRow>
        )}
      </Some>
    </Section>
  );
}

/** Nothing captures it, so it has no drift and no counts. */
function Unwatched({ source: { id, kind, importedPages } }: { source: SourceView }) {
  const origin = kind === "files" ? "Its pages are files in the project" : "Its pages were imported";
  return (
    <>
      <div class="card padded stack close">
        <strong>{origin}. Sweeps read them, and nothing captures it or watches it for drift.</strong>
        <p class="soft">
          To see its records, run <Command text={`sweepgate try ${shellWord(id)}`} /> in your checkout. To watch it,
          give it a <code>url</code> in the config.
        </p>
      </div>
      {importedPages.length > 0 && (
        <Section title="Imported pages" note={plural(importedPages.length, "page")}>
          <Some of={importedPages}>
            {(page) => (
              <PageRow key={page.snapshot} page={page}>
                <Time at={page.capturedAt} />
              </PageRow>
            )}
          </Some>
        </Section>
      )}
    </>
  );
}

function Files({ source: { id, kind, files } }: { source: SourceView }) {
  return files.length === 0 && kind !== "files" ? null : (
    <Section
      title="Files"
      note={
        files.length > 0 ? plural(files.length, "fixture") : "Nothing matches its files. Correct them in the config."
      }
    >
      <Some of={files}>
        {(path) => (
          <li key={path} class="padded file">
            <Fold name={visible(path)}>
              {() => <StoredPage path={`/api/sources/${encodeURIComponent(id)}/file`} query={{ path }} />}
            </Fold>
          </li>
        )}
      </Some>
    </Section>
  );
}

function PageRow({ page, note, children }: { page: PageView; note?: string | null; children?: ComponentChildren }) {
  return (
    <li class="row">
      <div>
        <a href={snapshotPath(page.source, page.snapshot)}>{visible(page.url)}</a>{" "}
        {page.status !== 200 && <span class="tag">HTTP {page.status}</span>}{" "}
        {page.quarantined !== null && !note && <span class="tag">quarantined</span>}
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
        Counts and fill rates are what the promoted build reads. They appear once <a href="/sweeps">a sweep</a> is
        promoted and the source has a whole capture.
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
