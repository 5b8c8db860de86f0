import { readFileSync } from "node:fs";
import { isDeeperThan, type Json } from "../../core/model/json.ts";
import { filesThatCount, jsonAmong, mayCount, type Output, outputsIn } from "../../core/programs/outputs.ts";
import { parsePlain } from "../../core/release/plain.ts";
import { limits, type RunProgram } from "../protocol.ts";
import { inDataset, linesOf, OutputFiles } from "./output-files.ts";
import type { Scratch } from "./scratch.ts";

/** What a program left in its folder and on stdout. It throws for what is past our limits. */
export async function readOutputs(
  { program, replay }: RunProgram,
  scratch: Scratch,
  { stdout, startedAt }: { stdout: string; startedAt: number },
): Promise<Output[]> {
  const outputs = mayCount("stdout", program.records)
    ? printed(scratch.withoutPaths(stdout), program.records.length > 0)
    : [];
  const files = new OutputFiles(scratch, stdout.length);
  for (const { name, path } of filesThatCount(scratch.written(), program.records)) {
    const bytes = readFileSync(path);
    if (bytes.toString("latin1", 0, 15) === "SQLite format 3") {
      files.count(name, bytes.length);
      outputs.push(...(await tablesOf(name, path, startedAt, replay?.now)));
    } else outputs.push(...(await files.read(name, bytes)));
  }
  outputs.sort((a, b) => placeInDataset(a).localeCompare(placeInDataset(b)));
  const deep = outputs.find(({ records }) => isDeeperThan(limits.depth, records));
  if (deep) throw new Error(`${deep.name} is nested deeper than the limit of ${limits.depth} levels`);
  return outputs;
}

/** A crawler numbers its items as their requests happen to end, so that order means nothing. */
function placeInDataset({ name, records: [item] }: Output): string {
  return inDataset.test(`${name}/0.json`) ? JSON.stringify([Object(item).url ?? Object(item).id, item]) : "";
}

/** Other prints are a console, unless `records` names stdout and it holds no JSON. */
function printed(text: string, isNamed: boolean): Output[] {
  const values = jsonAmong(text, parsePlain);
  if (values.length === 0) return isNamed ? [linesOf("stdout", text)] : [];
  return values.length === 1 ? outputsIn("stdout", values[0] as Json) : [{ name: "stdout", records: values.flat() }];
}

/** SQLite reads the real clock for CURRENT_TIMESTAMP, where no hook can pin it. So a time from this very run becomes the pinned one. */
async function tablesOf(name: string, path: string, startedAt: number, now?: number): Promise<Output[]> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  const pinned = (text: string) => {
    const [, day, between, time] = /^(\d{4}-\d\d-\d\d)([ T])(\d\d:\d\d:\d\d)/.exec(text) ?? [];
    const at = Date.parse(`${day}T${time}Z`);
    const isOfRun = now !== undefined && at > startedAt - 1000 && at <= Date.now() && Math.abs(at - now) >= 1000;
    return isOfRun
      ? new Date(now)
          .toISOString()
          .slice(0, 19)
          .replace("T", between ?? "")
      : text;
  };
  const cellOf = (value: unknown): Json => {
    if (typeof value === "bigint") return parsePlain(String(value));
    if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
    return typeof value === "string" ? pinned(value) : (value as Json);
  };
  const db = new DatabaseSync(path);
  try {
    const tables = db
      .prepare("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
      .all();
    return tables.map(({ name: table }) => {
      const rows = db.prepare(`SELECT * FROM "${String(table).replaceAll('"', '""')}"`);
      rows.setReadBigInts(true);
      const records = rows
        .all()
        .map((row) => Object.fromEntries(Object.entries(row).map(([column, value]) => [column, cellOf(value)])));
      return { name: `${name}#${table}`, records };
    });
  } finally {
    db.close();
  }
}
