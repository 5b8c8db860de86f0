import type { Shape } from "../compare/shape.ts";
import type { ChangeKind } from "../model/change.ts";
import { idOf } from "../model/hash.ts";
import type { Instant } from "../model/time.ts";

/** What `accept` writes: an intent that also holds what was reviewed. Plain JSON. */
export interface Approval {
  id: string;
  reason: string;
  /** The newest reviewed snapshot's instant. */
  asOf: Instant;
  changes: ApprovedChanges[];
  waivers: Waiver[];
  /** Short hashes of the changed code. */
  code: string[];
  /** The changes and, but in an approval of the first releases, the pages of their sources. */
  reviewed: Reviewed & { pages?: Reviewed };
}

/** How many of how many records, or pages. */
export type Share = [changed: number, of: number];

/** One group of changes, as it was reviewed. */
export interface ApprovedChanges extends Sort {
  title: string;
  /** Also what lies under its fields, as `stock.<sku>` under `stock`. */
  nested?: true;
  /** Set when the group was accepted for some of its sources only. */
  only?: string[];
  /** For a field with a few fixed values: the move, as "old -> new". The first releases listed several. */
  transitions?: string[];
  /** Where all values moved alike: "+100", "-1h" or "x100". */
  step?: string;
  share: Share;
  /** How many changes the stored pages showed. */
  occurrences?: number;
  sources: Record<string, Share>;
  /** Together, the sources that there was no room to list. */
  otherSources?: Share;
  /** For a removal or a redesign: once the baseline holds this, the source's pages from before then leave the sweeps. */
  setsAside?: Instant;
  examples: string[];
}

/** What all the changes of a group have in common. */
export interface Sort {
  kind: Exclude<ChangeKind, "sourceAdded">;
  /** One field, or two for a rename or a swap. None unless the kind is `changed`. */
  fields: string[];
  shape?: Shape;
  /** A `compare` rule that the candidate adds would hide them. */
  loosened?: true;
  /** For a new source, a removal or a redesign, which is one source's. */
  source?: string;
  /** They show only at other moments. An approval does not keep this, and so covers them when they come true. */
  whatIf?: true;
}

export const waiverCodes = [
  "untested",
  "parserWithoutPages",
  "gap",
  "sharedState",
  "misread",
  "notSwept",
  "rolledBack",
] as const;

/** Doubts that a person has waived. */
export interface Waiver {
  code: (typeof waiverCodes)[number];
  /** Files or, for a gap, "SOURCE KIND", for shared state a source, for a misread item "SOURCE KEY", and for a change that was rolled back, "release N". */
  subjects: string[];
  /** For each subject, a short hash of what was seen of it. */
  pins?: Record<string, string>;
}

/** Fingerprints of what was reviewed. See `reviewed.ts`. */
export interface Reviewed {
  /** In base64. */
  sample: string;
  /** Set when the sample is not all of them. */
  digest?: string;
}

/** Past this many, one hash stands for all the changed code, and it must then be the very same. */
const mostCodeStamps = 1000;

export function codeOfApproval(all: readonly string[]): string[] {
  return all.length > mostCodeStamps ? [stampOfAll(all)] : [...all].sort();
}

/** Whether some of a sweep's changed code, `part`, was all there when the approval was given. */
export function isAsReviewed({ code }: Approval, part: readonly string[], all: readonly string[]): boolean {
  const reviewed = new Set(code);
  return part.every((stamp) => reviewed.has(stamp)) || reviewed.has(stampOfAll(all));
}

function stampOfAll(stamps: readonly string[]): string {
  return idOf([...stamps].sort()).slice(0, 16);
}

/** For each source, the instant before which its pages are set aside by these approvals. */
export function setAsideBy(approvals: readonly Approval[]): Map<string, Instant> {
  const before = new Map<string, Instant>();
  for (const { source, setsAside } of approvals.flatMap(({ changes }) => changes)) {
    if (source !== undefined && setsAside !== undefined)
      before.set(source, Math.max(setsAside, before.get(source) ?? 0));
  }
  return before;
}
