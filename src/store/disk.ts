import { appendFileSync, rmSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/model/errors.ts";
import { formatSize } from "../core/text/size.ts";

export const databaseName = "sweepgate.db";
const reserveName = `${databaseName}.reserve`;
const megabyte = 1024 * 1024;
const largestReserve = 16 * megabyte;
/** SQLITE_FULL, and SQLITE_IOERR_SHMSIZE, which is how a full disk shows on opening. */
const sqliteFull = [13, 4874];

const wayOut = "Free some room, or set `keep` and run `sweepgate snapshots prune`, which works on a full disk.";

/** The store's disk is full, or nearly. The daemon alerts on it. */
export class DiskFullError extends UserError {}

/** Stops a writer while there is still room for the database to record sweeps and alerts. */
export function requireRoom(store: { folder: string }, minFreeBytes: number): void {
  const lack = lackOfRoom(store, minFreeBytes);
  if (lack) throw new DiskFullError(lack);
}

export function lackOfRoom({ folder }: { folder: string }, minFreeBytes: number): string | undefined {
  const free = freeBytes(folder);
  if (free >= minFreeBytes) return undefined;
  return (
    `The disk of ${folder} is nearly full: ${formatSize(free)} is free, and minFree is ${formatSize(minFreeBytes)}. ` +
    `No more snapshots are taken. ${wayOut}`
  );
}

/** A DiskFullError for a write that found no room. Any other error comes back as it is. */
export function explainFullDisk(error: unknown, place?: string): unknown {
  const { code, errcode, path = place } = Object(error);
  if (code !== "ENOSPC" && code !== "EDQUOT" && !sqliteFull.includes(errcode)) return error;
  return new DiskFullError(`The disk${path ? ` of ${path}` : ""} is full. What was stored before is safe. ${wayOut}`);
}

export function isShortOfRoom(folder: string): boolean {
  return freeBytes(folder) < 4 * largestReserve;
}

/** Deleting rows takes room for the database's log, so a file holds some back for a prune. */
export function keepReserve(folder: string): void {
  const sizeOf = (name: string) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  const wanted = Math.min(Math.ceil((2 * sizeOf(databaseName) + 1) / megabyte) * megabyte, largestReserve);
  const missing = wanted - sizeOf(reserveName);
  if (missing <= 0 || freeBytes(folder) < 3 * wanted) return;
  try {
    appendFileSync(join(folder, reserveName), Buffer.alloc(missing), { mode: 0o600 });
  } catch {
    // A store that is only read needs none.
  }
}

export function freeReserve(folder: string): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() && isShortOfRoom(folder)) {
    rmSync(join(folder, reserveName), { force: true });
  }
}

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}
