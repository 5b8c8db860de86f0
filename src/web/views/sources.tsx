import type { SourceLine, Trouble } from "../../core/review/views.ts";
import { formatCount, plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Bars, type ChartPoint } from "../parts/chart.tsx";
import { Badge } from "../parts/marks.tsx";
import { Empty, Loaded, Some } from "../parts/states.tsx";
import { fullTime, Time } from "../parts/text.tsx";
import { useTitle } from "../router.ts";

export const troubleWords: Record<Trouble["kind"], string> = {
  neverCaptured: "not captured",
  captureFailed: "capture failed",
  quarantined: "quarantined",
  drifted: "drifted",
};

export function SourcesPage() {
  useTitle("Sources");
  const list = useApi<{ sources: SourceLine[] }>("/sources", () => 30_000);
  const rank = ({ trouble, retired }: SourceLine) => (trouble ? 0 : retired === null ? 1 : 2);
  return (
    <>
      <h1>Sources</h1>
      <Loaded from={list}>
        {({ sources }) =>
          sources.length === 0 ? (
            <Empty title="No sources yet">
              Add one to <code>sources</code> in sweepgate.yaml, or bring saved pages in with{" "}
              <code>sweepgate import</code>.
            </Empty>
          ) : (
            <Some of={sources.toSorted((a, b) => rank(a) - rank(b))} first={100}>
              {(source) => <SourceRow key={source.id} source={source} />}
            </Some>
          )
        }
      </Loaded>
    </>
  );
}

export function TroubleBadge({ trouble }: { trouble: Trouble }) {
  return <Badge tone="warn">{troubleWords[trouble.kind]}</Badge>;
}

function QuietBadge({ source: { retired, isRead, shortHistory } }: { source: SourceLine }) {
  if (retired !== null) return <Badge tone="idle">retired</Badge>;
  if (!isRead) return <Badge tone="idle">not read</Badge>;
  return shortHistory === null ? <Badge tone="good">fine</Badge> : <Badge tone="idle">too little history</Badge>;
}

export function pointsOf({ readings }: SourceLine): ChartPoint[] {
  return readings.map(({ at, records, drifted }) => ({
    value: records,
    isBad: drifted,
    label: `${fullTime(at)}: ${plural(records, "record")}${drifted ? ", drifted" : ""}`,
  }));
}

function SourceRow({ source }: { source: SourceLine }) {
  const { id, trouble, retired, readings, lastCaptureAt, quarantined } = source;
  const records = readings.at(-1)?.records;
  const note = trouble?.sentence ?? retired;
  return (
    <li>
      <a class="row source" href={`/sources/${encodeURIComponent(id)}`}>
        {trouble ? <TroubleBadge trouble={trouble} /> : <QuietBadge source={source} />}
        <div>
          <strong>{id}</strong> {quarantined > 0 && <span class="tag">{formatCount(quarantined)} in quarantine</span>}
          {note && <p class="soft">{visible(note)}</p>}
        </div>
        {records !== undefined && (
          <span class="trend">
            <Bars title="Records per capture" points={pointsOf(source).slice(-20)} />
            <span>{plural(records, "record")}</span>
          </span>
        )}
        {lastCaptureAt && <Time at={lastCaptureAt} />}
      </a>
    </li>
  );
}
