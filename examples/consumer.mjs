// Keeps a SQLite table in step with Sweepgate's releases. Your scraper may go on writing to it meanwhile.
//   node consumer.mjs load          fills the table with today's records
//   node consumer.mjs PORT          takes the webhook, and applies each release's patch
//   node consumer.mjs apply FILE    applies a patch from a file, such as one that `records --against` printed
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { DatabaseSync } from "@photostructure/sqlite"; // or "node:sqlite", from Node 22
import { compareLosslessNumber, LosslessNumber, parse, stringify } from "lossless-json"; // JSON.parse rounds a 64-bit id
import { Webhook } from "standardwebhooks";

const { SWEEPGATE_URL, SWEEPGATE_TOKEN, SWEEPGATE_WEBHOOK_SECRET } = process.env;
const db = new DatabaseSync("records.db", { timeout: 30_000 });
db.exec("CREATE TABLE IF NOT EXISTS records (source, key, record, seen_at, PRIMARY KEY (source, key))");
const select = db.prepare("SELECT record, seen_at FROM records WHERE source = ? AND key = ?");
const write = db.prepare(`INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
  SET record = excluded.record, seen_at = max(seen_at, excluded.seen_at)`);
const remove = db.prepare("DELETE FROM records WHERE source = ? AND key = ?");

const isObject = (value) => value != null && Object.getPrototypeOf(value) === Object.prototype;

function same(a, b, ignore = []) {
  if (a instanceof LosslessNumber && b instanceof LosslessNumber) return compareLosslessNumber(a, b) === 0;
  if (!(isObject(a) && isObject(b)) && !(Array.isArray(a) && Array.isArray(b))) return a === b;
  return Object.keys({ ...a, ...b }).every((name) => ignore.includes(name) || same(a[name], b[name]));
}

/** What the row holds, with each value that is still the old one replaced by the new. Any other is the scraper's, and newer. */
function mended(held, before, record) {
  if (same(held, before)) return record;
  if (![held, before, record].every(isObject)) return held;
  const names = Object.keys({ ...held, ...record });
  return Object.fromEntries(names.map((name) => [name, mended(held[name], before[name], record[name])]));
}

/** False if it changed nothing. A line of `records` has no `op` and no `before`, so only its time can tell if it is news. */
function applyLine({ op = "load", source, key, before, record, seenAt, ignore }) {
  if (op === "skip" || key === null) return false;
  const id = [source, stringify(key)];
  const row = select.get(...id);
  const held = row && parse(row.record);
  if (op === "delete") return !!row && same(held, before, ignore) && remove.run(...id).changes > 0;
  if (row ? op === "load" && row.seen_at > seenAt : op === "update") return false;
  const next = row && op !== "load" ? mended(held, before, record) : record;
  return !same(held, next) && write.run(...id, stringify(next), seenAt).changes > 0;
}

/** All of the lines or none. The database's `user_version` holds the number of the last release. */
async function apply(name, input, number) {
  const counts = { applied: 0, skipped: 0 };
  db.exec("BEGIN IMMEDIATE");
  try {
    for await (const line of createInterface(input)) if (line) counts[applyLine(parse(line)) ? "applied" : "skipped"]++;
    if (number) db.exec(`PRAGMA user_version = ${number}`);
    db.exec("COMMIT");
  } catch (error) {
    db.exec("ROLLBACK");
    throw error;
  }
  console.log(`${name}: applied ${counts.applied}, skipped ${counts.skipped}.`);
}

async function get(path) {
  const response = await fetch(SWEEPGATE_URL + path, { headers: { authorization: `Bearer ${SWEEPGATE_TOKEN}` } });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

const download = async (path) => Readable.fromWeb((await get(path)).body);
const lastRelease = () => db.prepare("PRAGMA user_version").get().user_version;

async function catchUp() {
  const { releases } = await (await get(`/api/releases?after=${lastRelease()}`)).json();
  for (const { number } of releases) {
    await apply(`Release ${number}`, await download(`/api/releases/${number}/patch.jsonl`), number);
  }
}

const [word, file] = process.argv.slice(2);
if (word === "load") {
  const [newest] = (await (await get("/api/releases?limit=1")).json()).releases;
  await apply("Today's records", await download("/api/records"), lastRelease() === 0 && newest?.number);
} else if (word === "apply") {
  await apply(file, createReadStream(file));
} else {
  let turn = Promise.resolve();
  createServer(async (request, response) => {
    try {
      new Webhook(SWEEPGATE_WEBHOOK_SECRET).verify(await text(request), request.headers);
      turn = turn.then(catchUp, catchUp);
      await turn;
      response.writeHead(204).end();
    } catch (error) {
      console.error(error.message);
      response.writeHead(500).end(); // Sweepgate sends it again.
    }
  }).listen(word, "127.0.0.1");
}
