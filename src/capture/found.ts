import type { Capture, RecordedResponse } from "../core/model/snapshot.ts";
import type { Instant } from "../core/model/time.ts";
import type { PageBytes } from "./content.ts";

/** What reading a file or an archive yields. */
export type Found = FoundPage | FoundCapture | Skipped;

export interface FoundPage extends PageBytes {
  kind: "page";
  url: string;
  at: Instant;
  /** The instant is only a file's modification time, which a copy or a checkout changes. */
  atIsLoose?: boolean;
  /** A reason to quarantine it that only its reader can know. */
  fault?: string;
  /** Set for a page that Sweepgate exported. */
  exported?: Exported;
}

export interface Exported {
  id: string;
  source: string;
  quarantined: string | null;
  screenshot?: Uint8Array;
  responses: ExportedResponse[];
}

export type ExportedResponse = Omit<RecordedResponse, "blob"> & { body: Uint8Array };

/** A capture that Sweepgate exported. `snapshots` are the `id`s of pages before it. */
export type FoundCapture = Omit<Capture, "id"> & { kind: "capture" };

export type SkipReason = "notDocument" | "notSuccessful" | "noBody" | "revisit" | "damaged" | "tooLarge";

export interface Skipped {
  kind: "skipped";
  reason: SkipReason;
  name: string;
}

export function skipped(reason: SkipReason, name: string): Skipped {
  return { kind: "skipped", reason, name };
}

/** HTML, XML, JSON and plain text are documents. Scripts, styles, images and fonts are not. */
export function isDocument(contentType: string): boolean {
  const type = contentType.split(";")[0]?.trim().toLowerCase() ?? "";
  return /^(text\/(html|plain|csv|tab-separated-values)|(text|application)\/([\w.-]+[+-])?(xml|json|ndjson))$/.test(
    type,
  );
}

/** A 206 holds only part of a page. */
export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300 && status !== 206;
}

/** An archive cannot be trusted as a whole. The message says why, as a clause. */
export class DamagedArchiveError extends Error {}

/** Whether the fault is a file's, or the disk's, and none of ours. */
export function isUnreadable(error: unknown): error is Error {
  return error instanceof DamagedArchiveError || (error instanceof Error && "syscall" in error);
}
