import { statfsSync } from "node:fs";
import { UserError } from "../core/model/errors.ts";
import { formatSize } from "../core/text/size.ts";
import type { Store } from "./store.ts";

/** The store's disk is nearly full. The daemon alerts on it. */
export class DiskFullError extends UserError {}

/** Stops a writer while there is still room for the database to record sweeps and alerts. */
export function requireRoom({ folder }: Store, minFreeBytes: number): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= minFreeBytes) return;
  throw new DiskFullError(
    `The disk of ${folder} is nearly full: ${formatSize(bavail * bsize)} is free, and minFree is ${formatSize(minFreeBytes)}. ` +
      "No more snapshots are taken. Free some room, or set `keep` and run `sweepgate snapshots prune`.",
  );
}
