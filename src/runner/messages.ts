import { isUtf8 } from "node:buffer";
import { editedBody, editedStatus } from "../core/model/edit.ts";
import { idOf } from "../core/model/hash.ts";
import type { Page, Stage } from "../core/model/page.ts";
import type { ReadBlob } from "../core/model/run.ts";
import type { Start, ToChild } from "./protocol.ts";
import { base64Of } from "./responses.ts";
import type { RunSetup } from "./setup.ts";

export function startMessage(setup: RunSetup, { now, timezone }: Stage): Start {
  const { root, top, files, code, ref } = setup.build;
  const { adapter } = setup.parser;
  const packageName = ref.origin.kind === "npm" ? ref.origin.name : null;
  const instrument = setup.instrument && packageName === null;
  const node = adapter ? { adapter, root, top, packageName, files: Object.keys(files), code, instrument } : undefined;
  return { type: "start", now, timezone, root, ...(node ? { node } : { top, files: Object.keys(files), instrument }) };
}

/** A message as it is sent. */
export interface EncodedMessage {
  line: string;
  /** A page's body, where it travels beside the line. */
  body?: Uint8Array;
}

export function encodeMessage(message: ToChild, body?: Uint8Array): EncodedMessage {
  return { line: `${JSON.stringify(message)}\n`, body };
}

export function withInstant({ line, body }: EncodedMessage, now: number): EncodedMessage {
  return encodeMessage({ ...JSON.parse(line), now }, body);
}

export async function encodePage({ parser }: RunSetup, page: Page, readBlob: ReadBlob): Promise<EncodedMessage> {
  const { source, url, headers, params, now, timezone, encoding, madeUp } = page;
  const body = editedBody(await readBlob(page.blob), page, madeUp?.edits);
  const status = editedStatus(page, madeUp?.edits);
  const seed = seedOf(page);
  const facts = { type: "page", source, url, status, headers, params, now, timezone, seed } as const;
  // Our own child and our Python module take the bytes as they are: through JSON they would add a tenth to a parser's time.
  if (!parser.command) return encodeMessage({ ...facts, encoding, size: body.length }, body);
  const { pageEncoding, pageText } = await import("../core/text/page-text.ts");
  const text = () => pageText(body, headers, encoding);
  if (!parser.command.includes("-m sweepgate "))
    return encodeMessage({ ...facts, text: text(), bytes: base64Of(body) });
  // That module reads UTF-8 for itself.
  const isImplied = pageEncoding(body, headers, encoding).toLowerCase() === "utf-8" && isUtf8(body);
  return encodeMessage({ ...facts, ...(!isImplied && { text: text() }), size: body.length }, body);
}

export function seedOf({ source, url, blob }: Page): number {
  return Number.parseInt(idOf(source, url, blob).slice(0, 8), 16);
}
