import { DateTime } from "luxon";
import { type CompareSettings, compareOutcomes, type Difference, recordsOf } from "../compare/compare.ts";
import { showPair, showValue } from "../model/change.ts";
import { groupBy } from "../model/collections.ts";
import { formatEdit } from "../model/edit.ts";
import { equal } from "../model/json.ts";
import type { MadeUpCase } from "../model/report.ts";
import { formatInstant, type Instant } from "../model/time.ts";
import { sweepgate } from "../text/commands.ts";
import { clip, listSome, plural, shortId } from "../text/words.ts";
import { editsOf, type MadeUpRun } from "./made-up.ts";

const mostRecords = 10;

/** Differences on a made-up page as a report shows them: in a sentence that a person can check, as records, and as a command. */
export function caseOf(run: MadeUpRun, differences: readonly Difference[], settings: CompareSettings): MadeUpCase {
  const { real, now, changes, move, build } = run;
  const { snapshot, url, page } = real;
  const first = differences[0] as Difference;
  const edit = changes.length > 0 ? changes.map(({ words }) => words).join(" and ") : null;
  const moved = move ? `, with the page's dates moved on by ${plural(move.to - move.from, "day")}` : "";
  const records = recordsShowing(run, differences, settings);
  const others = new Set(
    records.flatMap(({ changes }) => changes.flatMap(({ field }) => (field && field !== first.field ? field : []))),
  );
  const sentence =
    (edit
      ? `If ${edit}, ${bothResults(first)}.`
      : `On ${describeMoment(now, page.timezone)}${moved}, ${wouldBe(first)}.`) +
    (others.size > 0 ? ` The builds also differ in ${listSome([...others], 10)}.` : "");
  const edits = editsOf(run).flatMap((one) => ["--edit", formatEdit(one)]);
  const replay = sweepgate(
    "try",
    page.source,
    "--build",
    build,
    "--snapshot",
    shortId(snapshot),
    "--now",
    formatInstant(now),
    ...edits,
  );
  return { snapshot, source: page.source, url, now: formatInstant(now), edit, sentence, records, replay };
}

/** For each field that differs, the first record in which it does, with all of that record's changes. */
function recordsShowing(
  { real, baseline, candidate }: MadeUpRun,
  differences: readonly Difference[],
  settings: CompareSettings,
) {
  const recordOf = ({ kind, baselineIndex, candidateIndex }: Difference) =>
    `${kind} ${baselineIndex} ${candidateIndex}`;
  const firsts = [...groupBy(differences, ({ kind, field }) => `${kind} ${field}`).values()].flatMap((own) =>
    own.slice(0, 1),
  );
  const all = groupBy(compareOutcomes(baseline.outcome, candidate.outcome, settings).differences, recordOf);
  const [old, fresh] = [recordsOf(baseline.outcome), recordsOf(candidate.outcome)];
  // Where only the old build fails, the record to see is the one that the real page lacks.
  const unusual = () => fresh.find((record, index) => !equal(record, recordsOf(real.candidate.outcome)[index]));
  return [...new Set(firsts.map(recordOf))].slice(0, mostRecords).map((record) => {
    const own = all.get(record) ?? [];
    const { kind, baselineIndex = -1, candidateIndex = -1 } = own[0] as Difference;
    const changes = own.map(({ kind, key, field, before, after, at }) => ({ kind, key, field, before, after, at }));
    return { changes, before: old[baselineIndex], after: kind === "recovered" ? unusual() : fresh[candidateIndex] };
  });
}

function describeMoment(now: Instant, zone: string): string {
  const time = DateTime.fromMillis(now, { zone, locale: "en" });
  const clock = time
    .toFormat("HH:mm:ss")
    .replace(/^12:00:00$/, "noon")
    .replace(/:00$/, "");
  return `${time.toFormat("d MMMM yyyy")} at ${clock} (${zone})`;
}

function recordName({ key, baselineIndex, candidateIndex }: Difference): string {
  const values = Object.values(key).map((value) => showValue(value, 40));
  return values.length > 0 ? `record ${values.join(" ")}` : `record no. ${(baselineIndex ?? candidateIndex ?? 0) + 1}`;
}

function wouldBe(difference: Difference): string {
  const [before, after] = showPair(difference.before, difference.after, 80);
  switch (difference.kind) {
    case "changed":
      return `the ${difference.field} of ${recordName(difference)} would be ${after}, not ${before}`;
    case "added":
      return `there would be a ${recordName(difference)}, which the old build does not give`;
    case "removed":
      return `${recordName(difference)} would be missing`;
    default:
      return bothResults(difference);
  }
}

function bothResults(difference: Difference): string {
  const [before, after] = showPair(difference.before, difference.after, 80);
  switch (difference.kind) {
    case "changed":
      return `the old build gives ${before} as the ${difference.field} of ${recordName(difference)}, and the new one ${after}`;
    case "added":
      return `only the new build gives ${recordName(difference)}: ${after}`;
    case "removed":
      return `only the old build gives ${recordName(difference)}: ${before}`;
    case "reordered":
      return `the old build gives the order ${before}, and the new one ${after}`;
    case "layout":
      return `the old build writes ${before}, and the new one ${after}`;
    case "request":
      return `the old build asks for ${before}, and the new one for ${after}`;
    default:
      return `the old build ${ending(difference.before)}, and the new one ${ending(difference.after)}${difference.at ? ` at ${difference.at}` : ""}`;
  }
}

const verbs: [RegExp, string][] = [
  [/^threw:/, "throws"],
  [/^timed out:/, "times out:"],
  [/^crashed:/, "crashes:"],
];

/** Puts the words of `describeOutcome` in the present tense. */
function ending(described: unknown): string {
  const text = clip(String(described).replace(/\s+/g, " "), 160);
  const [past, present = ""] = verbs.find(([verb]) => verb.test(text)) ?? [];
  return past ? text.replace(past, present) : `gives ${text}`;
}
