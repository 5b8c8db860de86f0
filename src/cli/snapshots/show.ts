import { writeFileSync } from "node:fs";
import { messageOf, UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { pageText } from "../../core/text/page-text.ts";
import { clip, shortId, visible } from "../../core/text/words.ts";
import { readSnapshot, snapshotFacts } from "../../jobs/operations/snapshots.ts";
import { print, printJson } from "../output.ts";
import type { Seat } from "../seat.ts";
import type { Flags } from "./flags.ts";

interface ShowFlags extends Flags {
  body?: boolean;
  text?: boolean;
  screenshot?: string;
}

export async function show(seat: Seat, flags: ShowFlags, [id = ""]: string[]): Promise<void> {
  const read = await seat.perform(readSnapshot, { id, part: flags.screenshot === undefined ? "blob" : "screenshot" });
  const body = Buffer.from(read.base64, "base64");
  if (flags.screenshot !== undefined) return saveScreenshot(body, flags.screenshot);

  const { snapshot } = read;
  const { headers, encoding, responses, screenshot } = snapshot;
  const text = pageText(body, headers, read.encoding);
  if (flags.json) printJson({ ...snapshotFacts(snapshot), headers, encoding, screenshot, responses, text });
  else if (!flags.body && !flags.text) printOverview(seat, snapshot, text);
  // A terminal would obey a page's escape codes. A pipe or a file gets it exactly.
  else if (process.stdout.isTTY) print(forTerminal(text));
  else process.stdout.write(flags.body ? body : text);
}

function printOverview(seat: Seat, snapshot: Snapshot, text: string): void {
  const { id, headers, encoding, responses, screenshot, quarantined } = snapshot;
  const facts = [
    ...Object.entries({ ...snapshotFacts(snapshot), encoding }).filter(([, value]) => value !== null),
    ...Object.entries(headers).map(([name, value]) => ["header", `${name}: ${value}`]),
    ...responses.map(({ method, url, status }) => ["recorded", `${status} ${method} ${url}`]),
  ];
  for (const [name, value] of facts) print(visible(`${String(name).padEnd(12)} ${value}`));
  print(`\n${forTerminal(clip(text.trim().replace(/\n\s*\n/g, "\n"), 2000))}\n`);
  seat.print(`All of it: sweepgate snapshots show ${shortId(id)} --text`);
  if (screenshot) seat.print(`As it looked: sweepgate snapshots show ${shortId(id)} --screenshot page.png`);
  if (quarantined !== null) seat.print(`If it is a real listing: sweepgate snapshots release ${shortId(id)}`);
}

function forTerminal(text: string): string {
  return text.replaceAll("\t", "  ").split(/\r?\n/).map(visible).join("\n");
}

function saveScreenshot(png: Buffer, path: string): void {
  try {
    writeFileSync(path, png);
  } catch (error) {
    throw new UserError(`${path} cannot be written: ${messageOf(error)}. Give another path.`);
  }
  print(`Saved ${path}.`);
}
