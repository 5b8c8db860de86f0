import { constants, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { Database } from "./database.ts";
import { markAsBackup } from "./restored.ts";
import { databaseName, type Store, unfinishedName } from "./store.ts";

/** The token is a secret, and the others belong to running processes. */
const leftOut = [`${databaseName}*`, "token", "daemon.*", ".changeset-*", "blobs/*/*.*"];

/** Copies a store that is in use into an empty folder, which no command opens until the copy is whole. */
export async function copyStore(store: Store, folder: string): Promise<void> {
  const note = "This backup is still being written, or was cut short. Do not restore it.\n";
  writeFileSync(join(folder, unfinishedName), note, { flush: true });
  const draft = join(folder, `${databaseName}.part`);
  // Before, for the files that a prune deletes meanwhile. After, for those that a capture adds.
  await copyNewFiles(store.folder, folder);
  const at = Date.now();
  copyDatabase(store, draft);
  const db = new Database(draft);
  try {
    markAsBackup({ db }, at);
  } finally {
    db.close();
  }
  await copyNewFiles(store.folder, folder);
  renameSync(draft, join(folder, databaseName));
  rmSync(join(folder, unfinishedName));
}

/** The database as it is now. It takes no lock that a writer would wait for. */
export function copyDatabase({ db }: Store, path: string): void {
  writeFileSync(path, "", { mode: 0o600 });
  db.run("VACUUM INTO ?", path);
}

async function copyNewFiles(from: string, to: string): Promise<void> {
  for (const name of await glob("**", { cwd: from, dot: true, ignore: leftOut })) {
    if (existsSync(join(to, name))) continue;
    mkdirSync(dirname(join(to, name)), { recursive: true, mode: 0o700 });
    try {
      copyFileSync(join(from, name), join(to, name), constants.COPYFILE_FICLONE);
    } catch (error) {
      if (existsSync(join(from, name))) throw error;
    }
  }
}
