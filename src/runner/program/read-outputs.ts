import { readFileSync, statSync } from "node:fs";
import { extname, posix } from "node:path";
import { sha256 } from "../../core/model/hash.ts";
import { isDeeperThan, type Json } from "../../core/model/json.ts";
import { jsonAmong, mayCount, type Output, outputsIn } from "../../core/programs/outputs.ts";
import { parsePlain } from "../../core/release/plain.ts";
import { pageText } from "../../core/text/page-text.ts";
import { limits, type RunProgram } from "../protocol.ts";
import type { Scratch } from "./scratch.ts";

const inDataset = /(^|\/)datasets\/[^/]+\/\d+\.json$/;

/** What a program left in its folder and on stdout. It throws for what is past our limits. */
export async function readOutputs(
  { program, replay }: RunProgram,
  scratch: Scratch,
  { stdout, startedAt }: { stdout: string; startedAt: number },
): Promise<Output[]> {
  const outputs = mayCount("stdout", program.records)
    ? printed(scratch.withoutPaths(stdout), program.records.length > 0)
    : [];
  // A database may have put all that is new into its log.
  const written = new Map(
    [...scratch.written()].map((pair) => pair.map((text) => text.replace(/-wal$/, "")) as typeof pair),
  );
  let size = stdout.length;
  for (const [name, path] of [...written].filter(([one]) => mayCount(one, program.records))) {
    size += statSync(path).size;
    if (size > limits.megabytes * 2 ** 20)
      throw new Error(
        `the outputs, with ${name}, are over the limit of ${limits.megabytes} MB. Name fewer under \`records\``,
      );
    const bytes = readFileSync(path);
    if (bytes.toString("latin1", 0, 15) === "SQLite format 3")
      outputs.push(...(await tablesOf(name, path, startedAt, replay?.now)));
    else outputs.push(...(await ofFile(name, bytes, scratch)));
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

async function ofFile(name: string, bytes: Buffer, scratch: Scratch): Promise<Output[]> {
  const text = scratch.withoutPaths(pageText(bytes, { "content-type": "text/plain" }));
  if (text.includes("\0")) return [{ name, records: [{ sha256: sha256(bytes) }] }];
  const ending = extname(name).toLowerCase();
  try {
    if (inDataset.test(name)) return [{ name: posix.dirname(name), records: [parsePlain(text)] }];
    if (ending === ".csv" || ending === ".tsv") return [await tableOf(name, text)];
    const isJsonLines = /^\.(jsonl|ndjson|jl)$/.test(ending);
    if (isJsonLines || /^\{.*\}\r?\n\{/.test(text)) {
      const records = (text.match(/\S.*/g) ?? []).map((line) => parsePlain(line));
      return [{ name, records, layout: isJsonLines ? undefined : "JSON Lines" }];
    }
    return /^\s*[[{]/.test(text) ? outputsIn(name, parsePlain(text)) : [linesOf(name, text)];
  } catch {
    return [linesOf(name, text)];
  }
}

function linesOf(name: string, text: string): Output {
  return { name, records: (text.match(/.*\S/g) ?? []).map((line) => ({ line })) };
}

async function tableOf(name: string, text: string): Promise<Output> {
  const { parse } = await import("csv-parse/sync");
  const delimiter = /^[^\n]*?([,;\t])/.exec(text)?.[1];
  const records = parse(text, {
    delimiter,
    columns: true,
    group_columns_by_name: true,
    skip_empty_lines: true,
  }) as Json[];
  return { name, records, layout: delimiter === "," ? undefined : delimiter && `separated by ${delimiter}` };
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
