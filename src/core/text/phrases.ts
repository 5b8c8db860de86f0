import { type Change, isAboutRecord, type PlacedChange, showPair, showValue } from "../model/change.ts";
import type { Finding } from "../model/finding.ts";
import type {
  Gap,
  Group,
  IntentResult,
  MadeUpCase,
  Proof,
  Redesign,
  Report,
  ReportedBuild,
  ReportedLine,
} from "../model/report.ts";
import type { Progress } from "../model/sweep.ts";
import { formatCount, listSome, plural, shortId } from "./words.ts";

/** The wording that all renderings of a report share. It is plain text, which each rendering escapes for itself. */

export const stepNames: Record<Progress["step"], string> = {
  plan: "Planning",
  build: "Preparing the old and the new code",
  run: "Parsing",
  compare: "Comparing",
  confirm: "Repeating a sample",
  whatIf: "Trying other dates and pages",
  prove: "Checking the result",
};

export function buildName({ spec, id, commit }: ReportedBuild): string {
  if (spec.startsWith("npm:")) return spec;
  if (spec === "dir:.") return `working tree (${shortId(id)})`;
  return commit?.startsWith(spec) ? shortId(commit) : `${spec} (${shortId(commit ?? id)})`;
}

export function sweepTitle({ id, baseline, candidate, snapshots }: Report): string {
  const left = [
    snapshots.quarantined > 0 && `${formatCount(snapshots.quarantined)} quarantined`,
    snapshots.retired > 0 && `${formatCount(snapshots.retired)} retired`,
    snapshots.setAside && `${formatCount(snapshots.setAside)} set aside`,
  ].filter(Boolean);
  const pages = plural(snapshots.planned, "snapshot") + (left.length > 0 ? ` (left out: ${left.join(", ")})` : "");
  return `Sweep ${id}: ${buildName(baseline)} -> ${buildName(candidate)}, ${pages}`;
}

/** Distinct records, then occurrences. */
export function groupSize({ kind, source, records, changes, pages }: Group): string {
  if (source !== undefined) return plural(pages ?? changes, "page");
  const size = plural(records, isAboutRecord(kind) || kind === "reverted" ? "record" : "page");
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

export function changePlace({ snapshot, url, key, now }: PlacedChange): string {
  const record = Object.entries(key).map(([field, value]) => `${field}=${showValue(value, 40)}`);
  return [shortId(snapshot), url, ...record, ...(now ? [`if it were ${now}`] : [])].join("  ");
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

export function intentState({ matched, met, expected, later, spent, approval }: IntentResult): string {
  if (approval)
    return `${formatCount(matched)} as reviewed${later > 0 ? `, and ${formatCount(later)} more of the same sort` : ""}`;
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

/** `name` is the proof's key in `report.json`, and `label` what a reader sees. */
export function proofChecks({ proof }: Report) {
  const labels = [
    ["complete", "every page"],
    ["staged", "right code"],
    ["exercised", "lines ran"],
    ["canary", "self-test"],
  ] as const;
  return labels.map(([name, label]) => ({ name, label, ...proof[name] }));
}

/** What else a reader should know of how the sweep looked. */
export function proofNotes(report: Report): [name: string, text: string][] {
  const { proof, golden, compare, baseline, whatIf, madeUp = [] } = report;
  const varies = report.gaps.some(({ kind }) => kind === "unstable") || report.groups.some(({ erratic }) => erratic);
  const repeatedResult = varies ? "and some values varied" : "with the same result";
  const notes: [string, string | false | null][] = [
    ["repeated", `${plural(proof.confirmed, "page was", "pages were")} parsed again, ${repeatedResult}.`],
    ["what if", whatIf !== undefined && describeWhatIf(whatIf, madeUp.length)],
    [
      "labels",
      golden &&
        `${golden.passed.candidate} of ${plural(golden.total, "case")} pass (baseline: ${golden.passed.baseline}).`,
    ],
    ...(golden?.notes ?? []).map((note): [string, string] => ["labels", note]),
    ["your rules", compare.length > 0 && `${compare.join("; ")}.`],
    ["blind to", proof.canary.blindSpots.length > 0 && `${listSome(proof.canary.blindSpots, 5)}.`],
    ["baseline", baseline.why !== undefined && `${buildName(baseline)} is ${baseline.why}.`],
  ];
  return notes.filter((note): note is [string, string] => Boolean(note[1]));
}

/** The proof's word when nothing about the runs is in doubt. */
export const cleanlyStaged = "The old and the new code ran apart, with the clock set to each page's time.";

/** What weakens a verdict without stopping it. The rest of the proof is shown on demand. */
export function caveats({ proof: { staged, exercised, changedLines, canary }, golden, compare }: Report): string[] {
  return [
    staged.ok && staged.detail.replace(cleanlyStaged, "").trim(),
    exercised.ok && !changedLines && exercised.detail,
    ...(golden?.notes ?? []),
    compare.length > 0 && `Your rules: ${compare.join("; ")}.`,
    canary.blindSpots.length > 0 && `This sweep would not notice ${listSome(canary.blindSpots, 5)}.`,
  ].filter((line): line is string => Boolean(line));
}

function describeWhatIf({ moments, variations }: NonNullable<Report["whatIf"]>, differing: number): string | false {
  const runs = [
    moments > 0 && `at ${plural(moments, "other date or time", "other dates and times")}`,
    variations > 0 && `on ${plural(variations, "edited copy of a page", "edited copies of pages")}`,
  ];
  const result = differing > 0 ? "and differ there" : "with no new difference";
  return moments + variations > 0 && `Both parsers also ran ${runs.filter(Boolean).join(" and ")}, ${result}.`;
}

/** A heading for each made-up page on which the builds differ, and the lines that show how. */
export function madeUpStories({ madeUp = [] }: Report): SourceStory[] {
  const linesOf = ({ changes, before, after }: NonNullable<MadeUpCase["records"]>[number]) => [
    ...changes.filter(({ kind }) => kind !== "added" && kind !== "removed").flatMap(changeDiff),
    ...(before === undefined ? [] : [`old record: ${showValue(before, 1000)}`]),
    ...(after === undefined ? [] : [`new record: ${showValue(after, 1000)}`]),
  ];
  const stories = madeUp.map(({ source, snapshot, edit, now, records = [] }) => ({
    source,
    heading: `${source} ${shortId(snapshot)}, if ${edit ?? `it were ${now}`}`,
    lines: records.flatMap(linesOf),
  }));
  // Each field of a record has a group, and so a case, of its own.
  return [...new Map(stories.map((story) => [JSON.stringify(story), story])).values()];
}

/** False for a sweep that stopped before it compared. */
export function hasCompared({ proof }: Report): boolean {
  return proof.complete.ok || proof.staged.ok || proof.canary.ok;
}

export function describeLines(changedLines: Proof["changedLines"]): string {
  if (!changedLines) return "Changed lines not measured";
  const { total, run, atImport, varied = 0, excused, outside } = changedLines;
  if (total === 0) return outside > 0 ? "No changed line was swept" : "No lines of parser code changed";
  const apart = [
    atImport > 0 && `${atImport} only as the code loaded`,
    varied > 0 && `${varied} only on made-up pages`,
    excused.length > 0 && `${excused.length} more accepted untested`,
  ].filter(Boolean);
  const ran = `${formatCount(run + atImport + varied)} of ${plural(total, "changed line")} ran`;
  return apart.length > 0 ? `${ran} (${apart.join(", ")})` : ran;
}

export function outsideRow({ file, lines, functions }: Report["outside"][number]): string {
  if (lines === 0) return file;
  return `${file}: ${plural(lines, "line")}${functions.length > 0 ? `, in ${listSome(functions, 5)}` : ""}`;
}

/** A stopped sweep's finding starts with its headline, which stands just above it. */
export function findingText({ message }: Finding, headline: string): string {
  return message.replace(headline, "").trim();
}

export interface SourceStory {
  source: string;
  heading: string;
  lines: string[];
}

/** A heading for each source that the change adds, removes or redesigns, and the lines that show its records. */
export function sourceStories({ sources }: Pick<Report, "sources">): SourceStory[] {
  return [
    ...sources.new.map(({ source, pages, records, fillRates, examples, faults }) => {
      const rates = Object.entries(fillRates).map(([field, rate]) => `${field} ${Math.round(rate * 100)}%`);
      return {
        source,
        heading: `${source} is new: ${plural(records, "record")} on ${plural(pages, "page")}`,
        lines: [
          ...faults.map(({ fault }) => `fault: ${fault}`),
          ...(rates.length > 0 ? [`filled: ${rates.join(", ")}`] : []),
          ...examples.map((record) => `+ ${showValue(record, 300)}`),
        ],
      };
    }),
    ...sources.removed.map(({ source, pages, group }) => ({
      source,
      heading: `${source} is removed, with ${plural(pages, "page")} (group ${group})`,
      lines: [],
    })),
    ...sources.redesigned.map((redesign) => ({
      source: redesign.source,
      heading: `${redesign.source} was redesigned by ${redesign.since.slice(0, 10)}${redesign.group ? ` (group ${redesign.group})` : ""}`,
      lines: redesignLines(redesign),
    })),
  ];
}

/** With a space after it. */
export function sameItemsWords({ records, same }: Redesign["inBoth"]): string {
  if (records === 0)
    return "No item is on both the old and the new pages, by its key, so nothing checks the new records. ";
  return same === undefined
    ? ""
    : `${formatCount(same)} of the ${plural(records, "item")} on both the old and the new pages read the same. `;
}

function redesignLines({ before, after, fieldsLost, fieldsGained, typesChanged, inBoth }: Redesign): string[] {
  const listed = (name: string, items: string[]) => (items.length > 0 ? [`${name}: ${listSome(items, 10)}`] : []);
  return [
    `${plural(before.records, "record")} on the last old pages, ${formatCount(after.records)} on the first new ones, ${formatCount(inBoth.records)} in both`,
    ...(fieldsLost.length > 0 ? listed("fields lost", fieldsLost) : ["no field is lost"]),
    ...listed("fields gained", fieldsGained),
    ...listed("types changed", typesChanged),
    ...inBoth.differ.map(
      (one) =>
        `${one.field} differs in ${formatCount(one.records)} of those, as in ${showPair(one.before, one.after, 60).join(" -> ")}`,
    ),
    ...before.examples.slice(0, 2).map((record) => `- ${showValue(record, 300)}`),
    ...after.examples.slice(0, 2).map((record) => `+ ${showValue(record, 300)}`),
  ];
}
