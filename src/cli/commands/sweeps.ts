import type { Command } from "commander";
import type { SweepView } from "../../core/review/answers.ts";
import { clip, minuteOf, shortId, visible } from "../../core/text/words.ts";
import { readSweeps } from "../../jobs/operations/sweeps.ts";
import { verdictWord } from "../../report/terminal.ts";
import { wholeNumber } from "../arguments.ts";
import { print } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";
import { colors } from "../sweep-output.ts";

export default function addSweeps(program: Command): void {
  addSeatOptions(program.command("sweeps"))
    .description("list past sweeps, newest first")
    .option("--limit <count>", "how many", wholeNumber, 20)
    .option("--json", "print JSON Lines")
    .action((flags: { limit: number; json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const { sweeps: rows } = await seat.perform(readSweeps, { limit: flags.limit });
        if (rows.length === 0) seat.remark("There are no sweeps yet. Run `sweepgate sweep`.");
        for (const row of rows) print(flags.json ? JSON.stringify(row) : toText(row));
      }),
    );
}

function toText(row: SweepView): string {
  const { id, state, verdict, headline, error, createdAt, asked, baseline, candidate, promoted, override } = row;
  const specs = [baseline?.spec ?? asked.baseline, candidate?.spec ?? asked.candidate];
  const builds = specs.map((spec = "?") => (/^[0-9a-f]{40,64}$/.test(spec) ? shortId(spec) : spec)).join(" -> ");
  const mark = promoted ? `  (promoted${override ? ` by override: ${override}` : ""})` : "";
  const when = minuteOf(createdAt);
  const result = `${verdict ? verdictWord(verdict, colors) : state}  ${visible(clip(headline ?? error ?? "", 300))}`;
  return `${colors.cyan(id)}  ${when}  ${visible(builds + mark)}\n  ${result}`;
}
