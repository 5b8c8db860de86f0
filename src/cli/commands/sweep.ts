import { resolve } from "node:path";
import type { Command } from "commander";
import type { SweepRequest } from "../../core/sweep.ts";
import type { Context } from "../../jobs/context.ts";
import { withLocalExecutor } from "../../jobs/executor.ts";
import { makeOutFolder, writeReportFiles } from "../../jobs/report-files.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { sweepNow } from "../../jobs/sweep/sweep.ts";
import { collect, instantFlag } from "../arguments.ts";
import { withContext } from "../context.ts";
import { interruptSignal } from "../interrupt.ts";
import { printVerdict, withSweepProgress } from "../sweep-output.ts";

interface Flags {
  baseline?: string;
  candidate?: string;
  intents?: string;
  out?: string;
  json?: boolean;
  source?: string[];
  since?: string;
  latest?: boolean;
  affected?: boolean;
  watch?: boolean;
  quarantined?: string[];
  now?: string;
  cache: boolean;
  bisect?: boolean;
}

export default function addSweep(program: Command): void {
  program
    .command("sweep")
    .summary("compare two builds of the parser over the snapshots")
    .description(
      "Compare two builds of the parser over the snapshots. Exit 0 is a pass, 2 a fail and 3 inconclusive.\n" +
        "A build spec is a git revision, dir:PATH, npm:NAME@VERSION or promoted.",
    )
    .option("--baseline <spec>", "the old build (default: the merge base with the default branch)")
    .option("--candidate <spec>", "the new build (default: the working tree)")
    .option("--intents <file>", "use these intents in place of the candidate's")
    .option("--out <dir>", "write report.json, the changes, REPORT.md and junit.xml here")
    .option("--json", "print the report as JSON")
    .option("--source <id>", "only this source; a glob or a list (partial)", collect)
    .option("--since <time>", "only snapshots seen since then (partial)")
    .option("--latest", "only each source's newest capture (partial)")
    .option("--affected", "only snapshots that reach a changed function (partial)")
    .option("--watch", "sweep the affected snapshots on every save")
    .option("--quarantined <source>", "add this source's quarantined pages", collect)
    .option("--now <time>", "freeze the clock here, not at each snapshot's instant")
    .option("--no-cache", "parse every page again")
    .option("--bisect", "name the first commit behind each group of side effects")
    .action((flags: Flags, command: Command) => withContext(command, (context) => sweep(context, flags)));
}

async function sweep(context: Context, flags: Flags): Promise<void> {
  const request = requestOf(flags, context.config.timezone);
  if (flags.out) await makeOutFolder(flags.out);
  const signal = interruptSignal();
  if (flags.watch) return (await import("../watch.ts")).watch(context, request, flags, signal);
  const report = await withLocalExecutor(context, (executor) =>
    withSweepProgress(async (onProgress) => {
      const report = await sweepNow(context, executor, request, { signal, onProgress });
      if (!flags.bisect) return report;
      const { bisect } = await import("../../jobs/bisect.ts");
      return bisect(context, executor, finishedSweep(context, report.id));
    }),
  );
  if (flags.out) await writeReportFiles(context, report, flags.out);
  printVerdict(report, flags.json);
}

function requestOf(flags: Flags, timezone: string): SweepRequest {
  return {
    trigger: "cli",
    baseline: flags.baseline,
    candidate: flags.candidate,
    intents: flags.intents && resolve(flags.intents),
    sources: flags.source,
    since: instantFlag("--since", flags.since, timezone),
    latest: flags.latest,
    affected: flags.affected,
    quarantined: flags.quarantined,
    now: instantFlag("--now", flags.now, timezone),
    noCache: !flags.cache,
  };
}
