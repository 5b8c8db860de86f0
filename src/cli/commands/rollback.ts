import type { Command } from "commander";
import { rollBack } from "../../jobs/operations/decisions.ts";
import type { RollbackRequest } from "../../jobs/release/rollback.ts";
import { wholeNumber } from "../arguments.ts";
import { printRelease } from "../release-output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addRollback(program: Command): void {
  addSeatOptions(program.command("rollback"))
    .description(
      "Put an earlier release's build back in service, as a new release with its own patch. A server captures first.\n" +
        "What was approved since is withdrawn, so no later sweep brings it back without a new decision.",
    )
    .requiredOption("--reason <text>", "what is wrong; it is recorded and announced")
    .option("--to <number>", "the release to go back to (default: the one before)", wholeNumber)
    .option("--replace <number>", "do nothing unless this release is still the one in service", wholeNumber)
    .option("--json", "print the release as JSON")
    .action(({ json, reason, to, replace }: RollbackRequest & { json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const made = await seat.perform(rollBack, { reason, to, replace, deliver: true });
        printRelease(seat, made, json, ["Once that is applied, check your table: sweepgate records --against FILE"]);
      }),
    );
}
