import type { ReportedBuild } from "../model/report.ts";
import { releasedName, type Target } from "../release/release.ts";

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
