import type { Command } from "commander";
import { parseEdit } from "../../core/model/edit.ts";
import { isComparable } from "../../core/model/trial.ts";
import type { Context } from "../../jobs/context.ts";
import { readSetting } from "../../jobs/operations/setting.ts";
import { collect, instantFlag } from "../arguments.ts";
import { interruptSignal } from "../interrupt.ts";
import { printJson } from "../output.ts";
import { addSeatOptions, promotedCommitOf, remoteOf, type Seat, withLocalSeat, withRemoteSeat } from "../seat.ts";
import { colors } from "../sweep-output.ts";

interface Flags {
  build?: string;
  source?: string;
  fetch?: boolean;
  now?: string;
  snapshot?: string;
  edit?: string[];
  json?: boolean;
}

const widthOfAPipe = 120;

export default function addTry(program: Command): void {
  addSeatOptions(program.command("try"))
    .description(
      "Run one build on one page and print its records. A source gives its newest snapshot, else a fixture, else it " +
        "is fetched and not stored. Exit 2 if a sweep could not compare the page.\n" +
        "With --remote, the source's pages are pulled from the daemon first.",
    )
    .argument("<page>", "a source's id, a file or a URL")
    .option("--build <spec>", "the build (default: the working tree)")
    .option("--source <id>", "the source that the file or URL belongs to")
    .option("--fetch", "fetch the source now, even if it has a snapshot")
    .option("--now <time>", "freeze the clock here, not at the page's instant")
    .option("--snapshot <id>", "this snapshot or fixture of the source, not its newest")
    .option("--edit <edit>", "edit the page as a sweep's what-if did: copy this from its report", collect)
    .option("--json", "print the whole outcome as JSON")
    .action((target: string, flags: Flags, command: Command) =>
      withLocalSeat(command, async (seat, context) => {
        const url = remoteOf(command);
        if (url && !flags.fetch) await withRemoteSeat(command, url, (remote) => pullSource(remote, context, target));
        const build =
          url && flags.build === "promoted" ? await withRemoteSeat(command, url, promotedCommitOf) : flags.build;
        const { tryPage } = await import("../../jobs/setup/try.ts");
        const { renderTrial } = await import("../../report/trial.ts");
        const now = instantFlag("--now", flags.now, context.config.timezone);
        const trial = await tryPage(context, {
          ...flags,
          build,
          target,
          now,
          edits: flags.edit?.map(parseEdit),
          signal: interruptSignal(),
        });
        if (flags.json) printJson(trial);
        else seat.print(renderTrial(trial, colors, process.stdout.columns || widthOfAPipe));
        if (!isComparable(trial)) process.exitCode = 2;
      }),
    );
}

/** `target` may as well be a file, a URL or a source that only this clone has. */
async function pullSource(remote: Seat, context: Context, target: string): Promise<void> {
  if (!(await remote.perform(readSetting, {})).capturedSources.includes(target)) return;
  const { pullWithProgress } = await import("../snapshots/pull.ts");
  await pullWithProgress(remote, context, { sources: [target] });
}
