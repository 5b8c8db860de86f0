import type { Capture, RecordedResponse } from "../core/model/snapshot.ts";
import type { Instant } from "../core/model/time.ts";
import { contentTypeOf } from "../core/text/page-text.ts";

export interface PageBytes {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
  encoding: string | null;
}

/** What reading a file or an archive yields. */
export type Found = FoundPage | FoundCapture | Exchange | Skipped;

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

/** What an archive tells of a request or its answer besides the page. It is read for its secrets, and never stored. */
export interface Exchange {
  kind: "exchange";
  url: string;
  headers: [name: string, value: string][];
  /** The request's body. */
  form: string;
}

/** A larger body is an upload, and no login. */
export const largestFormBytes = 64 * 1024;

export type SkipReason =
  "notDocument" | "notSuccessful" | "noBody" | "revisit" | "damaged" | "tooLarge" | "login" | "pagePart";

export interface Skipped {
  kind: "skipped";
  reason: SkipReason;
  name: string;
}

export function skipped(reason: SkipReason, name: string): Skipped {
  return { kind: "skipped", reason, name };
}

/** HTML, XML, JSON, tables, calendars and plain text. */
export function isText(contentType: string): boolean {
  return /^(text\/(html|plain|csv|tab-separated-values|calendar|markdown|yaml)|(text|application)\/([\w.-]+[+-])?(xml|json|ndjson))$/.test(
    typeOf(contentType),
  );
}

/** Whether an entry of an archive is worth a snapshot. Among a browser's traffic, what is not known to be is not. */
export function isDocument(contentType: string, url: string): boolean {
  const isFile = /^application\/(pdf|msword|vnd\.(ms-excel|openxmlformats|oasis))|^multipart\/related/.test(
    typeOf(contentType),
  );
  return isText(contentType) || isFile || /\.(xml|json|csv|html)\.gz(\?|$)/i.test(url);
}

/** Scripts, styles, images, fonts and media. In a folder, all else is taken for a page. */
export function isAsset(contentType: string): boolean {
  return /^(image|audio|video|font)\/|\/(css|wasm|node|mp4)$|(java|ecma)script|font/.test(contentType);
}

function typeOf(contentType: string): string {
  return contentTypeOf({ "content-type": contentType }).type;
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
