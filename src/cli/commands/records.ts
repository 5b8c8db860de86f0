import type { Command } from "commander";
import { type Listing, recordLines } from "../../core/release/listing.ts";
import { describePatch } from "../../core/release/release.ts";
import { listSome, plural, shellWord, visible } from "../../core/text/words.ts";
import { streamRecords, streamRecordsOfBuild } from "../../jobs/operations/releases.ts";
import type { ReadListing } from "../../jobs/release/against.ts";
import { interruptSignal } from "../interrupt.ts";
import { printPiece, remark } from "../output.ts";
import { addSeatOptions, type Seat, withSeat } from "../seat.ts";

interface Flags {
  build?: string;
  against?: string;
}

export default function addRecords(program: Command): void {
  addSeatOptions(program.command("records"))
    .description(
      "Print the promoted build's records for each source's newest good capture, as JSON Lines.\n" +
        "A source that cannot be read whole is left out and named, and the exit code is then 2.",
    )
    .argument("[source...]", "ids or globs (default: all)")
    .option("--build <spec>", "another build than the promoted one")
    .option(
      "--against <file>",
      "print the patch that makes your table equal to them, and exit with 2 if there is one; JSON Lines or CSV, - for stdin",
    )
    .action((names: string[], { build, against }: Flags, command: Command) =>
      withSeat(command, async (seat) => {
        const sources = names.length > 0 ? names : undefined;
        let unread: Listing["unread"] = [];
        const read: ReadListing = (take) => {
          const onItem: typeof take = (item) => {
            if (!("records" in item)) unread = item.unread;
            return take(item);
          };
          // Ctrl-C must end a comparison at once, also while that waits for stdin.
          const following = { onItem, signal: against === undefined ? interruptSignal() : undefined };
          return build === undefined
            ? seat.perform(streamRecords, { source: sources }, following)
            : seat.perform(streamRecordsOfBuild, { sources, build }, following);
        };
        if (against !== undefined) await printAgainst(seat, against, read);
        else await read(async (item) => ("records" in item ? printPiece(recordLines(item)) : undefined));
        for (const { source, why } of unread) remark(visible(`${source} is left out: ${why}`));
        if (unread.length > 0) process.exitCode = 2;
      }),
    );
}

async function printAgainst(seat: Seat, file: string, read: ReadListing): Promise<void> {
  const { patchAgainst } = await import("../../jobs/release/against.ts");
  const found = await patchAgainst(file, read, printPiece).finally(() => file === "-" && process.stdin.destroy());
  const hasPatch = found.upserts + found.deletes + found.skips > 0;
  const { drifted, outdated } = found.withheld;
  const onWithheld = [...drifted].map(
    (source) =>
      `${source} differs, but has drifted, so its records may be older than your rows. It gets no lines. See \`sweepgate drift ${shellWord(source)}\`.`,
  );
  if (outdated.size > 0)
    onWithheld.push(
      `The rows of ${listSome([...outdated])} differ from a capture that is over an hour old, and may be newer than it. They get no lines. Run \`sweepgate capture\`, and then this again.`,
    );
  const same = onWithheld.length === 0 ? "Nothing differs." : "There is no patch.";
  const result = `Compared ${plural(found.rows, "row")}. ${hasPatch ? `The patch has ${describePatch(found)}.` : same}`;
  seat.remark([result, ...onWithheld, ...found.notes].map(visible).join("\n"));
  if (hasPatch || onWithheld.length > 0) process.exitCode = 2;
}
