import type { Approval } from "../intents/approval.ts";
import type { ReportedBuild } from "../model/report.ts";
import { releasedName, type Target } from "../release/release.ts";
import { listSome } from "../text/words.ts";
import type { Withdrawal } from "./views.ts";

/** A build's name in every view, as its release will have it: "main (5be82d41)". */
export function nameOfBuild({ spec, id, commit }: ReportedBuild): string {
  return releasedName({ build: { spec, id }, commit: commit ?? null });
}

export const targetNames: Record<Target, string> = { changeSet: "change set file", ref: "git ref", webhook: "webhook" };

/** The worst first. */
export const troubleWords = {
  drifted: "drifted",
  quarantined: "quarantined",
  captureFailed: "capture failed",
  neverCaptured: "not captured",
};

/** "price shifted by +5 in north, south; east: source redesigned". */
export function describeApproval({ id, changes, waivers }: Approval): string {
  const titles = changes.map(({ title, source, sources, only = Object.keys(sources) }) =>
    source === undefined ? `${title} in ${listSome(only)}` : `${source}: ${title}`,
  );
  const all = [...titles, ...waivers.map(({ code, subjects }) => `${waiverWords[code]} ${listSome(subjects)}`)];
  return (
    [...all.slice(0, mostParts), ...(all.length > mostParts ? [`and ${all.length - mostParts} more`] : [])].join(
      "; ",
    ) || id
  );
}

const mostParts = 4;

const waiverWords = {
  untested: "untested code in",
  parserWithoutPages: "no pages for",
  gap: "the gap",
  sharedState: "what is kept from",
  misread: "an item that reads otherwise:",
  notSwept: "not sweeping",
  rolledBack: "the return of",
};

export function describeWithdrawal({ title, sweeps, files }: Withdrawal): string[] {
  return [
    `Withdrew the approval of ${title}.`,
    ...sweeps.map(({ id, verdict }) =>
      verdict ? `The verdict of ${id} is now ${verdict}.` : `The sweep ${id} must run again before it can be promoted.`,
    ),
    ...files.map((file) => `Took it out of ${file}.`),
  ];
}
