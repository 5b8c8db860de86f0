import type { Command } from "commander";
import { visible } from "../../core/text/words.ts";
import { streamRecords, streamRecordsOfBuild } from "../../jobs/operations/releases.ts";
import { interruptSignal } from "../interrupt.ts";
import { printPiece, remark } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addRecords(program: Command): void {
  addSeatOptions(program.command("records"))
    .description(
      "Print the promoted build's records for each source's newest good capture, as JSON Lines.\n" +
        "A source that cannot be read whole is left out and named, and the exit code is then 2.",
    )
    .argument("[source...]", "ids or globs (default: all)")
    .option("--build <spec>", "another build than the promoted one")
    .action((names: string[], { build }: { build?: string }, command: Command) =>
      withSeat(command, async (seat) => {
        const sources = names.length > 0 ? names : undefined;
        const following = { onItem: printPiece, signal: interruptSignal() };
        const unread = await (build === undefined
          ? seat.perform(streamRecords, { sources }, following)
          : seat.perform(streamRecordsOfBuild, { sources, build }, following));
        for (const { source, why } of unread) remark(visible(`${source} is left out: ${why}`));
        if (unread.length > 0) process.exitCode = 2;
      }),
    );
}
