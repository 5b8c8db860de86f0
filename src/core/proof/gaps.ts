import type { CodeChanges } from "../model/coverage.ts";
import type { PlannedSource } from "../model/plan.ts";
import type { Gap } from "../model/report.ts";
import { isPackage } from "../model/trace.ts";
import { clip, formatCount, listSome, plural } from "../text/words.ts";
import type { Reached } from "./change-reach.ts";
import { reachedBy, stampsIn } from "./change-reach.ts";
import type { Evidence } from "./evidence.ts";
import type { SourceEvidence } from "./survey.ts";
import type { Waivers } from "./waivers.ts";

type Hole = Pick<Gap, "kind" | "detail" | "requests"> & { isNew?: boolean };

/** Where a source could not be compared, and whether that matters: only when something in its own reach changed. */
export function gapsOf(
  planned: PlannedSource,
  seen: SourceEvidence | undefined,
  evidence: Evidence,
  waivers: Waivers,
): Gap[] {
  const { source } = planned;
  return holesIn(planned, seen, evidence).map(({ isNew, ...hole }): Gap => {
    const gap = { source, ...hole };
    if (hole.kind === "neverCaptured") return { ...gap, matters: false, because: "there is nothing to compare yet" };
    if (seen && seen.unsupported === seen.pages)
      return { ...gap, matters: false, because: "neither build has a parser for it" };
    const part = reachedBy(evidence, source);
    const because = isNew ? "it is new in the candidate" : howChangeReaches(part, evidence.code);
    if (because === undefined) return { ...gap, matters: false, because: "nothing in its reach changed" };
    const reason = waivers.reasonFor({ code: "gap", subject: gapSubject(gap), stamps: stampsIn(evidence.code, part) });
    return {
      ...gap,
      matters: reason === undefined,
      because: reason === undefined ? because : `it was accepted (${reason})`,
    };
  });
}

export function gapSubject({ source, kind }: Pick<Gap, "source" | "kind">): string {
  return `${source} ${kind}`;
}

function holesIn({ source, allowEmpty, newest }: PlannedSource, seen: SourceEvidence | undefined, evidence: Evidence) {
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
  const unreadable = seen.unreadable.candidate;
  if (unreadable !== undefined) {
    const detail = `its records hold a ${clip(unreadable, 60)} that shows no field or getter`;
    holes.push({ kind: "unreadable", detail, isNew: seen.unreadable.baseline === undefined });
  }

  const { pages, records, failure, hollow, unfollowed = [] } = seen.newest;
  if (holes.length === 0 && pages > 0 && records.candidate === 0 && (!allowEmpty || failure)) {
    const why = failure ?? hollow ?? (unfollowed[0] && `only Requests with no response, such as ${unfollowed[0].url}`);
    const detail = `its newest capture gives no compared record${why ? ` (${clip(why, 200)})` : ""}`;
    const isUnfollowed = !failure && !hollow && unfollowed.length > 0;
    const isNew = records.baseline > 0;
    holes.push(
      isUnfollowed ? { kind: "unanswered", detail, requests: unfollowed, isNew } : { kind: "empty", detail, isNew },
    );
  }
  if (holes.length === 0 && seen.compared * 2 < seen.pages) {
    const detail = `${formatCount(seen.pages - seen.compared)} of its ${plural(seen.pages, "page")} were not compared`;
    holes.push({ kind: "mostlyNotCompared", detail });
  }

  const aspects = evidence.confirmation.instability.baseline.flatMap(([where, aspect]) =>
    where === source ? aspect : [],
  );
  if (aspects.length > 0) {
    holes.push({ kind: "unstable", detail: `the baseline disagrees with itself on ${listSome(aspects)}` });
  }
  return holes;
}

function howChangeReaches({ lines, files, unsure }: Omit<Reached, "sources">, code: CodeChanges): string | undefined {
  const [line] = lines.flatMap((index) => code.lines[index] ?? []);
  const packages = files.filter(isPackage).map((folder) => folder.replace(/.*(node_modules|-packages)\//, ""));
  if (packages.length > 0) return `dependencies changed${packages[0] ? ` (${listSome(packages)})` : ""}`;
  const what = line ? `${line.file}:${line.line}` : files[0] && listSome(files);
  if (!what) return undefined;
  return unsure ? `we cannot tell whether it reaches ${what}, which changed` : `it can reach ${what}, which changed`;
}
