import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { visible } from "../../core/text/words.ts";
import { deliverOwed, readReleases, streamPatch } from "../../jobs/operations/releases.ts";
import { owedLines, releaseEntry } from "../../report/releases.ts";
import { wholeNumber } from "../arguments.ts";
import { print, printPiece, remark } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addReleases(program: Command): void {
  const releases = addSeatOptions(program.command("releases"))
    .description("list the releases and rollbacks, oldest first")
    .option("--after <number>", "only the later ones", (text) => (text === "0" ? 0 : wholeNumber(text)))
    .option("--json", "print JSON Lines")
    .action(({ after, json }: { after?: number; json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const { releases: views } = await seat.perform(readReleases, { after });
        if (views.length === 0 && !after) remark("Nothing is released yet. Promote a passed sweep.");
        for (const view of views) print(json ? JSON.stringify(view) : releaseEntry(view));
      }),
    );

  releases
    .command("patch")
    .description("print what a release changes in a database, a record a line, as JSON Lines")
    .argument("<number>", "the release", wholeNumber)
    .option("--delisted", "also mend the rows of items that are no longer listed, with `op: update`")
    .action((number: number, { delisted }: { delisted?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        for (const note of await seat.perform(streamPatch, { number, delisted }, { onItem: printPiece }))
          seat.remark(visible(note));
      }),
    );

  releases
    .command("deliver")
    .description("move the ref and call the webhook now, for the releases that still owe that")
    .action((_flags, command: Command) =>
      withSeat(command, async (seat) => {
        const [first] = (await seat.perform(deliverOwed, {})).owing;
        if (first) throw new UserError([`Release ${first.number} is not delivered.`, ...owedLines(first)].join("\n"));
        print("Every release is delivered.");
      }),
    );
}
