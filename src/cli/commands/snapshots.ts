import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { releaseReserve } from "../../store/disk.ts";
import { findSnapshot, setQuarantine } from "../../store/snapshots.ts";
import { collect } from "../arguments.ts";
import { configFileOf, readConfig, withContext } from "../context.ts";
import { print } from "../output.ts";
import { type Flags, selectionOf } from "../snapshots/flags.ts";
import { list } from "../snapshots/list.ts";
import { show } from "../snapshots/show.ts";
import { prune, verify } from "../snapshots/upkeep.ts";

const defaultReason = "quarantined by hand";

export default function addSnapshots(program: Command): void {
  const snapshots = program
    .command("snapshots")
    .description("list, inspect, quarantine, export, prune and verify snapshots")
    .option("--json", "print JSON (for the list, JSON Lines)")
    .option("--source <id>", "only this source; may be repeated", collect)
    .option("--since <time>", "only what captures have seen since then")
    .option("--latest", "only each source's newest capture")
    .option("--quarantined", "list only quarantined snapshots")
    .action(action(list));
  snapshots
    .command("show")
    .description("show a snapshot's facts and the start of its text")
    .argument("<id>", "a snapshot's id, or its start")
    .option("--body", "print only its exact bytes")
    .option("--text", "print only its decoded text")
    .option("--screenshot <file>", "save its screenshot")
    .action(action(show));
  snapshots
    .command("quarantine")
    .description("keep snapshots out of sweeps")
    .argument("<id...>")
    .option("--reason <text>", "why", defaultReason)
    .action(
      action((context, flags: { reason: string }, ids) => rule(context, ids, flags.reason.trim() || defaultReason)),
    );
  snapshots
    .command("release")
    .description("let quarantined snapshots into sweeps")
    .argument("<id...>")
    .action(action((context, _, ids) => rule(context, ids, null)));
  snapshots
    .command("export")
    .description("write snapshots as WARC; takes --source, --since and --latest")
    .argument("<file>", "such as pages.warc.gz")
    .action(action(exportTo));
  snapshots
    .command("prune")
    .description("delete what `keep` does not hold, with old sweeps, builds and cached outcomes")
    .option("--dry-run", "only say what would be deleted")
    // On a full disk, even opening the store takes room.
    .hook("preAction", async (command) => releaseReserve((await readConfig(configFileOf(command))).store))
    .action(action(prune));
  snapshots
    .command("verify")
    .description("check the database and every snapshot's bytes; exit 2 on damage")
    .action(action(verify));
}

/** The list's flags belong to the parent command, so a subcommand reads them with its own. */
function action<Own>(work: (context: Context, flags: Flags & Own, words: string[]) => unknown) {
  return function (this: Command): Promise<void> {
    return withContext(this, async (context) => {
      await work(context, this.optsWithGlobals() as Flags & Own, this.args);
    });
  };
}

function rule({ store }: Context, ids: string[], reason: string | null): void {
  const snapshots = ids.map((id) => findSnapshot(store, id));
  for (const { id, url } of snapshots) {
    setQuarantine(store, id, reason, true);
    print(visible(`${reason === null ? "Released" : "Quarantined"} ${shortId(id)}  ${url}`));
  }
}

async function exportTo(context: Context, flags: Flags, [file = ""]: string[]): Promise<void> {
  if (flags.quarantined) throw new UserError("An export holds whole captures. Leave out --quarantined.");
  const { exportSnapshots } = await import("../../jobs/snapshots/export.ts");
  const count = await exportSnapshots(context, selectionOf(context, flags), file);
  print(`Exported ${plural(count, "snapshot")} to ${file}.`);
}
