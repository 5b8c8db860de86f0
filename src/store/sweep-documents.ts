import { deflateRawSync } from "node:zlib";
import { sha256 } from "../core/model/hash.ts";
import { inflateAtMost, largestDocumentBytes } from "../system/heap.ts";
import type { Store } from "./store.ts";

type Document = "plan" | "evidence" | "report";

/** A shorter value takes less room than naming a part does. */
const shortestPart = 200;

/** Saves a sweep's plan, evidence or report. Each long value at its top is stored once for all the sweeps that have it. */
export function saveDocument({ db }: Store, sweep: string, document: Document, value: object | null): void {
  db.transaction(() => {
    if (!db.get("SELECT 1 FROM sweeps WHERE id = ?", sweep)) return;
    db.run("DELETE FROM sweep_parts WHERE sweep = ? AND document = ?", sweep, document);
    const own: Record<string, unknown> = { ...value };
    for (const [name, inner] of Object.entries(own)) {
      const json = JSON.stringify(inner) ?? "";
      if (json.length < shortestPart) continue;
      const hash = sha256(json);
      const { id } =
        db.get<{ id: number }>("SELECT id FROM parts WHERE hash = ?", hash) ??
        db.run("INSERT INTO parts (hash, json) VALUES (?, ?)", hash, deflateRawSync(json, { level: 1 }));
      db.run("INSERT INTO sweep_parts VALUES (?, ?, ?, ?)", sweep, document, name, id);
      own[name] = null;
    }
    db.run(`UPDATE sweeps SET ${document} = ? WHERE id = ?`, JSON.stringify(value && own), sweep);
  });
}

/** One statement reads the row and its parts, so that they are of one verdict. */
export function readDocument<T>({ db }: Store, sweep: string, document: Document): T | null {
  const rows = db.all<{ own: string | null; name: string | null; json: Uint8Array }>(
    `SELECT ${document} AS own, name, json FROM sweeps
     LEFT JOIN sweep_parts ON sweep = sweeps.id AND document = ? LEFT JOIN parts ON parts.id = part
     WHERE sweeps.id = ?`,
    document,
    sweep,
  );
  const value = JSON.parse(rows[0]?.own ?? "null");
  for (const { name, json } of rows) if (name !== null) value[name] = JSON.parse(textOfPart(json));
  return value;
}

export function textOfPart(json: Uint8Array): string {
  return inflateAtMost(json, largestDocumentBytes, "A sweep's report");
}
