import type { Approval } from "../core/intents/approval.ts";
import type { Intent } from "../core/intents/intent.ts";
import type { Instant } from "../core/model/time.ts";
import type { Promotion } from "../core/verdict/promotion.ts";
import type { Store } from "./store.ts";

type PromotionRow = Omit<Promotion, "build" | "spentIntents"> & { build: string; spentIntents: string };

export interface Acceptance {
  sweep: string;
  /** The ids of the groups and findings, with spaces between them. */
  group: string;
  /** Set when it is in no file, and so only the store can offer it to later sweeps. */
  pair: string | null;
  approval: Approval | null;
  /** What release 0.1.0 wrote in place of an approval. These hold for the pair of builds alone. */
  intents: Intent[];
  at: Instant;
  /** Null for what release 0.1.0 recorded. */
  by: string | null;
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

export function saveAcceptance({ db }: Store, acceptance: Omit<Acceptance, "intents">): void {
  const { sweep, group, pair, approval, at, by } = acceptance;
  const sql = `INSERT INTO acceptances (sweep, group_id, pair, intents, approval, at, decided_by)
    VALUES (?, ?, ?, '[]', ?, ?, ?)`;
  db.run(sql, sweep, group, pair, JSON.stringify(approval), at, by);
}

/** Oldest first. */
export function listAcceptances({ db }: Store): Acceptance[] {
  type Row = Omit<Acceptance, "intents" | "approval"> & { intents: string; approval: string | null };
  return db
    .all<Row>(
      `SELECT sweep, group_id AS "group", pair, intents, approval, at, decided_by AS "by" FROM acceptances ORDER BY id`,
    )
    .map((row) => ({ ...row, intents: JSON.parse(row.intents), approval: JSON.parse(row.approval ?? "null") }));
}

/** The ids under which an acceptance stands in a report. */
export function idsOf({ approval, intents }: Acceptance): string[] {
  return approval ? [approval.id] : intents.map(({ id }) => id);
}
