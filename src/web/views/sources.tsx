import { troubleWords } from "../../core/review/names.ts";
import type { SourceLine, SourceList } from "../../core/review/views.ts";
import { formatCount, plural } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Bars, type ChartPoint } from "../parts/chart.tsx";
import { Badge } from "../parts/marks.tsx";
import { Empty, Loaded, Search } from "../parts/states.tsx";
import { Brief, dayOf, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { setQuery, useTitle, withQuery } from "../router.ts";

const pageSize = 50;

export function SourcesPage({ query }: { query: URLSearchParams }) {
  useTitle("Sources");
  const search = query.get("search") ?? "";
  const limit = Math.max(pageSize, Number.parseInt(query.get("shown") ?? "", 10) || 0);
  const list = useApi<SourceList>(withQuery("/sources", { search, limit }), () => 30_000, true);
  return (
    <>
      <div class="title">
        <h1>Sources</h1>
        {list.data?.canCheck && <CheckButton />}
      </div>
      <Search
        name="Find a source"
        hint="Find a source by its id or URL"
        value={search}
        onInput={(search) => setQuery({ search, shown: null })}
      />
      <Loaded from={list}>
        {({ sources, total }) =>
          total === 0 ? (
            <NoSources search={search} />
          ) : (
            <ul class="card rows">
              {sources.map((source) => (
                <SourceRow key={source.id} source={source} />
              ))}
              {total > sources.length && (
                <li class="more">
                  <button type="button" class="quiet" onClick={() => setQuery({ shown: limit + pageSize })}>
                    Show more ({formatCount(total - sources.length)} left)
                  </button>
                </li>
              )}
            </ul>
          )
        }
      </Loaded>
    </>
  );
}

/** `sweepgate drift`, of one source or of all. */
export function CheckButton({ source }: { source?: string }) {
  function said({ drifts }: { drifts: { source: string }[] }) {
    const drifting = new Set(drifts.map((drift) => drift.source)).size;
    if (drifting === 0) return "The check found no drift.";
    return { tone: "warn", text: `The check found drift in ${source ?? plural(drifting, "source")}.` } as const;
  }
  return (
    <WriteButton path="/sources/check" body={{ source }} scope="read" said={said}>
      Check for drift
    </WriteButton>
  );
}

function NoSources({ search }: { search: string }) {
  if (search) return <Empty title="No source fits">No id or URL holds “{search}”.</Empty>;
  return (
    <Empty title="No sources yet">
      Add one to <code>sources</code> in sweepgate.yaml, or bring saved pages in with <code>sweepgate import</code>.
    </Empty>
  );
}

export function isCaptured({ kind }: SourceLine): boolean {
  return kind === "url" || kind === "program";
}

function StateBadge({ source }: { source: SourceLine }) {
  const { kind, trouble, retired, isRead, shortHistory } = source;
  if (trouble) return <Badge tone="warn">{troubleWords[trouble.kind]}</Badge>;
  if (retired !== null) return <Badge tone="idle">retired</Badge>;
  if (!isCaptured(source)) return <Badge tone="idle">{kind}</Badge>;
  if (!isRead) return <Badge tone="idle">not read</Badge>;
  return shortHistory === null ? <Badge tone="good">fine</Badge> : <Badge tone="idle">too little history</Badge>;
}

export function pointsOf({ readings }: SourceLine): ChartPoint[] {
  return readings.map(({ at, records, drifted }) => ({
    value: records,
    isBad: drifted,
    label: `${dayOf(at)}: ${plural(records, "record")}${drifted ? ", drifted" : ""}`,
  }));
}

function SourceRow({ source }: { source: SourceLine }) {
  const { id, trouble, retired, readings, lastCaptureAt, quarantined } = source;
  const last = readings.at(-1);
  const note = trouble?.sentence ?? retired;
  return (
    <li>
      <a class="row source" href={`/sources/${encodeURIComponent(id)}`}>
        <StateBadge source={source} />
        <div>
          <strong>{id}</strong> {quarantined > 0 && <span class="tag">{formatCount(quarantined)} in quarantine</span>}
          {note && (
            <p class="soft">
              <Brief text={note} />
            </p>
          )}
        </div>
        {last && (
          <span class="trend">
            <Bars title="Records per capture" points={pointsOf(source).slice(-20)} />
            <span>{plural(last.records, "record")}</span>
          </span>
        )}
        {/* A count stands beside its own time, and not beside that of a capture that failed since. */}
        {(last || (lastCaptureAt && !trouble)) && <Time at={last?.at ?? lastCaptureAt ?? ""} />}
      </a>
    </li>
  );
}
