import type { ItemInBoth } from "../compare/same-items.ts";
import type { Drift } from "../drift/drift.ts";
import type { Json } from "../model/json.ts";
import type { Instant } from "../model/time.ts";
import { formatCount, plural } from "../text/words.ts";

export interface RepairSettings {
  /** A shell line that runs the user's coding agent. */
  command: string;
  /** For one try. */
  timeoutMs: number;
  /** The variables that it gets, besides the basic ones. */
  env: string[];
}

export const mostTries = 3;

/** One go at mending some sources that broke together. */
export interface Repair {
  id: number;
  at: Instant;
  /** What broke, as it was when the repair began. */
  drifts: Drift[];
  /** How often the agent was started. */
  tries: number;
  /** Null while it is under way. */
  result: RepairResult | null;
}

/** How a try stands. */
export interface TryResult {
  /** The items that were listed before the site changed and are read after it, and those of them that read the same. */
  items: { inBoth: number; same: number };
  /** The records that are on the new pages alone, which nothing proves. They quote pages. */
  added?: string[];
  /** The states that items had earlier, and that none has on the new pages. */
  unseen?: string[];
  /** All that keeps it from being ready. It may quote pages. */
  findings: string[];
}

/** One source's part of the proof, for a person to check. */
export interface ComparedItems extends Readonly<TryResult["items"]> {
  source: string;
  /** The first of them, those that read otherwise before the rest. */
  shown: ItemInBoth[];
  /** The first of the records that are on the new pages alone. */
  added: { total: number; records: Json[] };
}

export interface RepairOnBranch extends TryResult {
  /** `unproven` is the agent's last try, which has findings. It is kept, since the shop may really have changed those items. */
  state: "ready" | "unproven";
  branch: string;
  commit: string;
  sweep: string;
  notes: string[];
  compared: ComparedItems[];
}

export type RepairResult = RepairOnBranch | { state: "failed"; why: string; output?: string };

export function sourcesIn({ drifts }: Pick<Repair, "drifts">): string[] {
  return [...new Set(drifts.map(({ source }) => source))];
}

/** Why no parser could end this drift, or no repair of it could be proved. Undefined where one may. */
export function whyNoRepair({ failure, kind, lastGood, latest }: Drift): string | undefined {
  if (failure === "down" || failure === "blocked")
    return `the site is ${failure === "down" ? "down" : "blocking the capture"}, and no parser can mend that`;
  if (kind === "captureFailed" || !latest.page || latest.page.status >= 300)
    return "its newest capture has no page to read";
  if (kind === "threw" && latest.records === null) return "the released build cannot run";
  return lastGood ? undefined : "it has no good capture to prove a repair by";
}

/** A source stays broken in one way until it has another good capture, whatever else goes wrong meanwhile. */
export function isSameBreakage(one: Drift, other: Drift): boolean {
  return (
    one.source === other.source &&
    (one.lastGood?.id === other.lastGood?.id ||
      (one.latest.id > (other.lastGood?.id ?? 0) && other.latest.id > (one.lastGood?.id ?? 0)))
  );
}

const hourMs = 3_600_000;

/** "4 sources changed. A repair is ready: ..." */
export function repairTitle(repair: Pick<Repair, "at" | "drifts">, result: RepairResult): string {
  const sources = sourcesIn(repair);
  return `${sources.length === 1 ? sources[0] : plural(sources.length, "source")} changed. ${describeResult(repair, result)}`;
}

/** "A repair is ready: 61 of 61 items read as they did yesterday." */
export function describeResult({ at, drifts }: Pick<Repair, "at" | "drifts">, result: RepairResult): string {
  if (result.state === "failed") return `No repair was made: ${result.why}.`;
  const wasYesterday = drifts.every(({ lastGood }) => Math.abs(at - (lastGood?.at ?? 0) - 24 * hourMs) <= 8 * hourMs);
  const { same, inBoth } = result.items;
  const count = `${formatCount(same)} of ${plural(inBoth, "item reads as it", "items read as they")} did ${wasYesterday ? "yesterday" : "before"}`;
  return result.state === "ready"
    ? `A repair is ready: ${count}.`
    : `A repair was tried, and is not ready: ${count}, with ${plural(result.findings.length, "finding")}.`;
}
