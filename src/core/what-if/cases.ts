import { DateTime } from "luxon";
import type { Difference } from "../compare/compare.ts";
import { showPair, showValue } from "../model/change.ts";
import { formatEdit } from "../model/edit.ts";
import type { MadeUpCase } from "../model/report.ts";
import { formatInstant, type Instant } from "../model/time.ts";
import { sweepgate } from "../text/commands.ts";
import { clip, shortId } from "../text/words.ts";
import type { MadeUpPage } from "./made-up.ts";

/** A difference on a made-up page as a report shows it: in a sentence that a person can check, and as a command. */
export function caseOf({ real, now, changes }: MadeUpPage, difference: Difference): MadeUpCase {
  const { snapshot, url, page } = real;
  const edit = changes.length > 0 ? changes.map(({ words }) => words).join(" and ") : null;
  const sentence = edit
    ? `If ${edit}, ${bothResults(difference)}.`
    : `On ${describeMoment(now, page.timezone)}, ${wouldBe(difference)}.`;
  const edits = changes.flatMap((change) => change.edits).flatMap((one) => ["--edit", formatEdit(one)]);
  const replay = sweepgate("try", page.source, "--snapshot", shortId(snapshot), "--now", formatInstant(now), ...edits);
  return { snapshot, source: page.source, url, now: formatInstant(now), edit, sentence, replay };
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
