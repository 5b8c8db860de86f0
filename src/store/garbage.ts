import { rmSync, statSync } from "node:fs";
import { basename } from "node:path";
import { globSync } from "tinyglobby";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/** Large tables that hold no blob alive. `sweep_pages` does, but only for some sweeps. */
const passedOver = ["outcomes", "runs", "changes", "sightings", "sweep_pages"];
const anyHash = /[0-9a-f]{64}/g;

export function listBlobFiles({ blobs }: Store): string[] {
  return globSync("??/*", { cwd: blobs.folder, absolute: true });
}

/**
 * The files that nothing needs. Call it, and delete them, under the write lock: a writer claims a blob before it
 * looks for its file, so it either is seen here or finds the file gone.
 */
export function garbageAmong(store: Store, files: string[], heldSweeps: string[], draftsBefore: Instant): string[] {
  const needed = namedHashes(store, heldSweeps);
  for (const hash of [...needed]) needed.add(store.blobs.baseOf(hash) ?? hash);
  return files.filter((path) => {
    const name = basename(path);
    if (/^[0-9a-f]{64}$/.test(name)) return !needed.has(name);
    const isDraft = /^[0-9a-f]{64}\./.test(name);
    return isDraft && (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? draftsBefore) < draftsBefore;
  });
}

/** Returns the bytes that the files took. */
export function removeFiles(files: string[], dryRun: boolean): number {
  let bytes = 0;
  for (const path of files) {
    bytes += statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (!dryRun) rmSync(path, { force: true });
  }
  return bytes;
}

/** A hash anywhere in a row keeps its blob, so that a table added later is safe without a change here. */
function namedHashes({ db }: Store, heldSweeps: string[]): Set<string> {
  const hashes = new Set<string>();
  function collect(sql: string, ...parameters: string[]): void {
    for (const row of db.connection.prepare(sql).iterate(...parameters)) {
      const texts = Object.values(row).filter((value) => typeof value === "string");
      for (const [hash] of texts.join(" ").matchAll(anyHash)) hashes.add(hash);
    }
  }
  const tables = db.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
  for (const { name } of tables) {
    if (name === "snapshots") collect("SELECT blob, screenshot, responses FROM snapshots");
    else if (!passedOver.includes(name)) collect(`SELECT * FROM "${name}"`);
  }
  for (const sweep of heldSweeps) collect("SELECT planned FROM sweep_pages WHERE sweep = ?", sweep);
  return hashes;
}
