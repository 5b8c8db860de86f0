import type { FieldMove } from "../history/events.ts";
import type { Instant } from "../model/time.ts";
import type { DriftKind, Flip } from "./drift.ts";
import type { Item, SameItem } from "./items.ts";
import type { FieldProfile } from "./profile.ts";

/** A field in one capture. `records` counts the whole capture. */
export type FieldReading = FieldProfile & { records: number };

/** All that is known of one field. */
export interface FieldEvidence {
  field: string;
  now: FieldReading;
  items: readonly Item[];
  /** In the last good captures, oldest first, and in those of a month ago. */
  usual: FieldReading[];
  monthAgo: FieldReading[];
  /** The items that the last good capture held too, and those of them on which this field changed. */
  same: SameItem[];
  changed: SameItem[];
  /** How the source's items have changed in their history, at times when that was no drift. */
  ordinary(): readonly FieldMove[];
  /** How other sources' items flipped, where that is a drift now. */
  flips: readonly Flip[];
  /** How far the source's zone is from UTC. */
  zoneMs: number;
  /** The times of the last good capture and of this one. */
  since: Instant;
  at: Instant;
}

export interface FieldFinding {
  kind: DriftKind;
  sentence: string;
  /** The records that show it. */
  items: readonly (Item | SameItem)[];
  flip?: Omit<Flip, "source" | "field">;
}

export type FieldCheck = (evidence: FieldEvidence) => FieldFinding | undefined;
