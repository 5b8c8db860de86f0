import type { Command } from "commander";
import { sourcesIn } from "../../core/repair/repair.ts";
import { visible } from "../../core/text/words.ts";
import { repairNow } from "../../jobs/operations/sources.ts";
import { repairAlert } from "../../report/repair.ts";
import { interruptSignal } from "../interrupt.ts";
import { printJson, remark } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addRepair(program: Command): void {
  addSeatOptions(program.command("repair"))
    .description(
      "have the config's coding agent mend the parser for sources that have changed; exit 2 unless a repair is ready",
    )
    .argument("<source...>", "source ids")
    .option("--json", "print the result as JSON")
    .action((sources: string[], flags: { json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const onProgress = (tries: number, most: number) => remark(`The agent is at work: try ${tries} of ${most}.`);
        const repair = await seat.perform(repairNow, { sources }, { onProgress, signal: interruptSignal() });
        const { result, tries } = repair;
        if (result.state !== "ready") process.exitCode = 2;
        if (flags.json) return printJson({ sources: sourcesIn(repair), tries, ...result });
        const { title, summary, details = [], commands = [] } = repairAlert(repair, result);
        const lines = [
          title,
          ...summary.split("\n"),
          ...details.flatMap(({ heading, lines }) => ["", `${heading}:`, ...lines.map((line) => `  ${line}`)]),
          "",
          ...commands.map(([purpose, command]) => `${purpose}: ${command}`),
        ];
        seat.print(lines.map(visible).join("\n"));
      }),
    );
}
