import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import { visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { finishedSweep, hasNextStep } from "../../jobs/sweep/finished.ts";
import { reportToGitHub } from "../../jobs/sweep/github.ts";
import { makeOutFolder, removeReportFiles, writeReportFiles } from "../../jobs/sweep/report-files.ts";
import { sweepNow } from "../../jobs/sweep/sweep.ts";
import { collect, instantFlag } from "../arguments.ts";
import { withContext } from "../context.ts";
import { interruptSignal } from "../interrupt.ts";
import { remark } from "../output.ts";
import { printVerdict, withSweepProgress } from "../sweep-output.ts";

interface Flags {
  baseline?: string;
  candidate?: string;
  intents?: string;
  out?: string;
  json?: boolean;
  advisory?: boolean;
  source?: string[];
  since?: string;
  latest?: boolean;
  affected?: boolean;
  watch?: boolean;
  quarantined?: string[];
  now?: string;
  cache: boolean;
  bisect?: boolean;
  snapshots?: string;
  remote?: string;
  name?: string;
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
    .option("--advisory", "report in full, and exit with 0 whatever the verdict")
    .option("--source <id>", "only this source; a glob or a list (partial)", collect)
    .option("--since <time>", "only snapshots seen since then (partial)")
    .option("--latest", "only each source's newest capture (partial)")
    .option("--affected", "only snapshots that reach a changed function (partial)")
    .option("--watch", "sweep the affected snapshots on every save")
    .option("--quarantined <source>", "add this source's quarantined pages", collect)
    .option("--now <time>", "freeze the clock here, not at each snapshot's instant")
    .option("--no-cache", "parse every page again")
    .option("--bisect", "name the first commit behind each group of side effects")
    .option("--snapshots <file>", "sweep the pages of an exported WARC in place of the store's")
    .option("--remote <url>", "have the daemon at this URL sweep; its token is $SWEEPGATE_TOKEN")
    .option("--name <name>", "with --remote: run this entry of the daemon's `sweeps`")
    .action(async (flags: Flags, command: Command) => {
      refuseClashes(flags);
      if (flags.out) {
        await makeOutFolder(flags.out);
        await removeReportFiles(flags.out);
      }
      if (flags.remote) await sweepThere(flags.remote, flags);
      else await withContext(command, (context) => sweepHere(context, flags));
    });
}

async function sweepHere(context: Context, flags: Flags): Promise<void> {
  const request = requestOf(flags, context.config.timezone);
  const signal = interruptSignal();
  if (flags.watch) return (await import("../watch.ts")).watch(context, request, flags, signal);
  const report = await withLocalExecutor(context, (executor) =>
    withSweepProgress(async (onProgress) => {
      const report = await sweepNow(context, executor, request, { signal, onProgress });
      if (!flags.bisect) return report;
      const { bisect } = await import("../../jobs/sweep/bisect.ts");
      // The verdict stands whatever becomes of the search.
      return bisect(context, executor, finishedSweep(context, report.id), signal).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        remark(visible(`Not bisected. ${error.message}`));
        return report;
      });
    }),
  );
  if (flags.out) await writeReportFiles(context, report, flags.out);
  await announce(report, flags, context.config.parser.repo, hasNextStep(context, report));
}

/** It needs no config here: the daemon has its own. */
async function sweepThere(url: string, flags: Flags): Promise<void> {
  const { sweepRemotely } = await import("../remote.ts");
  const request = requestOf(flags, Intl.DateTimeFormat().resolvedOptions().timeZone);
  const options = { out: flags.out, signal: interruptSignal() };
  const swept = await withSweepProgress((onProgress) => sweepRemotely(url, request, { ...options, onProgress }));
  await announce(swept.report, flags, process.cwd(), !swept.isPromoted);
}

async function announce(report: Report, flags: Flags, repo: string, hasNextStep: boolean): Promise<void> {
  // These lines are workflow commands, which `remark` would disarm.
  process.stderr.write(await reportToGitHub(process.env, repo, report));
  printVerdict(report, flags.json, hasNextStep);
  if (!flags.advisory || report.verdict === "pass") return;
  remark("This sweep is advisory, so it exits with 0.");
  process.exitCode = 0;
}

function refuseClashes(flags: Flags): void {
  const local = (["bisect", "snapshots", "watch"] as const).find((flag) => flags[flag]);
  if (flags.remote && local) throw new UserError(`--${local} works only on this machine. Leave it or --remote out.`);
  if (flags.name && !flags.remote) throw new UserError("--name asks a daemon for one of its sweeps. Add --remote URL.");
  if (flags.watch && flags.bisect) throw new UserError("--bisect cannot be used with --watch. Leave one out.");
}

function requestOf(flags: Flags, timezone: string): SweepRequest {
  return {
    trigger: "cli",
    baseline: flags.baseline,
    candidate: flags.candidate,
    intents: flags.intents && resolve(flags.intents),
    name: flags.name,
    snapshots: flags.snapshots && resolve(flags.snapshots),
    sources: flags.source,
    since: instantFlag("--since", flags.since, timezone),
    latest: flags.latest,
    affected: flags.affected,
    quarantined: flags.quarantined,
    now: instantFlag("--now", flags.now, timezone),
    noCache: !flags.cache,
  };
}
