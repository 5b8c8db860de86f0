import { everyFamily } from "../compare/groups/grouping.ts";
import type { Limits } from "../intents/approval-account.ts";
import type { LifeEvent } from "./lives.ts";

/** What only a whole pass over the pages can find out, and the next one needs. */
export interface Rulings {
  /** Groups to split. */
  opposed: string[];
  events: Record<string, LifeEvent>;
  limits: Record<string, Limits>;
}

export const noRulings: Rulings = { opposed: [everyFamily], events: {}, limits: {} };
