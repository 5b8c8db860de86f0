import { Content } from "../../capture/content.ts";
import { type FileToImport, listFiles, unknownBaseUrl } from "../../capture/files.ts";
import { type FoundCapture, type FoundPage, isUnreadable, type Skipped } from "../../capture/found.ts";
import { pagesIn } from "../../capture/import-reader.ts";
import { sourceOf } from "../../config/config.ts";
import { UserError } from "../../core/model/errors.ts";
import { storedHeaders, storedUrl, withId } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { requireRoom } from "../../store/disk.ts";
import { newestBlobAt } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { type ImportedPage, type Saved, saveImport } from "./save-import.ts";

export interface ImportRequest {
  paths: string[];
  /** May be left out for a WARC that `snapshots export` wrote. */
  source?: string;
  at?: Instant;
  baseUrl?: string;
  encoding?: string;
}

export interface ImportResult extends Saved {
  skipped: Skipped[];
}

/** Imports files, folders and archives, all or nothing. An export brings its own captures. */
export async function importPaths(context: Context, request: ImportRequest): Promise<ImportResult> {
  const { store } = context;
  const candidates: ImportedPage[] = [];
  const captures: FoundCapture[] = [];
  const skipped: Skipped[] = [];
  for (const file of await listFiles(request.paths, store.folder)) {
    for await (const found of read(context, file, request)) {
      if (found.kind === "skipped") skipped.push({ ...found, name: storedUrl(found.name, context.config.variables) });
      else if (found.kind === "capture")
        captures.push({ ...found, source: request.source ?? found.source, at: request.at ?? found.at });
      else candidates.push(await storePage(context, found, request, file));
    }
  }
  return { ...saveImport(context, candidates, captures), skipped };
}

async function* read({ config }: Context, file: FileToImport, request: ImportRequest) {
  const source = sourceOf(config, request.source ?? "");
  const { maxBytes, unpack } = source;
  const { baseUrl = baseUrlOf(source), encoding = source.encoding } = request;
  try {
    yield* pagesIn(file, { baseUrl, isBaseGiven: request.baseUrl !== undefined, maxBytes, encoding, unpack });
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    throw new UserError(`${file.path} cannot be read: ${error.message}. Nothing was imported. Save or copy it again.`);
  }
}

/** The folder of the source's own URL, so that a page's relative links lead where they did. */
function baseUrlOf({ url = "" }: Source): string {
  const folder = URL.parse(".", url)?.href;
  return folder && !/[{}]|%7B/.test(folder) ? folder : unknownBaseUrl;
}

async function storePage(context: Context, page: FoundPage, request: ImportRequest, file: FileToImport) {
  const { store, config } = context;
  const { exported } = page;
  const id = request.source ?? exported?.source;
  if (id === undefined) throw new UserError(`${file.path} does not say which source it is from. Add --source ID.`);
  const source = sourceOf(config, id);
  requireRoom(store, source.minFreeBytes);
  const encoding = page.encoding ?? (exported ? null : (request.encoding ?? source.encoding ?? null));
  const responses = (exported?.responses ?? []).map(async ({ body, ...response }) => ({
    ...response,
    headers: storedHeaders(response.headers, config.variables),
    blob: await store.blobs.put(body),
  }));
  const url = exported ? page.url : storedUrl(page.url, config.variables);
  const snapshot = withId({
    source: id,
    url,
    status: page.status,
    headers: storedHeaders(page.headers, config.variables),
    capturedAt: request.at ?? page.at,
    responses: await Promise.all(responses),
    blob: await store.blobs.put(page.body, newestBlobAt(store, id, url)),
    bytes: page.body.length,
    encoding,
    screenshot: exported?.screenshot ? await store.blobs.put(exported.screenshot) : null,
    quarantined: exported
      ? exported.quarantined
      : (page.fault ?? new Content({ ...page, encoding }).fault(source.mustMatch)),
  });
  return { snapshot, atIsLoose: page.atIsLoose === true && request.at === undefined, exportedId: exported?.id };
}
