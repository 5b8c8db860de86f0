import { type Change, type PlacedChange, showPair, showValue } from "../model/change.ts";
import type { Gap, Group, IntentResult, Report, ReportedBuild, ReportedLine } from "../model/report.ts";
import { formatCount, listSome, plural, shellWord, shortId } from "./words.ts";

/** The wording that all renderings of a report share. It is plain text, which each rendering escapes for itself. */

export function buildName({ spec, id, commit }: ReportedBuild): string {
  if (spec.startsWith("npm:")) return spec;
  return commit?.startsWith(spec) ? shortId(commit) : `${spec} (${shortId(commit ?? id)})`;
}

export function sweepTitle({ id, baseline, candidate, snapshots }: Report): string {
  const left = [
    snapshots.quarantined > 0 && `${formatCount(snapshots.quarantined)} quarantined`,
    snapshots.retired > 0 && `${formatCount(snapshots.retired)} retired`,
  ].filter(Boolean);
  const pages = plural(snapshots.planned, "snapshot") + (left.length > 0 ? ` (left out: ${left.join(", ")})` : "");
  return `Sweep ${id}: ${buildName(baseline)} -> ${buildName(candidate)}, ${pages}`;
}

/** Distinct records, then occurrences. */
export function groupSize({ kind, records, changes }: Group): string {
  const size = plural(records, kind === "changed" || kind === "added" || kind === "removed" ? "record" : "page");
  return changes === records ? size : `${size}, ${plural(changes, "occurrence")}`;
}

export function groupSources({ sources }: Group): string {
  return listSome(sources.map(({ source }) => source));
}

/** Old -> new counts. They say something only where a pair repeats; otherwise the examples show the same. */
export function valueCounts({ values, otherValues }: Group): string[] {
  if (values.every(({ changes }) => changes === 1)) return [];
  const counted = values.map(
    ({ before, after, changes }) => `${formatCount(changes)} x ${showPair(before, after, 50).join(" -> ")}`,
  );
  return otherValues > 0 ? [...counted, `and ${plural(otherValues, "other")}`] : counted;
}

export function groupCause({ causes, firstCommit }: Group): string[] {
  return [
    firstCommit && `first in ${firstCommit.commit ? `${shortId(firstCommit.commit)} ` : ""}${firstCommit.subject}`,
    causes.length > 0 &&
      `changed code that ran here: ${listSome(causes.map((one) => `${one.function} (${one.file})`))}`,
  ].filter((line) => typeof line === "string");
}

export function changePlace({ snapshot, url, key }: PlacedChange): string {
  const record = Object.entries(key).map(([field, value]) => `${field}=${showValue(value, 40)}`);
  return [shortId(snapshot), url, ...record].join("  ");
}

/** The lines of a small diff, each starting with - or +. */
export function changeDiff({ field, before, after, at }: Change): string[] {
  const [old, now] = showPair(before, after, 200);
  const label = field === undefined ? "" : `${field}: `;
  return [
    ...(before === undefined ? [] : [`- ${label}${old}`]),
    ...(after === undefined ? [] : [`+ ${label}${now}${at ? ` at ${at}` : ""}`]),
  ];
}

export function intentState({ matched, met, expected, later, spent }: IntentResult): string {
  if (spent) return "spent: the baseline holds it too";
  const count = plural(matched, "record") + (later > 0 ? `, and ${formatCount(later)} after its asOf` : "");
  return met ? count : `UNMET: ${count}, expects ${expected}`;
}

export function gapState({ source, detail, matters, because }: Gap): string {
  return `${source}: ${detail}. It ${matters ? "matters" : "does not block"}: ${because}.`;
}

/** The lines of config that would answer a gap's requests. */
export function answerLines({ requests = [] }: Pick<Gap, "requests">): string[] {
  const lines = requests.slice(0, 5).map(({ method, url }) => {
    return `  - { url: ${JSON.stringify(url)}, ${method === "GET" ? "" : `method: ${method}, `}file: PATH }`;
  });
  return lines.length > 0 ? ["responses:", ...lines] : [];
}

export function linePlace({ file, line, side }: ReportedLine): string {
  return `${file}:${line}${side === "baseline" ? " (deleted)" : ""}`;
}

export function proofChecks({ proof }: Report) {
  return (["complete", "staged", "exercised", "canary"] as const).map((name) => ({ name, ...proof[name] }));
}

/** What else a reader should know of how the sweep looked. */
export function proofNotes({ proof, golden, compare, newSources }: Report): [name: string, text: string][] {
  const notes: [string, string | false | null][] = [
    ["confirmed", `${plural(proof.confirmed, "snapshot")} ran again in fresh processes.`],
    [
      "golden",
      golden &&
        `${golden.passed.candidate} of ${plural(golden.total, "case")} pass (baseline: ${golden.passed.baseline}).`,
    ],
    ...(golden?.notes ?? []).map((note): [string, string] => ["golden", note]),
    ["loosened", compare.length > 0 && `${compare.join("; ")}.`],
    ["blind to", proof.canary.blindSpots.length > 0 && `${listSome(proof.canary.blindSpots, 5)}.`],
    ["new sources", newSources.length > 0 && `${listSome(newSources, 10)}.`],
  ];
  return notes.filter((note): note is [string, string] => Boolean(note[1]));
}

/** False for a sweep that stopped before it compared. */
export function hasCompared({ proof }: Report): boolean {
  return proof.complete.ok || proof.staged.ok || proof.canary.ok;
}

function namesExport(flag: string): boolean {
  return flag.startsWith("--snapshots ");
}

/** What to do next. The last command is the likeliest. */
export function nextSteps(report: Report): [purpose: string, command: string][] {
  const { id, verdict, partial, baseline, candidate } = report;
  const old = baseline.spec === baseline.commit ? baseline.spec.slice(0, 12) : baseline.spec;
  const sweep = (from: string, flags = report.flags) =>
    [`sweepgate sweep --baseline ${shellWord(from)} --candidate ${shellWord(candidate.spec)}`, ...flags].join(" ");
  const group = report.groups.find(({ standing }) => standing === "sideEffect");
  if (group) {
    const look: [string, string] = ["See the changes", `sweepgate show ${id} ${group.id}`];
    return group.erratic ? [look] : [["If they are wanted", `sweepgate accept ${id} ${group.id} --reason "WHY"`], look];
  }
  if (baseline.id === candidate.id && baseline.commit && report.snapshots.planned > 0) {
    return [["To sweep the last commit", sweep(`${baseline.commit.slice(0, 12)}~1`)]];
  }
  if (verdict !== "pass") return [["Once that is mended", sweep(old)]];
  if (!partial) return [["Make it the baseline", `sweepgate promote ${id}`]];
  const leavesOutStored = report.limitedBy.some(namesExport);
  const flags = leavesOutStored ? report.flags.filter((flag) => !namesExport(flag)) : report.flags;
  return [["Sweep everything", sweep(old, flags)]];
}
