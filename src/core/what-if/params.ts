import { parse } from "jsonc-parser";
import { editedBody, moveIn } from "../model/edit.ts";
import { idOf } from "../model/hash.ts";
import type { Page } from "../model/page.ts";
import { withDatesMoved } from "./page-dates.ts";

/** A page's `params` as a body of JSON, which is how they are edited. */
export function paramsBody({ params }: Page): { blob: string; status: number; bytes: Uint8Array } {
  return { blob: idOf(params), status: 200, bytes: Buffer.from(JSON.stringify(params)) };
}

/** With its edits made in all but the bodies. Where dates move, the responses answer the moved requests. */
export function withParamsEdited(page: Page): Page {
  if (!page.madeUp?.edits.length) return page;
  const body = paramsBody(page);
  const move = moveIn(page.madeUp.edits);
  const moved = <T extends { url: string }>(one: T) => (move ? { ...one, url: withDatesMoved(one.url, move) } : one);
  // Two edits together may leave a comma too many, which this parser passes over.
  const params = { ...parse(Buffer.from(editedBody(body.bytes, body, page.madeUp.edits)).toString()) };
  return { ...moved(page), params, recorded: page.recorded.map(moved), declared: page.declared.map(moved) };
}
