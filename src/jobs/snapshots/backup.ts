import { chmod, mkdir, readdir } from "node:fs/promises";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { addEmptyLog, copyStore, isOutdated, onDatabaseCopy } from "../../store/backup.ts";
import { DiskFullError } from "../../store/disk.ts";
import { openStore, type Store } from "../../store/store.ts";
import { pathInside, realPath } from "../../system/paths.ts";
import { type Verification, verifyStore } from "./verify.ts";

export interface Backup extends Verification {
  /** An older Sweepgate wrote the store, and can open the copy. */
  isOutdated: boolean;
}

/** Makes `folder` a store of its own, as the one in `from` is now, and reads all of it back. Neither is upgraded. */
export async function backUp(from: string, folder: string): Promise<Backup> {
  await withStore(from, (store) => copyTo(store, folder));
  const backup = await withStore(folder, async (copy) => {
    const verify = (store: Store) => verifyStore({ store });
    return {
      ...(await (isOutdated(copy) ? onDatabaseCopy(copy, verify) : verify(copy))),
      isOutdated: isOutdated(copy),
    };
  });
  addEmptyLog(folder);
  return backup;
}

function withStore<T>(folder: string, work: (store: Store) => Promise<T>): Promise<T> {
  const store = openStore(folder, { asItIs: true });
  return work(store).finally(() => store.db.close());
}

async function copyTo(store: Store, folder: string): Promise<void> {
  if (pathInside(realPath(store.folder), realPath(folder)) !== undefined) {
    throw new UserError(`${folder} lies in the store. Give a folder outside it, best on another disk.`);
  }
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if ((await readdir(folder)).length > 0) throw new Error("it is not empty");
    await chmod(folder, 0o700).catch(() => {});
    await copyStore(store, folder);
  } catch (error) {
    throw new UserError(
      `No backup was made in ${folder}: ${error instanceof DiskFullError ? "its disk is full" : messageOf(error)}. Give a new folder that has room.`,
    );
  }
}
