import type { Pile } from "../core/release/patch.ts";
import { Database } from "./database.ts";

/** More values than memory should hold. SQLite keeps and sorts them in files with no name, which no crash leaves behind. */
class ScratchPile<Value> implements Pile<Value> {
  readonly db = new Database("");

  constructor() {
    this.db.exec("PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -8000");
    this.db.exec("CREATE TABLE entries (id TEXT NOT NULL, json TEXT NOT NULL); BEGIN");
  }

  add(id: string, value: Value): void {
    this.db.run("INSERT INTO entries VALUES (?, ?)", id, JSON.stringify(value));
  }

  *sorted(): Generator<[string, Value]> {
    const rows = this.db.iterate<{ id: string; json: string }>("SELECT id, json FROM entries ORDER BY id, rowid");
    for (const { id, json } of rows) yield [id, JSON.parse(json)];
  }
}

export async function withPile<Value, Result>(work: (pile: Pile<Value>) => Promise<Result>): Promise<Result> {
  const pile = new ScratchPile<Value>();
  try {
    return await work(pile);
  } finally {
    pile.db.close();
  }
}
