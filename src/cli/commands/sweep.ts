import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { type SweepRequest, whySkipped } from "../../core/model/sweep.ts";
import { visible } from "../../core/text/words.ts";
import type { DaemonClient } from "../../daemon/client.ts";
import type { Context } from "../../jobs/context.ts";
import { readSetting } from "../../jobs/operations/setting.ts";
import type { SweepDetails } from "../../jobs/operations/sweeps.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { reportToGitHub } from "../../jobs/sweep/github.ts";
import { makeOutFolder, removeReportFiles } from "../../jobs/sweep/report-files.ts";
import { sweepNow } from "../../jobs/sweep/sweep.ts";
import { collect, instantFlag } from "../arguments.ts";
import { isAheadOf } from "../checkout.ts";
import { interruptSignal, stopSignal } from "../interrupt.ts";
import { noteLatest } from "../latest.ts";
import { print, printJson, remark } from "../output.ts";
import {
  addSeatOptions,
  hasProject,
  promotedCommitOf,
  remoteOf,
  type Seat,
  withLocalSeat,
  withRemoteSeat,
} from "../seat.ts";
import { markdownOf, printVerdict, readSeatedSweep, withSweepProgress, writeReportFiles } from "../sweep-output.ts";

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
  name?: string;
}

/** Makes a sweep this checkout's `latest`. */
type Note = (id: string) => void;

export default function addSweep(program: Command): void {
  addSeatOptions(program.command("sweep"))
    .description(
      "Compare two builds of the parser over the snapshots. Exit 0 is a pass, 2 a fail and 3 inconclusive.\n" +
        "A build spec is a git revision, dir:PATH, npm:NAME@VERSION or promoted.\n" +
        "With --remote, the daemon sweeps a pushed --candidate. The working tree is swept here, on the daemon's pages.",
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
    .option("--affected", "only snapshots that the change can affect (partial)")
    .option("--watch", "on every save, give a provisional verdict at once, and then sweep the affected snapshots")
    .option("--quarantined <source>", "add this source's quarantined pages", collect)
    .option("--now <time>", "freeze the clock here, not at each snapshot's instant")
    .option("--no-cache", "parse every page again")
    .option("--bisect", "name the first commit behind each group of side effects")
    .option("--snapshots <file>", "sweep the pages of an exported WARC in place of the store's")
    .option("--name <name>", "with --remote: run this entry of the daemon's `sweeps`")
    .action(async (flags: Flags, command: Command) => {
      const url = remoteOf(command);
      refuseClashes(flags, url);
      if (flags.out) {
        await makeOutFolder(flags.out);
        await removeReportFiles(flags.out);
      }
      const isInProject = hasProject(command);
      const daemon = url !== undefined && !needsThisMachine(flags, isInProject) ? url : undefined;
      const note = (id: string | null) => noteLatest(command, id, daemon);
      note(null);
      if (url === undefined) return withLocalSeat(command, (seat, context) => sweepHere(seat, context, flags, note));
      if (daemon) return withRemoteSeat(command, daemon, (seat) => sweepThere(seat, flags, note));
      if (!isInProject) {
        throw new UserError(
          "A daemon sweeps only what is pushed, and there is no sweepgate.yaml here. Run this in a clone, or name a revision with --candidate.",
        );
      }
      await withLocalSeat(command, async (seat, context) => {
        const baseline = await withRemoteSeat(command, url, (remote) => pullFirst(remote, context, flags));
        await sweepHere(seat, context, { ...flags, baseline }, note, true);
      });
    });
}

/** A daemon sees only what is pushed, and its `HEAD` is not a clone's. */
function needsThisMachine(flags: Flags, isInProject: boolean): boolean {
  const { name, baseline = "", candidate, intents, snapshots, watch, bisect } = flags;
  const isLocal = (spec: string) => spec.includes(":") || (isInProject && /^(HEAD\b|@)/.test(spec));
  const hasLocalBuild = candidate === undefined || isLocal(candidate) || isLocal(baseline);
  return name === undefined && Boolean(hasLocalBuild || intents || snapshots || watch || bisect);
}

/** Returns the baseline as this machine knows it. */
async function pullFirst(remote: Seat, context: Context, { baseline, snapshots }: Flags): Promise<string | undefined> {
  const { describePull, pullWithProgress } = await import("../snapshots/pull.ts");
  if (!snapshots) remote.remark(describePull(await pullWithProgress(remote, context, {})));
  return baseline === "promoted" ? promotedCommitOf(remote) : baseline;
}

async function sweepHere(seat: Seat, context: Context, flags: Flags, note: Note, isPulled = false): Promise<void> {
  const request = requestOf(flags, context.config.timezone);
  if (flags.watch) return (await import("../watch.ts")).watch(context, request, { ...flags, seat, note }, stopSignal());
  const signal = interruptSignal();
  const { id } = await withLocalExecutor(context, (executor) =>
    withSweepProgress(async (onProgress) => {
      const report = await sweepNow(context, executor, request, { signal, onProgress });
      note(report.id);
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
  const details = await readSeatedSweep(seat, id);
  // It is the daemon that releases, so a promotion here would only mislead.
  if (isPulled && details.report.verdict === "pass" && !details.report.partial) details.hasNextStep = false;
  await announce(seat, details, flags, context.config.parser.repo);
}

async function sweepThere(seat: Seat, flags: Flags, note: Note): Promise<void> {
  const { sweepRemotely } = await import("../remote-sweep.ts");
  const request = requestOf(flags, (await seat.perform(readSetting, {})).timezone);
  const signal = interruptSignal();
  const { id, state } = await withSweepProgress((onProgress) =>
    sweepRemotely(seat.daemon as DaemonClient, request, { signal, onProgress, onStarted: note }),
  );
  note(id);
  if (state === "skipped") return flags.json ? printJson({ id, state, headline: whySkipped }) : print(whySkipped);
  const details = await readSeatedSweep(seat, id);
  const { commit, subfolder = "" } = details.origin.kind === "git" ? details.origin : {};
  if (commit && flags.candidate && isAheadOf(flags.candidate, commit)) {
    remark(visible(`warning: Your ${flags.candidate} has commits that are not pushed, and so were not swept.`));
  }
  await announce(seat, details, flags, resolve(process.env.GITHUB_WORKSPACE ?? "", subfolder));
}

async function announce(seat: Seat, details: SweepDetails, flags: Flags, repo: string): Promise<void> {
  if (flags.out) await writeReportFiles(seat, details, flags.out);
  // These lines are workflow commands, which `remark` would disarm.
  process.stderr.write(await reportToGitHub(process.env, repo, details.report, () => markdownOf(seat, details)));
  printVerdict(seat, details, flags.json);
  if (!flags.advisory || details.report.verdict === "pass") return;
  remark("This sweep is advisory, so it exits with 0.");
  process.exitCode = 0;
}

function refuseClashes(flags: Flags, url: string | undefined): void {
  const local = (["bisect", "intents", "snapshots", "watch"] as const).find((flag) => flags[flag]);
  if (flags.name && local) throw new UserError(`--${local} works only on this machine. Leave it or --name out.`);
  if (flags.name && !url) throw new UserError("--name asks a daemon for one of its sweeps. Add --remote URL.");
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
