import { openArchive } from "../../capture/archives.ts";
import { DamagedArchiveError, type Exported, type Found, type FoundPage, isUnreadable } from "../../capture/found.ts";
import { displayName } from "../../config/yaml-file.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Capture, Snapshot } from "../../core/model/snapshot.ts";
import { shellWord } from "../../core/text/words.ts";
import { listSnapshots } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";

/** The limit holds only for another tool's records, and the first of those is refused. */
const maxPageBytes = 0;

export interface ExportedPages {
  snapshots: Snapshot[];
  /** Each source's newest. */
  captures: Capture[];
  /** The flag, if the store holds snapshots that the file lacks: the sweep is then partial. */
  limitedBy: string[];
}

/** The pages of a WARC that `snapshots export` wrote, for one sweep. Like fixtures, they join no capture of the store. */
export async function readExport(context: Context, path: string): Promise<ExportedPages> {
  const snapshots = new Map<string, Snapshot>();
  const newest = new Map<string, Capture>();
  for await (const found of entriesOf(path)) {
    if (found.kind === "capture") {
      if (found.at >= (newest.get(found.source)?.at ?? found.at)) newest.set(found.source, { ...found, id: 0 });
    } else if (found.kind === "page" && found.exported) {
      snapshots.set(found.exported.id, await snapshotOf(context, found, found.exported));
    } else throw notAnExport(path);
  }
  if (newest.size === 0) throw notAnExport(path);
  const leavesOut = listSnapshots(context.store).some(({ id }) => !snapshots.has(id));
  return {
    snapshots: [...snapshots.values()],
    captures: [...newest.values()],
    limitedBy: leavesOut ? [`--snapshots ${shellWord(displayName(path))}`] : [],
  };
}

async function* entriesOf(path: string): AsyncGenerator<Found> {
  try {
    const archive = (await openArchive(path))?.(maxPageBytes);
    if (!archive) throw notAnExport(path);
    for await (const found of archive) {
      if (found.kind === "skipped" && found.reason === "damaged") throw new DamagedArchiveError("it is cut short");
      yield found;
    }
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    throw new UserError(`${displayName(path)} cannot be read: ${error.message}. Check the path, or export it again.`);
  }
}

async function snapshotOf({ store }: Context, page: FoundPage, exported: Exported): Promise<Snapshot> {
  const { url, status, headers, encoding, at, body } = page;
  const responses = exported.responses.map(async ({ body, ...response }) => ({
    ...response,
    blob: await store.blobs.ensure(body),
  }));
  return {
    ...exported,
    url,
    status,
    headers,
    encoding,
    capturedAt: at,
    bytes: body.length,
    screenshot: null,
    responses: await Promise.all(responses),
    blob: await store.blobs.ensure(body),
  };
}

function notAnExport(path: string): UserError {
  return new UserError(
    `${displayName(path)} is not a WARC as \`sweepgate snapshots export\` writes it, so its pages name no source. ` +
      "Export it again, or bring it in with `sweepgate import FILE --source ID`.",
  );
}
