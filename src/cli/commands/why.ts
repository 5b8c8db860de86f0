import type { Command } from "commander";
import { askWhy } from "../../jobs/operations/sources.ts";
import { renderWhy } from "../../report/why.ts";
import { interruptSignal } from "../interrupt.ts";
import { printJson, withProgress } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addWhy(program: Command): void {
  addSeatOptions(program.command("why"))
    .description(
      "tell when an item appeared, changed and left, and whether the page, the clock or a release did that; exit 2 if none fits",
    )
    .argument("<text...>", "its key, or words that it holds; a source's id is such a word")
    .option("--json", "print the answer as JSON")
    .action((words: string[], flags: { json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const why = await withProgress("Reading the newest captures", (onProgress) => {
          onProgress(0, 0);
          return seat.perform(askWhy, { text: words.join(" ") }, { signal: interruptSignal() });
        });
        if (flags.json) printJson(why);
        else seat.print(renderWhy(why));
        if (why.total === 0) process.exitCode = 2;
      }),
    );
}
