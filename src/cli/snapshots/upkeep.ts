import { formatSize } from "../../core/text/size.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { print, printJson, progressBar } from "../output.ts";
import { type Flags, refuseSelection } from "./flags.ts";

export async function prune(context: Context, flags: Flags & { dryRun?: boolean }): Promise<void> {
  refuseSelection(flags, "prune");
  const { pruneStore } = await import("../../jobs/snapshots/prune.ts");
  const pruned = await pruneStore(context, { dryRun: flags.dryRun });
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
  if (!context.config.keep) print("The config has no `keep`, so every snapshot and sweep stays.");
  if (pruned.postponed)
    print("A sweep is choosing its pages, so some snapshots stay for now. Prune again when it has begun.");
}

export async function verify(context: Context, flags: Flags): Promise<void> {
  refuseSelection(flags, "verify");
  const { verifyStore } = await import("../../jobs/snapshots/verify.ts");
  const bar = progressBar();
  const result = await verifyStore(context, (done, total) => bar.update("Verifying", done, total)).finally(bar.stop);
  if (result.problems.length > 0) process.exitCode = 2;
  if (flags.json) return printJson(result);
  for (const problem of result.problems) print(visible(problem));
  const found = result.problems.length === 0 ? "no damage" : plural(result.problems.length, "problem");
  print(`Verified ${plural(result.snapshots, "snapshot")}: ${found}.`);
  if (result.damaged.length === 0) return;
  print("Restore those files from a backup, or import or capture the same pages again. To sweep without them:");
  print(`sweepgate snapshots quarantine --reason damaged ${result.damaged.map(shortId).join(" ")}`);
}
