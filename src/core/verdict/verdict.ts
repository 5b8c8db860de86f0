import type { IntentResult, Report, Verdict } from "../model/report.ts";
import { describeLines } from "../proof/exercised.ts";
import { wayOutOf } from "../proof/gaps.ts";
import { formatCount, listSome, plural } from "../text/words.ts";

/** Why a sweep ended before it compared anything. */
export interface Stop {
  kind: "noSnapshots" | "noneAffected" | "sameFiles" | "baselineBroken" | "candidateBroken";
  detail?: string;
}

/** All of a report that the verdict rests on. */
export type ReportBody = Omit<Report, "verdict" | "reasons" | "headline">;

const mostGoldenReasons = 2;

export const exitCodes: Record<Verdict, number> = { pass: 0, fail: 2, inconclusive: 3 };

const stops: Record<Stop["kind"], { verdict: Verdict; headline: string; wayOut: string }> = {
  noSnapshots: {
    verdict: "inconclusive",
    headline: "There are no snapshots to sweep.",
    wayOut:
      "Take some with `sweepgate capture` or `sweepgate import`, list saved pages in a source's `files`, " +
      "or widen the flags that choose them.",
  },
  noneAffected: {
    verdict: "inconclusive",
    headline: "No snapshot reaches a changed function.",
    wayOut: "Capture a page that does, or sweep without --affected.",
  },
  sameFiles: {
    verdict: "inconclusive",
    headline: "The baseline and the candidate are the very same files.",
    wayOut: "Change the parser first or, if the change is committed, name a commit before it with --baseline.",
  },
  baselineBroken: {
    verdict: "inconclusive",
    headline: "The baseline cannot be built or loaded.",
    wayOut: "If the adapter and `parser.install` are right for it, name another baseline.",
  },
  candidateBroken: {
    verdict: "fail",
    headline: "The candidate cannot be built or loaded.",
    wayOut: "Sweep again once that is mended.",
  },
};

/** The verdict: the first row of the table in docs/verdicts.md that holds. */
export function decide(findings: ReportBody, stop?: Stop): Pick<Report, "verdict" | "reasons" | "headline"> {
  if (stop) {
    const { verdict, headline, wayOut } = stops[stop.kind];
    return {
      verdict,
      headline,
      reasons: [[headline, stop.detail, wayOut].filter(Boolean).join(stop.detail ? "\n" : " ")],
    };
  }
  const failures = failuresOf(findings);
  const doubts = doubtsOf(findings);
  const headline = headlineOf(findings);
  if (failures.length > 0) return { verdict: "fail", headline, reasons: [...failures, ...doubts] };
  return { verdict: doubts.length > 0 ? "inconclusive" : "pass", headline, reasons: doubts };
}

function failuresOf({ counts, intents, golden }: ReportBody): string[] {
  const failures = intents.filter(({ met }) => !met).map(unmetReason);
  if (counts.sideEffects > 0) {
    const count = plural(counts.sideEffects, "change is", "changes are");
    failures.unshift(
      `${count} covered by no intent. Mend the parser, or declare what is wanted with \`sweepgate accept\`.`,
    );
  }
  const broken = golden?.reasons ?? [];
  failures.push(...broken.slice(0, mostGoldenReasons));
  if (broken.length > mostGoldenReasons) {
    failures.push(
      `The candidate breaks ${plural(broken.length - mostGoldenReasons, "more golden case")}. See them with \`sweepgate golden eval\`.`,
    );
  }
  return failures;
}

function unmetReason({ id, matched, expected }: IntentResult): string {
  const wayOut =
    matched === 0
      ? "Check that the fix works and that a snapshot shows it, or correct or remove the intent."
      : "Check those records, then correct its `count`.";
  return `The intent \`${id}\` is unmet: it matched ${plural(matched, "record")} and expects ${expected}. ${wayOut}`;
}

function doubtsOf({ proof, gaps }: ReportBody): string[] {
  const proofs = [proof.complete, proof.staged, proof.exercised, proof.canary];
  return [
    ...proofs.filter(({ ok }) => !ok).map(({ detail }) => detail),
    ...gaps
      .filter(({ matters }) => matters)
      .map((gap) => `${gap.source} has a gap: ${gap.detail}. It matters because ${gap.because}. ${wayOutOf(gap)}`),
  ];
}

function headlineOf(findings: ReportBody): string {
  const { counts, snapshots, intents, gaps, golden, proof, newSources, limitedBy } = findings;
  const unmet = intents.filter(({ met }) => !met).length;
  const harmed = counts.distinct.sideEffects;
  const sentences = [
    changedRecords(findings),
    plural(counts.sideEffects, "side effect") + (harmed < counts.sideEffects ? ` on ${plural(harmed, "record")}` : ""),
    unmet > 0 && `${plural(unmet, "intent")} unmet`,
    golden?.broken.length && `${plural(golden.broken.length, "golden case")} broken`,
    golden?.notes.length && "Golden set changed",
    describeLines(proof.changedLines),
    counts.unstable > 0 && `${plural(counts.unstable, "unstable change")}`,
    snapshots.notCompared > 0 &&
      `${formatCount(snapshots.notCompared)} of ${plural(snapshots.planned, "snapshot")} not compared`,
    newSources.length > 0 && `${plural(newSources.length, "new source")}`,
    gaps.length > 0 && `${plural(gaps.length, "gap")} (${listSome([...new Set(gaps.map(({ source }) => source))])})`,
    limitedBy.length > 0 && `Partial sweep (${limitedBy.join(" ")})`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

function changedRecords({ counts, groups }: ReportBody): string {
  const { records, changed } = counts.distinct;
  // Keyless records are told apart by content, and two old contents can become one new.
  const parts = [`${formatCount(changed)} of ${plural(Math.max(records, changed), "record")} changed`];
  for (const kind of ["failed", "recovered", "reordered"]) {
    const ofKind = groups.filter((group) => group.kind === kind && group.standing !== "unstable");
    const pages = ofKind.reduce((sum, group) => sum + group.records, 0);
    if (pages > 0) parts.push(`${plural(pages, "page")} ${kind}`);
  }
  if (counts.intended > 0) {
    parts.push(counts.sideEffects === 0 ? "all intended" : `${formatCount(counts.distinct.intended)} as intended`);
  }
  return parts.join(", ");
}
