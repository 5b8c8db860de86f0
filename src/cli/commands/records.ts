import type { Command } from "commander";
import { visible } from "../../core/text/words.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { currentRecords } from "../../jobs/release/records.ts";
import { withContext } from "../context.ts";
import { interruptSignal } from "../interrupt.ts";
import { printPieces, remark } from "../output.ts";

export default function addRecords(program: Command): void {
  program
    .command("records")
    .summary("print the promoted build's records for the newest good captures")
    .description(
      "Print the promoted build's records for each source's newest good capture, as JSON Lines.\n" +
        "A source that cannot be read whole is left out and named, and the exit code is then 2.",
    )
    .argument("[source...]", "ids or globs (default: all)")
    .option("--build <spec>", "another build than the promoted one")
    .action((names: string[], { build }: { build?: string }, command: Command) =>
      withContext(command, async (context) => {
        const request = { sources: names.length > 0 ? names : undefined, build };
        const { text, unread } = await withLocalExecutor(context, (executor) =>
          currentRecords(context, executor, request, interruptSignal()),
        );
        await printPieces(text);
        for (const { source, why } of unread) remark(visible(`${source} is left out: ${why}`));
        if (unread.length > 0) process.exitCode = 2;
      }),
    );
}
