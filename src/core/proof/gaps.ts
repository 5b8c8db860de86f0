import type { ParserRequest } from "../model/outcome.ts";
import type { PlannedSource } from "../model/plan.ts";
import type { Gap } from "../model/report.ts";
import { clip, formatCount, listSome, plural } from "../text/words.ts";
import { changedFilesOf, type Evidence, isMeasured, usersOf } from "./evidence.ts";
import { stampsOf } from "./stamps.ts";
import type { SourceEvidence } from "./survey.ts";
import { pinOf, type Waivers } from "./waivers.ts";

/** `cause` tells one gap of a kind from another, and stays the same from capture to capture. */
type Hole = Pick<Gap, "kind" | "detail" | "requests"> & { isNew?: boolean; cause?: string[] };

/** Where a source could not be compared, and whether that matters: only when it is new, or changed code ran there. */
export function gapsOf(
  planned: PlannedSource,
  seen: SourceEvidence | undefined,
  evidence: Evidence,
  waivers: Waivers,
): Gap[] {
  const { source } = planned;
  return holesIn(planned, seen, evidence).map(({ isNew, cause, ...hole }): Gap => {
    const gap = { source, ...hole, ...seen?.program };
    if (hole.kind === "neverCaptured") return { ...gap, matters: false, because: "there is nothing to compare yet" };
    if (seen && seen.unsupported === seen.pages)
      return { ...gap, matters: false, because: "neither build has a parser for it" };
    // No capture can add an answer to an old recording.
    if (hole.kind === "unanswered" && seen?.program && seen.newest.records.candidate > 0)
      return { ...gap, matters: false, because: "its newest recording has them, and was compared" };
    const because = isNew ? "it is new in the candidate" : changeIn(gap, seen, evidence);
    if (because === undefined) return { ...gap, matters: false, because: "no changed code ran on what is missing" };
    const stamps = stampsOf(evidence.code, ({ file }) => usersOf(evidence, file).loadedBy.includes(source));
    const reason = waivers.reasonFor({ code: "gap", subject: gapSubject(gap), stamps, pin: pinOf(cause) });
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
      cause: hostsOf(requests),
    });
  }
  const unreadable = seen.unreadable.candidate;
  if (unreadable !== undefined) {
    const detail = `its records hold a ${clip(unreadable, 60)} that shows no field or getter`;
    holes.push({ kind: "unreadable", detail, isNew: seen.unreadable.baseline === undefined, cause: [unreadable] });
  }

  const { pages, records, failure, hollow, unfollowed = [] } = seen.newest;
  if (holes.length === 0 && pages > 0 && records.candidate === 0 && (!allowEmpty || failure)) {
    const why = failure ?? hollow ?? (unfollowed[0] && `only Requests with no response, such as ${unfollowed[0].url}`);
    const detail = `its newest capture gives no compared record${why ? ` (${clip(why, 200)})` : ""}`;
    const isUnfollowed = !failure && !hollow && unfollowed.length > 0;
    const isNew = records.baseline > 0;
    holes.push(
      isUnfollowed
        ? { kind: "unanswered", detail, requests: unfollowed, isNew, cause: hostsOf(unfollowed) }
        : { kind: "empty", detail, isNew, cause: [(failure ?? hollow ?? "").replace(/\d+|["'].*/gs, "")] },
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
    holes.push({
      kind: "unstable",
      detail: `the baseline disagrees with itself on ${listSome(aspects)}`,
      cause: aspects.sort(),
    });
  }
  return holes;
}

function hostsOf(requests: readonly ParserRequest[]): string[] {
  return [...new Set(requests.map(({ url }) => (URL.canParse(url) ? new URL(url).host : url)))].sort();
}

/** A shop that is down or blocked, or lists nothing, has no page on which changed code ran unseen. */
function changeIn(
  { source, kind, requests }: Hole & { source: string },
  seen: SourceEvidence | undefined,
  evidence: Evidence,
) {
  if (!seen || kind === "captureFailed" || kind === "quarantined") return undefined;
  const isOnEveryPage = kind === "unstable" || kind === "unreadable" || (requests && seen.unproven === 0);
  if (!isOnEveryPage && seen.unproven === 0) return undefined;
  const line = isOnEveryPage ? seen.change : seen.changeNotCompared;
  if (line) return `${line} changed, and ran there`;
  const unmeasured = isMeasured(evidence) ? [] : evidence.code.lines.map(({ file }) => file);
  const files = [
    ...changedFilesOf(evidence, source),
    ...new Set(unmeasured.filter((file) => usersOf(evidence, file).loadedBy.includes(source))),
  ];
  return files.length > 0 ? `it uses ${listSome(files)}, which changed` : undefined;
}
