import type { GoldenCase } from "../golden/case.ts";
import type { Instant } from "../model/time.ts";

export type StatedLabel = Pick<GoldenCase, "expect" | "absent" | "labelledBy">;

/** A decision that is neither a release nor a standing approval, with what it takes to undo it. */
export type Action =
  | { kind: "drift accepted"; source: string; capture: number }
  | {
      kind: "page released" | "page quarantined";
      source: string;
      snapshot: string;
      url: string;
      was: { quarantined: string | null; byHand: boolean };
    }
  | { kind: "labelled"; case: string; was: StatedLabel; is: StatedLabel }
  | { kind: "dismissed"; sweep: string }
  // An approval becomes an action only when it is withdrawn. `holders` are the sweeps that rested on it.
  | { kind: "accepted"; sweep: string; approval: string; title: string; holders?: string[] };

export interface RecordedAction {
  id: number;
  action: Action;
  reason: string | null;
  at: Instant;
  by: string | null;
  undoneAt: Instant | null;
  undoneBy: string | null;
}

/** What an action is about. An action is its own subject. */
export type Subject =
  { snapshot: string } | { source: string } | { case: string } | { approval: string } | { sweep: string };

export function subjectOf(subject: Subject): string {
  if ("snapshot" in subject) return `snapshot ${subject.snapshot}`;
  if ("source" in subject) return `source ${subject.source}`;
  if ("case" in subject) return `case ${subject.case}`;
  return "approval" in subject ? `approval ${subject.approval}` : `sweep ${subject.sweep}`;
}
