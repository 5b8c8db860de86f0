import type { Snapshot } from "../../core/model/snapshot.ts";
import { formatInstant } from "../../core/model/time.ts";
import { formatSize } from "../../core/text/size.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { chooseSnapshots } from "../../jobs/snapshots/choose.ts";
import { print, remark } from "../output.ts";
import { type Flags, selectionOf } from "./flags.ts";

export function list(context: Context, flags: Flags): void {
  const chosen = chooseSnapshots(context, selectionOf(context, flags)).snapshots;
  const snapshots = chosen.filter((snapshot) => !flags.quarantined || snapshot.quarantined !== null);
  const width = snapshots.reduce((widest, { source }) => Math.max(widest, source.length), 0);
  for (const snapshot of snapshots) {
    print(flags.json ? JSON.stringify(factsOf(snapshot)) : visible(rowOf(snapshot, width)));
  }
  if (flags.json) return;
  const quarantined = snapshots.filter((snapshot) => snapshot.quarantined !== null).length;
  const sources = new Set(snapshots.map(({ source }) => source)).size;
  if (chosen.length === 0) remark("No snapshots. Take some with `sweepgate capture` or `sweepgate import`.");
  else remark(`${plural(snapshots.length, "snapshot")} of ${plural(sources, "source")}, ${quarantined} quarantined.`);
}

export function factsOf({ id, source, url, status, capturedAt, bytes, quarantined }: Snapshot) {
  return { id, source, url, status, capturedAt: formatInstant(capturedAt), bytes, quarantined };
}

function rowOf({ id, source, url, status, capturedAt, bytes, quarantined }: Snapshot, width: number): string {
  const cells = [
    shortId(id),
    source.padEnd(width),
    formatInstant(capturedAt),
    status,
    formatSize(bytes).padStart(9),
    url,
  ];
  return [...cells, ...(quarantined === null ? [] : [`quarantined: ${quarantined}`])].join("  ");
}
