import type { Command } from "commander";
import { UserError } from "../../core/model/errors.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import { ruleOnSnapshots, streamWarc } from "../../jobs/operations/snapshots.ts";
import { saveExport } from "../../jobs/snapshots/export.ts";
import { freeReserve } from "../../store/disk.ts";
import { collect } from "../arguments.ts";
import { configOf } from "../context.ts";
import { print } from "../output.ts";
import { addSeatOptions, remoteOf, type Seat, withSeat } from "../seat.ts";
import { type Flags, selectionOf } from "../snapshots/flags.ts";
import { list } from "../snapshots/list.ts";
import { pull } from "../snapshots/pull.ts";
import { show } from "../snapshots/show.ts";
import { prune, verify } from "../snapshots/upkeep.ts";

const defaultReason = "quarantined by hand";

export default function addSnapshots(program: Command): void {
  const snapshots = addSeatOptions(program.command("snapshots"))
    .description("list, inspect, quarantine, pull, export, prune and verify snapshots")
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
    .action(action((seat, flags: { reason: string }, ids) => rule(seat, ids, flags.reason.trim() || defaultReason)));
  snapshots
    .command("release")
    .description("let quarantined snapshots into sweeps")
    .argument("<id...>")
    .action(action((seat, _, ids) => rule(seat, ids, null)));
  snapshots
    .command("pull")
    .description("copy the daemon's pages that this store lacks; takes --source, --since and --latest")
    .action((_, command: Command) => pull(command));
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
    .hook("preAction", async (command) => {
      if (!remoteOf(command)) freeReserve((await configOf(command)).store);
    })
    .action(action(prune));
  snapshots
    .command("verify")
    .description("check the database and every snapshot's bytes; exit 2 on damage")
    .action(action(verify));
}

/** The list's flags belong to the parent command, so a subcommand reads them with its own. */
function action<Own>(work: (seat: Seat, flags: Flags & Own, words: string[]) => Promise<void>) {
  return function (this: Command): Promise<void> {
    return withSeat(this, (seat) => work(seat, this.optsWithGlobals() as Flags & Own, this.args));
  };
}

async function rule(seat: Seat, ids: string[], reason: string | null): Promise<void> {
  const { pages } = await seat.perform(ruleOnSnapshots, { id: ids, reason });
  for (const { id, url } of pages) {
    print(visible(`${reason === null ? "Released" : "Quarantined"} ${shortId(id)}  ${url}`));
  }
}

async function exportTo(seat: Seat, flags: Flags, [file = ""]: string[]): Promise<void> {
  if (flags.quarantined) throw new UserError("An export holds whole captures. Leave out --quarantined.");
  const filter = await selectionOf(seat, flags);
  const count = await saveExport(file, (isPacked, write) =>
    seat.perform(streamWarc, { filter, isPacked }, { onItem: (piece) => write(Buffer.from(piece, "base64")) }),
  );
  print(`Exported ${plural(count, "snapshot")} to ${file}.`);
}
