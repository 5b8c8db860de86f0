import { losslessEncoding } from "../text/lossless.ts";
import { type DateMove, dayMs, withDatesMoved } from "../what-if/page-dates.ts";
import { UserError } from "./errors.ts";

/** A small change to a page, or to a response that its parser asks for. `blob` is the start of that body's hash. */
export type Edit = Splice | Refusal | Move;

/** `bytes` has one character for each byte, so that a page stays in its own encoding. */
export interface Splice {
  blob: string;
  start: number;
  end: number;
  bytes: string;
}

/** The server answers with this status or, for 0, not at all. */
export interface Refusal {
  blob: string;
  status: number;
}

/** It is about all that comes with the page: its URL, its `params` and its responses too. */
export type Move = DateMove & { blob: string };

export function moveIn(edits: readonly Edit[] = []): Move | undefined {
  return edits.find((edit) => "to" in edit);
}

interface Served {
  blob: string;
  status: number;
}

export function editedBody(body: Uint8Array, { blob }: Served, edits: readonly Edit[] = []): Uint8Array {
  const move = moveIn(edits);
  if (move) {
    const bytes = Buffer.from(body);
    const encoding = losslessEncoding(bytes);
    return Buffer.from(withDatesMoved(bytes.toString(encoding), move), encoding);
  }
  const splices = edits.filter((edit): edit is Splice => "bytes" in edit && blob.startsWith(edit.blob));
  if (splices.length === 0) return body;
  const pieces: Uint8Array[] = [];
  let done = 0;
  for (const { start, end, bytes } of splices.sort((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(body.subarray(done, start), Buffer.from(bytes, "latin1"));
    done = Math.max(done, end);
  }
  return Buffer.concat([...pieces, body.subarray(done)]);
}

export function editedStatus({ blob, status }: Served, edits: readonly Edit[] = []): number {
  return edits.find((edit): edit is Refusal => "status" in edit && blob.startsWith(edit.blob))?.status ?? status;
}

/** Whether two edits want the same bytes. */
export function overlap(a: Edit, b: Edit): boolean {
  if (a.blob !== b.blob) return false;
  if (!("bytes" in a && "bytes" in b)) return true;
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);
}

/** An edit as `try --edit` takes it: `9d02f6aa:1043-1102:new%20text`, `9d02f6aa:503`, or `9d02f6aa:2026-01-15:2026-07-24:en`. */
export function formatEdit(edit: Edit): string {
  if ("status" in edit) return `${edit.blob}:${edit.status}`;
  const dayText = (day: number) => new Date(day * dayMs).toISOString().slice(0, 10);
  if ("to" in edit) return [edit.blob, dayText(edit.from), dayText(edit.to), edit.language].join(":");
  const escaped = edit.bytes.replace(/[^\w.-]/g, (byte) => `%${Buffer.from(byte, "latin1").toString("hex")}`);
  return `${edit.blob}:${edit.start}-${edit.end}:${escaped}`;
}

export function parseEdit(text: string): Edit {
  const [, page = "", first = "", last = "", language = ""] =
    /^([0-9a-f]{8}):([\d-]{10}):([\d-]{10}):([a-z]{2}(?:-[A-Z]{2})?)$/.exec(text) ?? [];
  const [from, to] = [Date.parse(first) / dayMs, Date.parse(last) / dayMs];
  if (Number.isInteger(from + to)) return { blob: page, from, to, language };
  const [, blob, status, start, end, escaped = ""] =
    /^([0-9a-f]{8}):(?:(\d{1,3})|(\d+)-(\d+):((?:[\w.-]|%[0-9a-f]{2})*))$/.exec(text) ?? [];
  if (!blob || Number(start) > Number(end))
    throw new UserError(`--edit cannot be "${text}". Copy the whole command from the sweep's report.`);
  if (status) return { blob, status: Number(status) };
  const bytes = escaped.replace(/%(..)/g, (_, hex) => Buffer.from(hex, "hex").toString("latin1"));
  return { blob, start: Number(start), end: Number(end), bytes };
}
