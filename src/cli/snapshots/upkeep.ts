import { formatSize } from "../../core/text/size.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import { pruneNow, verifyNow } from "../../jobs/operations/snapshots.ts";
import { print, printJson, withProgress } from "../output.ts";
import type { Seat } from "../seat.ts";
import { type Flags, refuseSelection } from "./flags.ts";

export async function prune(seat: Seat, flags: Flags & { dryRun?: boolean }): Promise<void> {
  refuseSelection(flags, "prune");
  const { pruned, hasKeep } = await seat.perform(pruneNow, { dryRun: flags.dryRun });
  if (flags.json) return printJson(pruned);
  const { snapshots, captures, sweeps, outcomes, builds, bytes } = pruned;
  const counts = [
    plural(snapshots, "snapshot"),
    plural(captures, "capture"),
    plural(sweeps, "sweep"),
    plural(outcomes, "cached outcome"),
  ];
  const verb = flags.dryRun ? "Would delete" : "Deleted";
  print(`${verb} ${counts.join(", ")} and ${plural(builds, "cached build")}. Their pages took ${formatSize(bytes)}.`);
  if (!hasKeep) print("The config has no `keep`, so every snapshot and sweep stays.");
  if (pruned.postponed)
    print("A sweep is choosing its pages, so some snapshots stay for now. Prune again when it has begun.");
}

export async function verify(seat: Seat, flags: Flags): Promise<void> {
  refuseSelection(flags, "verify");
  const result = await withProgress("Verifying", (onProgress) => seat.perform(verifyNow, {}, { onProgress }));
  if (result.problems.length > 0) process.exitCode = 2;
  if (flags.json) return printJson(result);
  for (const problem of result.problems) print(visible(problem));
  const found = result.problems.length === 0 ? "no damage" : plural(result.problems.length, "problem");
  print(`Verified ${plural(result.snapshots, "snapshot")}: ${found}.`);
  if (result.damaged.length === 0) return;
  print("Restore those files from a backup, or import or capture the same pages again. To sweep without them:");
  seat.print(`sweepgate snapshots quarantine --reason damaged ${result.damaged.map(shortId).join(" ")}`);
}
