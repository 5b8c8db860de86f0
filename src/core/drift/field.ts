import type { Instant } from "../model/time.ts";
import type { DriftKind } from "./drift.ts";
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
  /** The times of the last good capture and of this one. */
  since: Instant;
  at: Instant;
}

export interface FieldFinding {
  kind: DriftKind;
  sentence: string;
  /** The records that show it. */
  items: readonly (Item | SameItem)[];
}

export type FieldCheck = (evidence: FieldEvidence) => FieldFinding | undefined;
