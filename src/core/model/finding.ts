import type { NotSwept } from "../proof/not-swept.ts";

/** Each code with the verdict that it leads to. Users' scripts depend on them, and docs/how-to/stops.md explains each. */
export const verdictOfFinding = {
  noSnapshots: "inconclusive",
  noneAffected: "inconclusive",
  nothingToCompare: "inconclusive",
  baselineBroken: "inconclusive",
  candidateBroken: "fail",
  sideEffects: "fail",
  sourceAdded: "fail",
  sourceRemoved: "fail",
  redesigned: "fail",
  newSourceBroken: "fail",
  intentUnmet: "fail",
  goldenBroken: "fail",
  syntaxError: "fail",
  undefinedName: "fail",
  incomplete: "inconclusive",
  notStaged: "inconclusive",
  canaryLost: "inconclusive",
  notLoaded: "inconclusive",
  untested: "inconclusive",
  whatIf: "inconclusive",
  sharedState: "inconclusive",
  misread: "inconclusive",
  notSwept: "inconclusive",
  gap: "inconclusive",
  rolledBack: "inconclusive",
} as const;

export type FindingCode = keyof typeof verdictOfFinding;

/** A command as its arguments, the program's name first. */
export type CommandLine = string[];

/** One thing that keeps a sweep from passing. */
export interface Finding {
  /** A sweep that was stored before findings had codes has `uncoded`, and one of the first releases may have `parserWithoutPages`. */
  code: FindingCode | "uncoded" | "parserWithoutPages";
  verdict: "fail" | "inconclusive";
  source: string | null;
  /** What is wrong, and the edit that mends it. It may quote a page. */
  message: string;
  next: CommandLine[];
  /** What `accept` takes to clear it, where a person may waive it. */
  id?: string;
  /** For untested code: the entries of `parser.notSwept` that would cover it. */
  notSwept?: NotSwept[];
}
