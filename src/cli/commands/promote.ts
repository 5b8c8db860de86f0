import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { plural, visible } from "../../core/words.ts";
import { changeSetPath, promote } from "../../jobs/promote.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { buildName } from "../../report/phrases.ts";
import { withContext } from "../context.ts";
import { print } from "../output.ts";

export default function addPromote(program: Command): void {
  program
    .command("promote")
    .description("make a passed sweep's candidate the baseline, and release its change set")
    .argument("<sweep>", 'its id, the start of it, or "latest"')
    .option("--override <reason>", "promote any finished sweep; the reason is recorded and announced")
    .action((name: string, flags: { override?: string }, command: Command) =>
      withContext(command, async (context) => {
        const sweep = finishedSweep(context, name);
        const { candidate, counts, verdict } = sweep.report;
        const { override } = await promote(context, sweep, flags.override);
        print(
          visible(
            `Promoted ${buildName(candidate)}${override ? ` by override (verdict: ${verdict}): ${override}` : "."}`,
          ),
        );
        print(`Released ${plural(counts.intended, "change")}: ${displayName(changeSetPath(context, sweep.id))}`);
        if (counts.sideEffects > 0) print(`Not in it: ${plural(counts.sideEffects, "side effect")}.`);
        print("Next time: sweepgate sweep --baseline promoted");
      }),
    );
}
