import { constants, existsSync, renameSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { databaseName, type Store } from "./store.ts";

/** The token is a secret, and the others belong to running processes. */
const leftOut = [`${databaseName}*`, "token", "daemon.*", ".changeset-*", "blobs/*/*.*"];

/** Copies a store that is in use into an empty folder. The database comes last, so a copy that has one is whole. */
export async function copyStore(store: Store, folder: string): Promise<void> {
  const draft = join(folder, `${databaseName}.part`);
  // Before, for the files that a prune deletes meanwhile. After, for those that a capture adds.
  await copyNewFiles(store.folder, folder);
  store.db.run("VACUUM INTO ?", draft);
  await copyNewFiles(store.folder, folder);
  renameSync(draft, join(folder, databaseName));
}

async function copyNewFiles(from: string, to: string): Promise<void> {
  for (const name of await glob("**", { cwd: from, dot: true, ignore: leftOut })) {
    if (existsSync(join(to, name))) continue;
    await mkdir(dirname(join(to, name)), { recursive: true });
    await copyFile(join(from, name), join(to, name), constants.COPYFILE_FICLONE).catch((error) => {
      if (existsSync(join(from, name))) throw error;
    });
  }
}
