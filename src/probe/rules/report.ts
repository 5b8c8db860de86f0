import type { ReportedBuild } from "../../core/model/report.ts";

export type ProbeVerdict = "sound" | "findings" | "inconclusive";

export const probeExitCodes: Record<ProbeVerdict, number> = { sound: 0, findings: 2, inconclusive: 3 };

/** What every probe's `report.json` holds. */
export interface ProbeSummary {
  format: 1;
  verdict: ProbeVerdict;
  headline: string;
  /** Why it could not tell, each with its way out. */
  reasons: string[];
  /** What was left out or not measured. */
  notes: string[];
  build: ReportedBuild;
}

/** Stops a probe with exit 3. The message says what was seen, and the way out. */
export class CannotTell extends Error {}

/** A probe that could not see everything says so, whatever it found in the rest. */
export function verdictOf(reasons: readonly string[], findings: number): ProbeVerdict {
  if (reasons.length > 0) return "inconclusive";
  return findings > 0 ? "findings" : "sound";
}
