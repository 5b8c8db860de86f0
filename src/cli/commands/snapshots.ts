import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { sourceOf } from "../../config/config.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { pageText } from "../../core/page-text.ts";
import { formatSize } from "../../core/size.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { formatInstant } from "../../core/time.ts";
import { clip, plural, shortId, visible } from "../../core/words.ts";
import type { Context } from "../../jobs/context.ts";
import { chooseSnapshots, type Selection } from "../../jobs/snapshots.ts";
import { findSnapshot, setQuarantine } from "../../store/snapshots.ts";
import { collect, instantFlag } from "../arguments.ts";
import { withContext } from "../context.ts";
import { print, printJson, progressBar, remark } from "../output.ts";

interface Flags {
  json?: boolean;
  source?: string[];
  since?: string;
  latest?: boolean;
  quarantined?: boolean;
}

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
    .option("--reason <text>", "why", "quarantined by hand")
    .action(
      action((context, flags: { reason: string }, ids) =>
        rule(context, ids, flags.reason.trim() || "quarantined by hand"),
      ),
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

function selectionOf({ config }: Context, { source, since, latest }: Flags): Selection {
  return { sources: source, since: instantFlag("--since", since, config.timezone), latest };
}

function list(context: Context, flags: Flags): void {
  const chosen = chooseSnapshots(context, selectionOf(context, flags)).snapshots;
  const snapshots = chosen.filter((snapshot) => !flags.quarantined || snapshot.quarantined !== null);
  const width = snapshots.reduce((widest, { source }) => Math.max(widest, source.length), 0);
  for (const snapshot of snapshots) {
    print(flags.json ? JSON.stringify(factsOf(snapshot)) : visible(rowOf(snapshot, width)));
  }
  if (flags.json) return;
  const quarantined = snapshots.filter((snapshot) => snapshot.quarantined !== null).length;
  const sources = new Set(snapshots.map(({ source }) => source)).size;
  if (chosen.length === 0) remark("No snapshots. Take some with `sweepgate capture` or `sweepgate import`.");
  else remark(`${plural(snapshots.length, "snapshot")} of ${plural(sources, "source")}, ${quarantined} quarantined.`);
}

function factsOf({ id, source, url, status, capturedAt, bytes, quarantined }: Snapshot) {
  return { id, source, url, status, capturedAt: formatInstant(capturedAt), bytes, quarantined };
}

function rowOf({ id, source, url, status, capturedAt, bytes, quarantined }: Snapshot, width: number): string {
  const cells = [
    shortId(id),
    source.padEnd(width),
    formatInstant(capturedAt),
    status,
    formatSize(bytes).padStart(9),
    url,
  ];
  return [...cells, ...(quarantined === null ? [] : [`quarantined: ${quarantined}`])].join("  ");
}

async function show(
  { store, config }: Context,
  flags: Flags & { body?: boolean; text?: boolean; screenshot?: string },
  [id = ""]: string[],
): Promise<void> {
  const snapshot = findSnapshot(store, id);
  if (flags.screenshot !== undefined) {
    if (!snapshot.screenshot)
      throw new UserError(`${shortId(snapshot.id)} has no screenshot. Only a source with \`render\` gets one.`);
    saveFile(flags.screenshot, await store.blobs.get(snapshot.screenshot));
    return print(`Saved ${flags.screenshot}.`);
  }
  const body = await store.blobs.get(snapshot.blob);
  const { headers, encoding, responses, screenshot } = snapshot;
  const text = pageText(body, headers, encoding ?? sourceOf(config, snapshot.source).encoding);
  if (flags.json) return printJson({ ...factsOf(snapshot), headers, encoding, screenshot, responses, text });
  if (flags.body || flags.text) {
    // A terminal would obey a page's escape codes. A pipe or a file gets it exactly.
    process.stdout.write(process.stdout.isTTY ? `${forTerminal(text)}\n` : flags.body ? body : text);
    return;
  }
  const facts = [
    ...Object.entries({ ...factsOf(snapshot), encoding }).filter(([, value]) => value !== null),
    ...Object.entries(headers).map(([name, value]) => ["header", `${name}: ${value}`]),
    ...responses.map(({ method, url, status }) => ["recorded", `${status} ${method} ${url}`]),
  ];
  for (const [name, value] of facts) print(visible(`${String(name).padEnd(12)} ${value}`));
  print(`\n${forTerminal(clip(text.trim().replace(/\n\s*\n/g, "\n"), 2000))}\n`);
  print(`All of it: sweepgate snapshots show ${shortId(snapshot.id)} --text`);
  if (screenshot) print(`As it looked: sweepgate snapshots show ${shortId(snapshot.id)} --screenshot page.png`);
  if (snapshot.quarantined !== null)
    print(`If it is a real listing: sweepgate snapshots release ${shortId(snapshot.id)}`);
}

function forTerminal(text: string): string {
  return text.replaceAll("\t", "  ").split(/\r?\n/).map(visible).join("\n");
}

function saveFile(path: string, bytes: Uint8Array): void {
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}. Give another path.`);
  }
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
  const { exportSnapshots } = await import("../../jobs/export.ts");
  const count = await exportSnapshots(context, selectionOf(context, flags), file);
  print(`Exported ${plural(count, "snapshot")} to ${file}.`);
}

async function prune(context: Context, flags: Flags & { dryRun?: boolean }): Promise<void> {
  refuseSelection(flags, "prune");
  const { pruneStore } = await import("../../jobs/prune.ts");
  const pruned = await pruneStore(context, { dryRun: flags.dryRun });
  if (flags.json) return printJson(pruned);
  const { snapshots, captures, sweeps, outcomes, builds, bytes } = pruned;
  const counts = [
    plural(snapshots, "snapshot"),
    plural(captures, "capture"),
    plural(sweeps, "sweep"),
    plural(outcomes, "cached outcome"),
  ];
  const verb = flags.dryRun ? "Would delete" : "Deleted";
  print(`${verb} ${counts.join(", ")} and ${plural(builds, "cached build")}. Their pages took ${formatSize(bytes)}.`);
  if (!context.config.keep) print("The config has no `keep`, so every snapshot and sweep stays.");
  if (pruned.postponed)
    print("A sweep is choosing its pages, so every snapshot stays for now. Prune again when it has begun.");
}

async function verify(context: Context, flags: Flags): Promise<void> {
  refuseSelection(flags, "verify");
  const { verifyStore } = await import("../../jobs/verify.ts");
  const bar = progressBar();
  const result = await verifyStore(context, (done, total) => bar.update("Verifying", done, total)).finally(bar.stop);
  if (result.problems.length > 0) process.exitCode = 2;
  if (flags.json) return printJson(result);
  for (const problem of result.problems) print(visible(problem));
  const found = result.problems.length === 0 ? "no damage" : plural(result.problems.length, "problem");
  print(`Verified ${plural(result.snapshots, "snapshot")}: ${found}.`);
  if (result.damaged.length === 0) return;
  print("Restore those files from a backup, or import or capture the same pages again. To sweep without them:");
  print(`sweepgate snapshots quarantine --reason damaged ${result.damaged.map(shortId).join(" ")}`);
}

/** Pruning the whole store when one source was named would be a bad surprise. */
function refuseSelection({ source, since, latest, quarantined }: Flags, command: string): void {
  if (!(source || since || latest || quarantined)) return;
  throw new UserError(
    `\`snapshots ${command}\` works on the whole store. Leave out --source, --since, --latest and --quarantined.`,
  );
}
