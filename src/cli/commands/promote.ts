import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { buildName } from "../../core/text/phrases.ts";
import { plural, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { changeSetPath, promote } from "../../jobs/release/promote.ts";
import { deliverAlerts } from "../../jobs/service/deliver.ts";
import { readSettings, type Settings } from "../../jobs/service/settings.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { outboxState } from "../../store/outbox.ts";
import { withContext } from "../context.ts";
import { print, remark } from "../output.ts";

export default function addPromote(program: Command): void {
  program
    .command("promote")
    .description("make a passed sweep's candidate the baseline, and release its change set")
    .argument("<sweep>", 'its id, the start of it, or "latest"')
    .option("--override <reason>", "promote any finished sweep; the reason is recorded and announced")
    .action((name: string, flags: { override?: string }, command: Command) =>
      withContext(command, async (context) => {
        const settings = readSettings(context.environment);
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
        if (override) await announce(context, settings);
      }),
    );
}

/** The announcement is in the outbox. What we cannot send from here, a daemon on this store will. */
async function announce({ config, store, environment }: Context, settings: Settings): Promise<void> {
  if (settings.webhook) await deliverAlerts({ store, settings, environment }, config.server.publicUrl);
  const { undelivered, error } = outboxState(store);
  const why = error ?? (settings.webhook ? "other alerts are ahead of it" : "SLACK_WEBHOOK_URL is not set here");
  if (undelivered === 0) remark("The override was announced in Slack.");
  else remark(`The announcement waits in the outbox (${why}). The daemon sends it.`);
}
