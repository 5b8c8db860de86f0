import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DateTime } from "luxon";
import { appendCases } from "../../config/golden-edit.ts";
import { entryOf } from "../../core/model/collections.ts";
import { sha256 } from "../../core/model/hash.ts";
import type { ReadBlob } from "../../core/model/run.ts";
import type { Instant } from "../../core/model/time.ts";
import { shortId } from "../../core/text/words.ts";
import type { Context } from "../context.ts";
import type { Parsable } from "../parsing/pages.ts";
import { configuredSet, requireOwnGoldenFile } from "./cases.ts";

export interface NewCase {
  /** A number is added to it if the id is taken. */
  name: string;
  page: Parsable;
  /** The keys that follow the page's, as they are to be written. */
  rest: object;
}

/** Adds cases to the golden file, with copies of their pages, and returns their ids. */
export async function writeCases(context: Context, cases: NewCase[], readBlob: ReadBlob): Promise<string[]> {
  requireOwnGoldenFile(context);
  const { golden, timezone } = context.config;
  const set = configuredSet(context);
  const evalNow = set?.evalNow ?? Math.max(...cases.map(({ page }) => page.capturedAt));
  const local = (at: Instant) =>
    DateTime.fromMillis(at, { zone: timezone }).toISO({ suppressMilliseconds: true }) ?? "";
  const taken = new Set(set?.cases.map(({ id }) => id));
  const copies = new Map<string, Promise<string>>();
  const copy = (source: string, blob: string) =>
    entryOf(copies, source + blob, async () => copyPage(dirname(golden.file), source, await readBlob(blob)));

  const written = [];
  for (const { name, page, rest } of cases) {
    const { source, url, status, headers, encoding, params = {}, capturedAt } = page;
    const responses = page.responses.map(async ({ blob, ...response }) => ({
      ...response,
      file: await copy(source, blob),
    }));
    written.push({
      id: freeId(name, taken),
      page: await copy(source, page.blob),
      source,
      url,
      status: status === 200 ? undefined : status,
      // The type may name the page's encoding. Other headers are left out of a file that will be committed.
      headers: headers["content-type"] ? { "content-type": headers["content-type"] } : undefined,
      encoding: encoding ?? undefined,
      params: Object.keys(params).length > 0 ? params : undefined,
      now: capturedAt === evalNow ? undefined : local(capturedAt),
      responses: responses.length > 0 ? await Promise.all(responses) : undefined,
      ...rest,
    });
  }
  appendCases(golden.file, timezone, local(evalNow), written);
  return written.map(({ id }) => id);
}

/** Named by content, so that no other page is overwritten. */
function copyPage(folder: string, source: string, bytes: Uint8Array): string {
  const isJson = /^\s*[[{]/.test(Buffer.from(bytes.subarray(0, 64)).toString());
  const path = `pages/${source}-${shortId(sha256(bytes))}.${isJson ? "json" : "html"}`;
  mkdirSync(join(folder, "pages"), { recursive: true });
  // Git would otherwise change a page's line endings on some machines.
  const attributes = join(folder, "pages", ".gitattributes");
  if (!existsSync(attributes)) writeFileSync(attributes, "* -text\n");
  writeFileSync(join(folder, path), bytes);
  return path;
}

function freeId(name: string, taken: Set<string>): string {
  const base = name
    .replace(/[^\p{L}\p{N}._]+/gu, "-")
    .slice(0, 60)
    .replace(/[^\p{L}\p{N}]+$/u, "");
  let id = base;
  for (let number = 2; taken.has(id); number++) id = `${base}-${number}`;
  taken.add(id);
  return id;
}
