import { idOf } from "../model/hash.ts";
import { canonical, type Json, type JsonObject } from "../model/json.ts";
import type { RecordedResponse } from "../model/snapshot.ts";
import type { Instant } from "../model/time.ts";

/** The golden file, checked. */
export interface GoldenSet {
  file: string;
  evalNow: Instant;
  cases: GoldenCase[];
}

/** What is true of one record: some of its fields, or that there is no such record. With neither, it is unlabelled. */
export interface Label {
  /** Picks the record. Left out where the page gives one. */
  record?: JsonObject;
  expect: JsonObject;
  absent: boolean;
}

export interface GoldenCase extends Label {
  id: string;
  /** Exactly one of `page`, an absolute path, and `text` is set. */
  page?: string;
  text?: string;
  url?: string;
  source?: string;
  params?: JsonObject;
  /** The case's own, or else its file's `evalNow`. */
  now: Instant;
  status: number;
  headers: Record<string, string>;
  encoding?: string;
  responses: (Omit<RecordedResponse, "blob"> & { file: string })[];
  knownFailure?: string;
  /** The reason why it no longer runs. */
  retired?: string;
  /** A model's label counts towards accuracy, and never decides a sweep. */
  labelledBy?: "model";
  /** Oldest first. */
  repins: { reason: string; was?: Json }[];
}

/** The source of a case that names none. */
export const defaultSource = "golden";

/** Whether it is scored. */
export function isActive(golden: GoldenCase): boolean {
  return golden.retired === undefined && (golden.absent || Object.keys(golden.expect).length > 0);
}

/** Equal exactly when two labels say the same of the same record. */
export function labelId({ record, expect, absent }: Label): string {
  return idOf(canonical(record), canonical(expect), absent);
}

/** Equal exactly when two sets would be scored by the same labels. */
export function labelsOf({ cases }: Pick<GoldenSet, "cases">): string {
  return idOf(
    cases
      .filter(isActive)
      .map((golden) => [golden.id, labelId(golden), golden.knownFailure !== undefined])
      .sort(),
  );
}
