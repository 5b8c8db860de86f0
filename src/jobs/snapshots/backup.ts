import { chmod, mkdir, readdir } from "node:fs/promises";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { copyStore } from "../../store/backup.ts";
import { DiskFullError } from "../../store/disk.ts";
import { openStore } from "../../store/store.ts";
import { pathInside, realPath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { type Verification, verifyStore } from "./verify.ts";

/** Makes `folder` a store of its own, as this one is now, and reads all of it back. */
export async function backUp(context: Context, folder: string): Promise<Verification> {
  if (pathInside(realPath(context.store.folder), realPath(folder)) !== undefined) {
    throw new UserError(`${folder} lies in the store. Give a folder outside it, best on another disk.`);
  }
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if ((await readdir(folder)).length > 0) throw new Error("it is not empty");
    await chmod(folder, 0o700).catch(() => {});
    await copyStore(context.store, folder);
  } catch (error) {
    throw new UserError(
      `No backup was made in ${folder}: ${error instanceof DiskFullError ? "its disk is full" : messageOf(error)}. Give a new folder that has room.`,
    );
  }
  const store = openStore(folder);
  return verifyStore({ ...context, store }).finally(() => store.db.close());
}
