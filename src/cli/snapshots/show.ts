import { writeFileSync } from "node:fs";
import { sourceOf } from "../../config/config.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { pageText } from "../../core/text/page-text.ts";
import { clip, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { findSnapshot } from "../../store/snapshots.ts";
import { print, printJson } from "../output.ts";
import type { Flags } from "./flags.ts";
import { factsOf } from "./list.ts";

interface ShowFlags extends Flags {
  body?: boolean;
  text?: boolean;
  screenshot?: string;
}

export async function show(context: Context, flags: ShowFlags, [id = ""]: string[]): Promise<void> {
  const { store, config } = context;
  const snapshot = findSnapshot(store, id);
  if (flags.screenshot !== undefined) return saveScreenshot(context, snapshot, flags.screenshot);

  const { headers, encoding, responses, screenshot } = snapshot;
  const body = await store.blobs.get(snapshot.blob);
  const text = pageText(body, headers, encoding ?? sourceOf(config, snapshot.source).encoding);
  if (flags.json) printJson({ ...factsOf(snapshot), headers, encoding, screenshot, responses, text });
  else if (!flags.body && !flags.text) printOverview(snapshot, text);
  // A terminal would obey a page's escape codes. A pipe or a file gets it exactly.
  else if (process.stdout.isTTY) print(forTerminal(text));
  else process.stdout.write(flags.body ? body : text);
}

function printOverview(snapshot: Snapshot, text: string): void {
  const { id, headers, encoding, responses, screenshot, quarantined } = snapshot;
  const facts = [
    ...Object.entries({ ...factsOf(snapshot), encoding }).filter(([, value]) => value !== null),
    ...Object.entries(headers).map(([name, value]) => ["header", `${name}: ${value}`]),
    ...responses.map(({ method, url, status }) => ["recorded", `${status} ${method} ${url}`]),
  ];
  for (const [name, value] of facts) print(visible(`${String(name).padEnd(12)} ${value}`));
  print(`\n${forTerminal(clip(text.trim().replace(/\n\s*\n/g, "\n"), 2000))}\n`);
  print(`All of it: sweepgate snapshots show ${shortId(id)} --text`);
  if (screenshot) print(`As it looked: sweepgate snapshots show ${shortId(id)} --screenshot page.png`);
  if (quarantined !== null) print(`If it is a real listing: sweepgate snapshots release ${shortId(id)}`);
}

function forTerminal(text: string): string {
  return text.replaceAll("\t", "  ").split(/\r?\n/).map(visible).join("\n");
}

async function saveScreenshot({ store }: Context, { id, screenshot }: Snapshot, path: string): Promise<void> {
  if (!screenshot) throw new UserError(`${shortId(id)} has no screenshot. Only a source with \`render\` gets one.`);
  const png = await store.blobs.get(screenshot);
  try {
    writeFileSync(path, png);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}. Give another path.`);
  }
  print(`Saved ${path}.`);
}
