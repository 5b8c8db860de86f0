import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../core/model/errors.ts";
import { Blobs } from "./blobs.ts";
import { Database } from "./database.ts";
import { migrations } from "./schema/migrations.ts";

/** A deployment's truth. The other files of this folder hold the queries, as functions of a store. */
export interface Store {
  folder: string;
  db: Database;
  blobs: Blobs;
}

export const databaseName = "sweepgate.db";

export function openStore(folder: string): Store {
  try {
    if (!existsSync(join(folder, databaseName))) prepareFolder(folder);
    const db = new Database(join(folder, databaseName));
    db.connection.exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    db.migrate(migrations);
    return { folder, db, blobs: new Blobs(join(folder, "blobs"), db) };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `The store at ${folder} cannot be opened: ${messageOf(error)}. Check \`store\` in the config, or restore a backup.`,
    );
  }
}

/** A store ignores itself, so that no one commits its pages or its token. What the folder held before stays in sight. */
function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const held = readdirSync(folder);
  if (held.includes(".gitignore")) return;
  const ours = [
    ".gitignore",
    `${databaseName}*`,
    "blobs",
    "changesets",
    ".changeset-*",
    "reports",
    "token",
    "daemon.*",
  ];
  writeFileSync(join(folder, ".gitignore"), held.length === 0 ? "*\n" : ours.map((name) => `/${name}\n`).join(""));
}
