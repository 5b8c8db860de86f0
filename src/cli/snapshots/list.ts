import { formatSize } from "../../core/text/size.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import { readSnapshots, type snapshotFacts } from "../../jobs/operations/snapshots.ts";
import { print, remark } from "../output.ts";
import type { Seat } from "../seat.ts";
import { type Flags, selectionOf } from "./flags.ts";

export async function list(seat: Seat, flags: Flags): Promise<void> {
  const chosen = await seat.perform(readSnapshots, await selectionOf(seat, flags));
  const snapshots = chosen.filter((snapshot) => !flags.quarantined || snapshot.quarantined !== null);
  const width = snapshots.reduce((widest, { source }) => Math.max(widest, source.length), 0);
  for (const snapshot of snapshots) print(flags.json ? JSON.stringify(snapshot) : visible(rowOf(snapshot, width)));
  if (flags.json) return;
  const quarantined = snapshots.filter((snapshot) => snapshot.quarantined !== null).length;
  const sources = new Set(snapshots.map(({ source }) => source)).size;
  if (chosen.length === 0)
    seat.remark(
      "No stored snapshots. Take some with `sweepgate capture` or `sweepgate import`. A source's `files` are not listed.",
    );
  else remark(`${plural(snapshots.length, "snapshot")} of ${plural(sources, "source")}, ${quarantined} quarantined.`);
}

function rowOf(facts: ReturnType<typeof snapshotFacts>, width: number): string {
  const { id, source, url, status, capturedAt, bytes, quarantined } = facts;
  const cells = [shortId(id), source.padEnd(width), capturedAt, status, formatSize(bytes).padStart(9), url];
  return [...cells, ...(quarantined === null ? [] : [`quarantined: ${quarantined}`])].join("  ");
}
