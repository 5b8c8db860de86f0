import { existsSync } from "node:fs";
import { chunks } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import { sha256 } from "../../core/model/hash.ts";
import { blobsOf, captureKey, type Snapshot } from "../../core/model/snapshot.ts";
import { roomNeededBy } from "../../core/model/source.ts";
import { requireRoom } from "../../store/disk.ts";
import { followQuarantine, quarantineReasons, savePulledDecisions } from "../../store/pulled.ts";
import { hasSnapshot, listCaptures, newestBlobAt, saveCapture } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import type { Following, Perform } from "../operations/operation.ts";
import { mostAtOnce, readCaptures, readIndex, streamBlobs } from "../operations/pull.ts";
import type { SnapshotFilter } from "./choose.ts";

export interface Pulled {
  captures: number;
  snapshots: number;
  /** The size of the bodies, screenshots and responses that were moved. */
  bytes: number;
  /** Captures that were left out, since the daemon cannot read one of their pages. */
  damaged: number;
}

interface Pull {
  context: Context;
  ask: Perform;
  signal?: AbortSignal;
  pulled: Pulled;
}

/**
 * Copies the captures that this store lacks from a daemon's, and of their pages those whose bytes it lacks. A capture is
 * saved only once its pages are here, so a pull that is cut off leaves a sound store, and the next goes on from it.
 */
export async function pullSnapshots(
  context: Context,
  ask: Perform,
  filter: SnapshotFilter,
  { signal, onProgress }: Following<never> = {},
): Promise<Pulled> {
  const { store } = context;
  const index = await ask(readIndex, filter, { signal });
  const held = new Map(listCaptures(store).map((capture) => [captureKey(capture), capture]));
  const lacking = index.captures.filter(([, key]) => !held.has(key)).map(([id]) => id);

  const pull = { context, ask, signal, pulled: { captures: 0, snapshots: 0, bytes: 0, damaged: 0 } };
  for (const [number, ids] of chunks(lacking, 100).entries()) {
    onProgress?.(100 * number, lacking.length);
    await pullCaptures(pull, ids);
  }

  const reasons = new Map(index.quarantined);
  const onlyHere = new Set(quarantineReasons(store).flatMap(([id]) => (reasons.has(id) ? [] : id)));
  store.db.transaction(() => {
    // Only what the daemon holds is released with it. A page that was captured here keeps its own state.
    for (const [, key] of onlyHere.size > 0 ? index.captures : []) {
      for (const id of held.get(key)?.snapshots ?? []) if (onlyHere.has(id)) followQuarantine(store, id, null);
    }
    for (const [id, reason] of reasons) followQuarantine(store, id, reason);
    savePulledDecisions(store, index.decisions);
  });
  return pull.pulled;
}

async function pullCaptures(pull: Pull, ids: number[]): Promise<void> {
  const { context, ask, signal, pulled } = pull;
  const { store } = context;
  const { captures, snapshots } = await ask(readCaptures, { ids }, { signal });
  const fresh = new Map(snapshots.filter(({ id }) => !hasSnapshot(store, id)).map((each) => [each.id, each]));
  const { written, damaged } = await pullBlobs(pull, [...fresh.values()]);
  store.db.transaction(() => {
    for (const capture of captures) {
      const pages = [...new Set(capture.snapshots)].flatMap((id) => fresh.get(id) ?? []);
      if (pages.flatMap(blobsOf).some((hash) => damaged.has(hash))) {
        pulled.damaged++;
        continue;
      }
      saveCapture(store, capture, pages);
      for (const { id } of pages) fresh.delete(id);
      pulled.captures++;
      pulled.snapshots += pages.length;
    }
    store.blobs.unclaim(written);
  });
}

async function pullBlobs({ context, ask, signal, pulled }: Pull, snapshots: Snapshot[]) {
  const { store, config } = context;
  const likes = likesOf(context, snapshots);
  const lacking = [...new Set(snapshots.flatMap(blobsOf))].filter((hash) => !existsSync(store.blobs.pathOf(hash)));
  const written: string[] = [];
  const damaged = new Set<string>();
  async function onItem([hash, base64]: [string, string | null]): Promise<void> {
    if (base64 === null) return void damaged.add(hash);
    const bytes = Buffer.from(base64, "base64");
    if (sha256(bytes) !== hash) throw new UserError(`The page ${hash} was altered on the way. Pull again.`);
    written.push(await store.blobs.put(bytes, likes.get(hash)));
    pulled.bytes += bytes.length;
  }
  for (const hashes of chunks(lacking, mostAtOnce)) {
    requireRoom(store, roomNeededBy(config.sources));
    await ask(streamBlobs, { hashes }, { onItem, signal });
  }
  return { written, damaged };
}

/** For each body, the one before it at its URL, so that it is stored as a difference, as a capture would store it. */
function likesOf({ store }: Context, snapshots: Snapshot[]): Map<string, string | undefined> {
  const likes = new Map<string, string | undefined>();
  const lastAt = new Map<string, string>();
  for (const { source, url, blob } of snapshots) {
    if (!likes.has(blob)) likes.set(blob, lastAt.get(`${source} ${url}`) ?? newestBlobAt(store, source, url));
    lastAt.set(`${source} ${url}`, blob);
  }
  return likes;
}
