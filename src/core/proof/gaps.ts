import type { CodeChanges } from "../model/coverage.ts";
import type { ParserRequest } from "../model/outcome.ts";
import type { PlannedSource } from "../model/plan.ts";
import type { Gap } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import { clip, listSome, plural, shellWord } from "../text/words.ts";
import { enters, type SideHits, type TracedLine, touches } from "./changed-code.ts";

/** What the sweep saw of a source. */
export interface SourceEvidence {
  /** On the planned pages of its newest capture. Records count only where the page was compared. */
  newest: { pages: number; records: Record<Side, number>; failure?: string };
  unanswered: Record<Side, Map<string, ParserRequest>>;
  /** The code that ran on any of its pages, compared or not. */
  hits: SideHits;
  /** Whether some page of it ran with no record of which code it reached. */
  unmeasured: boolean;
}

export interface GapFacts {
  code: Omit<CodeChanges, "lines">;
  lines: readonly TracedLine[];
  /** The code that ran on any page of any source. */
  anywhere: SideHits;
  atImport: SideHits;
  unstable: readonly [source: string, aspect: string][];
}

type Hole = Pick<Gap, "kind" | "detail" | "requests"> & { isNew?: boolean };

export function gapsOf(planned: PlannedSource, seen: SourceEvidence | undefined, facts: GapFacts): Gap[] {
  return holesIn(planned, seen, facts).map(({ isNew, ...hole }) => {
    const reach = hole.kind === "neverCaptured" ? undefined : howChangeReaches(seen, facts);
    const because = isNew ? "it is new in the candidate" : reach;
    const harmless = hole.kind === "neverCaptured" ? "there is nothing to compare yet" : "no changed code ran for it";
    return { source: planned.source, ...hole, matters: because !== undefined, because: because ?? harmless };
  });
}

export function wayOutOf({ kind, source }: Gap): string {
  const id = shellWord(source);
  const retire = "or mark it `retired: REASON`";
  const ways: Record<Gap["kind"], string> = {
    empty: `Mend its parser (\`sweepgate try ${id}\`), set \`allowEmpty: true\`, ${retire}.`,
    quarantined: `Capture it again, test a repair with \`--quarantined ${id}\`, ${retire}.`,
    captureFailed: `Run \`sweepgate capture ${id}\`, ${retire}.`,
    neverCaptured: `Run \`sweepgate capture ${id}\`.`,
    unanswered: "Set `record: true` on it and capture again, or answer the requests under `responses`.",
    unstable: "Make the parser give the same value each time, or list the field under `compare.ignore`.",
  };
  return ways[kind];
}

function holesIn({ source, allowEmpty, newest }: PlannedSource, seen: SourceEvidence | undefined, facts: GapFacts) {
  const holes: Hole[] = [];
  if (!newest) holes.push({ kind: "neverCaptured", detail: "it has never been captured" });
  else if (newest.error) holes.push({ kind: "captureFailed", detail: `its newest capture failed (${newest.error})` });
  else if (newest.quarantined) {
    holes.push({ kind: "quarantined", detail: `its newest capture is quarantined (${newest.quarantined})` });
  }
  if (!seen) return holes;

  const { baseline, candidate } = seen.unanswered;
  const requests = [...new Map([...baseline, ...candidate]).values()];
  if (requests[0]) {
    const example = `${requests[0].method} ${clip(requests[0].url, 200)}`;
    holes.push({
      kind: "unanswered",
      detail: `its parser made ${plural(requests.length, "request")} with no recorded response, such as ${example}`,
      requests: requests.slice(0, 20),
      isNew: requests.length > baseline.size,
    });
  }

  const { pages, records, failure } = seen.newest;
  if (holes.length === 0 && pages > 0 && records.candidate === 0 && (!allowEmpty || failure)) {
    const detail = `its newest capture gives no compared record${failure ? ` (${clip(failure, 200)})` : ""}`;
    holes.push({ kind: "empty", detail, isNew: records.baseline > 0 });
  }

  const aspects = facts.unstable.filter(([where]) => where === source).map(([, aspect]) => aspect);
  if (aspects.length > 0) {
    holes.push({ kind: "unstable", detail: `the baseline disagrees with itself on ${listSome(aspects)}` });
  }
  return holes;
}

/** Why the change may have reached a source, or undefined when it surely did not. */
function howChangeReaches(
  seen: SourceEvidence | undefined,
  { code, lines, anywhere, atImport }: GapFacts,
): string | undefined {
  if (code.dependenciesChanged) return "dependencies changed";
  if (code.untraced.length > 0) return `we cannot tell whether it uses ${listSome(code.untraced)}, which changed`;
  if (lines.length === 0) return undefined;
  if (!seen || seen.unmeasured) return "we cannot tell whether changed code runs for it";

  const reaches = (line: TracedLine) => {
    if (touches(line, seen.hits)) return true;
    // A line that ran for no source may be waiting for just the records that this one no longer gives.
    if (line.function) return enters(line, seen.hits) && !touches(line, anywhere);
    return line.loaded && seen.hits[line.side][line.file] !== undefined;
  };
  const reached = lines.find(reaches);
  if (reached) return `changed code ran for it (${reached.file}:${reached.line})`;
  // What a function computes at import can go anywhere, as an exported value can.
  const shared = lines.find((line) => line.loaded && (line.function ? enters(line, atImport) : line.shared));
  return shared && `we cannot tell whether it reads the value from ${shared.file}:${shared.line}, which changed`;
}
