import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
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
    // A folder that we make ignores itself, so that no one commits a store by accident.
    if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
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
