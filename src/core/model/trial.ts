import type { Outcome } from "./outcome.ts";
import type { ReportedBuild } from "./report.ts";

/** One build on one page: what `try --json` prints. */
export interface Trial {
  build: ReportedBuild;
  page: {
    from: "snapshot" | "fixture" | "file" | "fetch";
    /** Set for a stored snapshot. */
    snapshot?: string;
    source: string;
    url: string;
    /** What the parser's clock showed. */
    now: string;
    timezone: string;
    /** Why a capture keeps such a page out of sweeps. */
    quarantined: string | null;
    /** It was edited as what-if edits a page. */
    madeUp?: true;
    /** It is a program's run. */
    isRecording?: true;
  };
  outcome: Outcome;
  /** The text of the line that `outcome.at` names. */
  failedLine?: string;
  /** What would keep a sweep from passing, each with its way out. */
  warnings: string[];
  /** Settings that the config lacks. */
  suggestions: { key?: string[]; mustMatch?: string };
}

/** Whether a sweep could compare this page. */
export function isComparable({ outcome, warnings }: Trial): boolean {
  return outcome.kind === "records" && !outcome.unanswered?.length && warnings.length === 0;
}
