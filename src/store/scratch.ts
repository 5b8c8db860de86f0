import type { Table } from "../core/release/patch.ts";
import { Database } from "./database.ts";

/** A Map for more values than memory should hold. SQLite keeps it in a file with no name, which no crash leaves behind. */
class ScratchTable<Value> implements Table<Value> {
  readonly db = new Database("");

  constructor() {
    this.db.exec("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000");
    this.db.exec("CREATE TABLE entries (id TEXT NOT NULL UNIQUE, json TEXT NOT NULL); BEGIN");
  }

  get(id: string): Value | undefined {
    const row = this.db.get<{ json: string }>("SELECT json FROM entries WHERE id = ?", id);
    return row && JSON.parse(row.json);
  }

  set(id: string, value: Value): void {
    const sql = "INSERT INTO entries VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json";
    this.db.run(sql, id, JSON.stringify(value));
  }

  *values(): Generator<Value> {
    const rows = this.db.iterate<{ json: string }>("SELECT json FROM entries ORDER BY rowid");
    for (const { json } of rows) yield JSON.parse(json);
  }
}

export async function withScratchTable<Value, Result>(work: (table: Table<Value>) => Promise<Result>): Promise<Result> {
  const table = new ScratchTable<Value>();
  try {
    return await work(table);
  } finally {
    table.db.close();
  }
}
