// Keeps a SQLite table in step with Sweepgate's releases.
//   node consumer.mjs load    fills the table with today's records
//   node consumer.mjs PORT    takes the webhook, and applies each release's patch
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { DatabaseSync } from "@photostructure/sqlite"; // or "node:sqlite", from Node 22
import { Webhook } from "standardwebhooks";

const { SWEEPGATE_URL, SWEEPGATE_TOKEN, SWEEPGATE_WEBHOOK_SECRET } = process.env;
const db = new DatabaseSync("records.db", { timeout: 30_000 });
db.exec("CREATE TABLE IF NOT EXISTS records (source, key, record, seen_at, PRIMARY KEY (source, key))");
const upsert = db.prepare(`INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
  SET record = excluded.record, seen_at = excluded.seen_at WHERE excluded.seen_at >= seen_at`);
const remove = db.prepare("DELETE FROM records WHERE source = ? AND key = ?");

async function get(path) {
  const response = await fetch(SWEEPGATE_URL + path, { headers: { authorization: `Bearer ${SWEEPGATE_TOKEN}` } });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

/** All of the lines or none. The database's `user_version` holds the number of the last release. */
async function apply(path, number) {
  const { body } = await get(path);
  db.exec("BEGIN IMMEDIATE");
  try {
    for await (const line of createInterface(Readable.fromWeb(body))) {
      const { op = "upsert", source, key, record, seenAt } = JSON.parse(line);
      if (op === "skip" || key === null) console.warn(`Not applied: ${line}`);
      else if (op === "delete") remove.run(source, JSON.stringify(key));
      else upsert.run(source, JSON.stringify(key), JSON.stringify(record), seenAt);
    }
    if (number) db.exec(`PRAGMA user_version = ${number}`);
    db.exec("COMMIT");
  } catch (error) {
    db.exec("ROLLBACK");
    throw error;
  }
}

async function catchUp() {
  const last = db.prepare("PRAGMA user_version").get().user_version;
  const { releases } = await (await get(`/api/releases?after=${last}`)).json();
  for (const { number } of releases) await apply(`/api/releases/${number}/patch.jsonl`, number);
}

if (process.argv[2] === "load") {
  const [newest] = (await (await get("/api/releases?limit=1")).json()).releases;
  const isNew = db.prepare("PRAGMA user_version").get().user_version === 0;
  await apply("/api/records", isNew && newest?.number);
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
  }).listen(process.argv[2], "127.0.0.1");
}
