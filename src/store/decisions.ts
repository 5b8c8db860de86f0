import type { Intent } from "../core/intents/intent.ts";
import type { Instant } from "../core/model/time.ts";
import type { Promotion } from "../core/verdict/promotion.ts";
import type { Store } from "./store.ts";

type PromotionRow = Omit<Promotion, "build" | "spentIntents"> & { build: string; spentIntents: string };

export interface Acceptance {
  sweep: string;
  group: string;
  /** Set when the intents are in no file, and hold for every sweep of this pair of builds. */
  pair: string | null;
  intents: Intent[];
  at: Instant;
}

export function savePromotion({ db }: Store, { build, archive, sweep, override, spentIntents, at }: Promotion): void {
  const sql = "INSERT INTO promotions (build, archive, sweep, override, spent_intents, at) VALUES (?, ?, ?, ?, ?, ?)";
  db.run(sql, JSON.stringify(build), archive, sweep, override, JSON.stringify(spentIntents), at);
}

/** Newest first. */
export function listPromotions({ db }: Store, limit = -1): Promotion[] {
  const sql = `SELECT build, archive, sweep, override, spent_intents AS spentIntents, at FROM promotions
    ORDER BY id DESC LIMIT ?`;
  return db
    .all<PromotionRow>(sql, limit)
    .map((row) => ({ ...row, build: JSON.parse(row.build), spentIntents: JSON.parse(row.spentIntents) }));
}

export function currentPromotion(store: Store): Promotion | undefined {
  return listPromotions(store, 1)[0];
}

export function saveAcceptance({ db }: Store, { sweep, group, pair, intents, at }: Acceptance): void {
  const sql = "INSERT INTO acceptances (sweep, group_id, pair, intents, at) VALUES (?, ?, ?, ?, ?)";
  db.run(sql, sweep, group, pair, JSON.stringify(intents), at);
}

/** Those made on a sweep, and those kept for its pair of builds. Oldest first. */
export function listAcceptances({ db }: Store, sweep: string, pair: string): Acceptance[] {
  const sql = `SELECT sweep, group_id AS "group", pair, intents, at FROM acceptances WHERE sweep = ? OR pair = ? ORDER BY id`;
  return db
    .all<Omit<Acceptance, "intents"> & { intents: string }>(sql, sweep, pair)
    .map((row) => ({ ...row, intents: JSON.parse(row.intents) }));
}
