import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { Database } from "./database.ts";
import { markAsBackup } from "./restored.ts";
import { migrations } from "./schema/migrations.ts";
import { databaseName, type Store, unfinishedName } from "./store.ts";
import { copyDatabaseFile } from "./upgrade.ts";

/** The token is a secret, and the others belong to running processes. */
const leftOut = [`${databaseName}*`, `${databaseName}*/**`, "token", "daemon.*", ".changeset-*", "blobs/*/*.*"];

/** Copies a store that is in use into an empty folder, which no command opens until the copy is whole. */
export async function copyStore(store: Store, folder: string): Promise<void> {
  const note = "This backup is still being written, or was cut short. Do not restore it.\n";
  writeFileSync(join(folder, unfinishedName), note, { flush: true });
  const draft = join(folder, `${databaseName}.part`);
  // Before, for the files that a prune deletes meanwhile. After, for those that a capture adds.
  await copyNewFiles(store.folder, folder);
  const at = Date.now();
  copyDatabaseFile(join(store.folder, databaseName), draft);
  const db = new Database(draft);
  try {
    if (!isOutdated(store)) markAsBackup({ db }, at);
  } finally {
    db.close();
  }
  await copyNewFiles(store.folder, folder);
  renameSync(draft, join(folder, databaseName));
  rmSync(join(folder, unfinishedName));
}

/** Copied over a store, these replace its log, which SQLite would otherwise apply to the restored database. */
export function addEmptyLog(folder: string): void {
  for (const ending of ["-wal", "-shm"]) writeFileSync(join(folder, databaseName + ending), "", { mode: 0o600 });
}

/** It was opened as it is, and an older Sweepgate wrote it. */
export function isOutdated({ db }: Store): boolean {
  return db.format() < migrations.length;
}

/** Works on a copy of the database, in today's format, with the store's own files. */
export async function onDatabaseCopy<T>(store: Store, work: (store: Store) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "sweepgate-copy-"));
  try {
    copyDatabaseFile(join(store.folder, databaseName), join(folder, databaseName));
    const db = new Database(join(folder, databaseName));
    db.exec("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    db.migrate(migrations);
    return await work({ ...store, folder, db }).finally(() => db.close());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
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
