import { CorruptBlobError } from "../../core/model/errors.ts";
import { blobsOf } from "../../core/model/snapshot.ts";
import { commitOf } from "../../core/release/release.ts";
import { shortId } from "../../core/text/words.ts";
import { listReleases } from "../../store/decisions.ts";
import { databaseProblems } from "../../store/pruning.ts";
import { hasSnapshot, listSnapshots } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";

export interface Verification {
  snapshots: number;
  /** Sentences. None means that the store is sound. */
  problems: string[];
  /** The ids of the snapshots that cannot be read, and that sweeps would still try. */
  damaged: string[];
}

/** Reads every blob that a snapshot or a promotion names. Files that nothing names are no damage: pruning takes them. */
export async function verifyStore(
  { store }: Pick<Context, "store">,
  onProgress?: (done: number, total: number) => void,
): Promise<Verification> {
  const problems = databaseProblems(store).map((line) => `The database is damaged: ${line}. Restore a backup.`);
  if (problems.length > 0) return { snapshots: 0, problems, damaged: [] };

  const sound = new Set<string>();
  async function damageIn(hashes: string[]): Promise<string | undefined> {
    for (const hash of hashes.filter((each) => !sound.has(each))) {
      try {
        await store.blobs.get(hash);
        sound.add(hash);
      } catch (error) {
        if (error instanceof CorruptBlobError) return error.message.split(". Restore")[0];
        throw error;
      }
    }
    return undefined;
  }

  const snapshots = listSnapshots(store);
  const damaged: string[] = [];
  for (const [index, snapshot] of snapshots.entries()) {
    onProgress?.(index + 1, snapshots.length);
    const damage = await damageIn(blobsOf(snapshot));
    // A prune may have taken it since it was listed.
    if (!damage || !hasSnapshot(store, snapshot.id)) continue;
    problems.push(`${shortId(snapshot.id)} ${snapshot.source} ${snapshot.url}: ${damage}.`);
    if (snapshot.quarantined === null) damaged.push(snapshot.id);
  }
  for (const { number, archive, build, patch } of listReleases(store)) {
    const inPatch = await damageIn(patch?.parts ?? []);
    if (inPatch) problems.push(`The patch of release ${number}: ${inPatch}. Restore it from a backup.`);
    const damage = archive && (await damageIn([archive]));
    if (damage)
      problems.push(
        `The promoted build ${shortId(commitOf(build) ?? build.id)}: ${damage}. Restore it, or promote a build again.`,
      );
  }
  return { snapshots: snapshots.length, problems, damaged };
}
