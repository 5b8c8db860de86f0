import type { Command } from "commander";
import { handOver } from "../../jobs/release/hand-over.ts";
import { type RollbackRequest, rollback } from "../../jobs/release/rollback.ts";
import { readSettings } from "../../jobs/service/settings.ts";
import { wholeNumber } from "../arguments.ts";
import { withContext } from "../context.ts";
import { printRelease } from "../release-output.ts";

export default function addRollback(program: Command): void {
  program
    .command("rollback")
    .summary("put an earlier release's build back in service")
    .description(
      "Put an earlier release's build back in service, as a new release with the inverse patch.\n" +
        "What was approved since is withdrawn, so no later sweep brings it back without a new decision.",
    )
    .requiredOption("--reason <text>", "what is wrong; it is recorded and announced")
    .option("--to <number>", "the release to go back to (default: the one before)", wholeNumber)
    .option("--replace <number>", "do nothing unless this release is still the one in service", wholeNumber)
    .option("--json", "print the release as JSON")
    .action(({ json, ...request }: RollbackRequest & { json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        // A fault in them must show before the release, and not after it.
        readSettings(context.environment);
        const made = await handOver(context, await rollback(context, request));
        printRelease(made, json, ["For what was scraped in the meantime, load: sweepgate records"]);
      }),
    );
}
