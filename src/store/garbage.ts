import { rmSync, statSync } from "node:fs";
import { basename } from "node:path";
import { globSync } from "tinyglobby";
import type { Instant } from "../core/model/time.ts";
import { yieldIfBusy } from "../system/yield.ts";
import { lastCaptureId } from "./snapshots.ts";
import type { Store } from "./store.ts";
import { textOfPart } from "./sweep-documents.ts";
import { runSteps, type Steps } from "./turns.ts";

/** Large tables that hold no blob alive. `planned_pages` does, but only for some sweeps. */
const passedOver = [
  "outcomes",
  "runs",
  "changes",
  "change_parts",
  "judged_parts",
  "sightings",
  "listed_pages",
  "planned_pages",
  "snapshots",
];
const anyHash = /[0-9a-f]{64}/g;

export function listBlobFiles({ blobs }: Store): string[] {
  return globSync("??/*", { cwd: blobs.folder, absolute: true });
}

export interface GarbageOptions {
  /** The sweeps whose pages must stay. */
  heldSweeps: () => string[];
  /** Older drafts were left by a writer that died. */
  draftsBefore: Instant;
  dryRun: boolean;
}

/**
 * Deletes the files that nothing needs, and returns the bytes that they took. They are found without the write lock,
 * and deleted under it. A writer claims a blob before it looks for its file, and keeps the claim until a capture names
 * it. So under the lock, the claims and the captures since the search are all that can have come to need one.
 */
export async function collectGarbage(store: Store, options: GarbageOptions): Promise<number> {
  const { blobs } = store;
  const files = listBlobFiles(store);
  let lastCapture = 0;
  const noteLastCapture = () => {
    lastCapture = lastCaptureId(store);
  };
  noteLastCapture();
  const needed = namedHashes(store, options.heldSweeps());
  for (const hash of [...needed]) {
    needed.add(blobs.baseOf(hash) ?? hash);
    await yieldIfBusy();
  }
  const unneeded = files.filter((path) => isGarbage(path, needed, options.draftsBefore));
  // A delta goes before its base, so that no file that is there is ever unreadable.
  const deltas = new Set(unneeded.filter((path) => blobs.baseOf(basename(path))));
  const garbage = [...deltas, ...unneeded.filter((path) => !deltas.has(path))];

  function noteNewNeeds(): void {
    const since = `SELECT blob, screenshot, responses FROM snapshots
      WHERE id IN (SELECT snapshot FROM sightings WHERE capture > ?)`;
    for (const hash of [...hashesIn(store, "SELECT * FROM blob_claims"), ...hashesIn(store, since, lastCapture)]) {
      needed.add(hash).add(blobs.baseOf(hash) ?? hash);
    }
    noteLastCapture();
  }
  let bytes = 0;
  function* removeFiles(): Steps {
    for (const path of garbage) {
      if (needed.has(basename(path))) continue;
      bytes += statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (!options.dryRun) rmSync(path, { force: true });
      yield;
    }
  }
  await runSteps(store, removeFiles(), noteNewNeeds);
  return bytes;
}

function isGarbage(path: string, needed: Set<string>, draftsBefore: Instant): boolean {
  const name = basename(path);
  if (/^[0-9a-f]{64}$/.test(name)) return !needed.has(name);
  const isDraft = /^[0-9a-f]{64}\./.test(name);
  return isDraft && (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? draftsBefore) < draftsBefore;
}

/** A hash anywhere in a row keeps its blob, so that a table added later is safe without a change here. */
function namedHashes(store: Store, heldSweeps: string[]): Set<string> {
  const hashes = new Set<string>();
  const collect = (sql: string, ...parameters: string[]) => {
    for (const hash of hashesIn(store, sql, ...parameters)) hashes.add(hash);
  };
  const tables = store.db.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
  for (const { name } of tables) if (!passedOver.includes(name)) collect(`SELECT * FROM "${name}"`);
  collect("SELECT blob, screenshot, responses FROM snapshots");
  collect(
    `SELECT planned FROM planned_pages WHERE id IN (SELECT page FROM listed_pages WHERE list IN (
       SELECT page_list FROM sweeps WHERE id IN (SELECT value FROM json_each(?))
     ))`,
    JSON.stringify(heldSweeps),
  );
  return hashes;
}

function* hashesIn({ db }: Store, sql: string, ...parameters: (string | number)[]): Generator<string> {
  for (const row of db.iterate<Record<string, unknown>>(sql, ...parameters)) {
    const texts = Object.values(row).filter((value) => typeof value === "string");
    if (row.json instanceof Uint8Array) texts.push(textOfPart(row.json));
    // A match would keep its whole row in memory.
    for (const [hash] of texts.join(" ").matchAll(anyHash)) yield Buffer.from(hash).toString();
  }
}
