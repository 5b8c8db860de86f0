import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { plural, visible } from "../../core/text/words.ts";
import type { PromoteRequest } from "../../core/verdict/promotion.ts";
import { handOver } from "../../jobs/release/hand-over.ts";
import { promote } from "../../jobs/release/promote.ts";
import { readSettings } from "../../jobs/service/settings.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { changeSetPath } from "../../store/change-sets.ts";
import { wholeNumber } from "../arguments.ts";
import { withContext } from "../context.ts";
import { printRelease } from "../release-output.ts";

export default function addPromote(program: Command): void {
  program
    .command("promote")
    .description("release a passed sweep's candidate, which makes it the baseline")
    .argument("<sweep>", 'its id, the start of it, or "latest"')
    .option("--override <reason>", "promote any finished sweep; the reason is recorded and announced")
    .option(
      "--replace <number>",
      "the release in service; an override of a sweep from another baseline needs it",
      wholeNumber,
    )
    .option("--json", "print the release as JSON")
    .action((name: string, { json, ...request }: PromoteRequest & { json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        // A fault in them must show before the release, and not after it.
        readSettings(context.environment);
        const sweep = finishedSweep(context, name);
        const made = await handOver(context, await promote(context, sweep, request));
        const path = visible(displayName(changeSetPath(context.store, sweep.id)));
        const changeSet = `Its change set has ${plural(sweep.report.counts.intended, "change")}: ${path}`;
        const next = "Next time: sweepgate sweep --baseline promoted";
        printRelease(made, json, made.release.kind === "release" ? [changeSet, next] : []);
      }),
    );
}
