import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../core/model/errors.ts";
import { globMatches } from "../core/text/pattern.ts";
import { Blobs } from "./blobs.ts";
import { Database } from "./database.ts";
import { databaseName, explainFullDisk, keepReserve } from "./disk.ts";
import { migrations } from "./schema/migrations.ts";
import { prepareUpgrade } from "./upgrade.ts";

/** A deployment's truth. The other files of this folder hold the queries, as functions of a store. */
export interface Store {
  folder: string;
  db: Database;
  blobs: Blobs;
  /** Set if opening it upgraded it: the folder that holds it as it was. */
  beforeUpgrade?: string;
}

export { databaseName };

/** The first file of a backup, and the last to go. */
export const unfinishedName = "UNFINISHED-BACKUP";

const ownFolders = ["blobs", "changesets", "reports"];
const ownNames = [".gitignore", `${databaseName}*`, ...ownFolders, ".changeset-*", "token", "daemon.*"];

/** With `asItIs`, a store of another format is not upgraded, and is good only for copying. */
export function openStore(folder: string, { asItIs = false } = {}): Store {
  try {
    requireWhole(folder);
    const path = join(folder, databaseName);
    if (!existsSync(path)) prepareFolder(folder);
    const db = new Database(path);
    const store: Store = { folder, db, blobs: new Blobs(join(folder, "blobs"), db) };
    if (asItIs && db.format() > 0) return store;
    if (db.format() < migrations.length) {
      makePrivate(folder);
      // This waits for the write lock, so it is not done at every start.
      db.exec("PRAGMA auto_vacuum = INCREMENTAL");
    }
    db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216");
    db.migrate(migrations, (format) => {
      store.beforeUpgrade = prepareUpgrade(folder, format);
    });
    keepReserve(folder);
    return store;
  } catch (error) {
    const explained = explainFullDisk(error, folder);
    if (explained instanceof UserError) throw explained;
    throw new UserError(
      `The store at ${folder} cannot be opened: ${messageOf(error)}. Check \`store\` in the config, or restore a backup.`,
    );
  }
}

/** Opened as a new store, half a backup would verify as sound, and a prune would delete its pages. */
function requireWhole(folder: string): void {
  if ([unfinishedName, `${databaseName}.part`].some((name) => existsSync(join(folder, name)))) {
    throw new UserError(
      `${folder} is a backup that did not finish. Nothing was changed. Restore another, or back up again.`,
    );
  }
  // Looked for first: a process that is making the store now writes its database before any page.
  const blobs = join(folder, "blobs");
  const hasPages = existsSync(blobs) && readdirSync(blobs).some((name) => /^[0-9a-f]{2}$/.test(name));
  if (!hasPages || statSync(join(folder, databaseName), { throwIfNoEntry: false })?.size) return;
  throw new UserError(
    `${folder} holds pages, but their database, ${databaseName}, is missing or empty. Nothing was changed. ` +
      "Restore a backup or, to start anew, move the folder away.",
  );
}

/** A store ignores itself, so that no one commits its pages or its token. What the folder held before stays in sight. */
function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const held = readdirSync(folder);
  if (held.includes(".gitignore")) return;
  writeFileSync(join(folder, ".gitignore"), held.length === 0 ? "*\n" : ownNames.map((name) => `/${name}\n`).join(""));
}

/** Pages may come from behind a login. In a folder that also holds other things, only the store's own are closed. */
function makePrivate(folder: string): void {
  const isOwn = (name: string) => ownNames.some((glob) => globMatches(glob, name));
  const isShared = readdirSync(folder).some((name) => !isOwn(name) && name !== ".gitkeep");
  if (!isShared && closeToOthers(folder)) return void closeToOthers(join(folder, databaseName));
  for (const name of ownFolders) mkdirSync(join(folder, name), { recursive: true });
  for (const name of readdirSync(folder).filter((each) => isOwn(each) && each !== ".gitignore")) {
    closeToOthers(join(folder, name));
  }
}

/** False where it is not ours to change, as a mounted folder often is not. */
function closeToOthers(path: string): boolean {
  try {
    chmodSync(path, statSync(path).mode & 0o700);
    return true;
  } catch {
    return false;
  }
}
