import { parse } from "jsonc-parser";
import { editedBody } from "../model/edit.ts";
import { idOf } from "../model/hash.ts";
import type { Page } from "../model/page.ts";

/** A page's `params` as a body of JSON, which is how they are edited. */
export function paramsBody({ params }: Page): { blob: string; status: number; bytes: Uint8Array } {
  return { blob: idOf(params), status: 200, bytes: Buffer.from(JSON.stringify(params)) };
}

export function withParamsEdited(page: Page): Page {
  if (!page.madeUp?.edits.length) return page;
  const body = paramsBody(page);
  // Two edits together may leave a comma too many, which this parser passes over.
  return { ...page, params: { ...parse(Buffer.from(editedBody(body.bytes, body, page.madeUp.edits)).toString()) } };
}
