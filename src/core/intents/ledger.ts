import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Occurrence } from "../model/change.ts";
import { showValue } from "../model/change.ts";
import { entryOf, ownEntry } from "../model/collections.ts";
import { equal } from "../model/json.ts";
import type { Plan } from "../model/plan.ts";
import type { IntentResult } from "../model/report.ts";
import { formatCount, plural } from "../text/words.ts";
import type { Share } from "./approval.ts";
import type { Limits } from "./approval-account.ts";
import { ApprovalAccount } from "./approval-account.ts";
import type { Intent } from "./intent.ts";
import { type Miss, missesOf } from "./matching.ts";
import type { CaptureSize, Excess } from "./proportion.ts";
import { Bound, captureKey, describeExcess, sizeFor } from "./proportion.ts";
import type { SeenPage } from "./reviewed.ts";

interface Account {
  intent: Intent;
  spent: boolean;
  matched: Distinct;
  /** The records that match only after `asOf`, and those that did up to then. A source's pages come oldest first. */
  later: Distinct;
  earlier: Set<number>;
  upToThen: Bound;
  bound: Bound;
  excess: Map<string, Excess>;
  nearMisses: Map<string, Miss & { changes: number; varied: boolean }>;
}

export interface LedgerTerms extends Pick<Plan, "intents" | "approvals" | "spent"> {
  /** The changed code, as stamps. */
  code: string[];
  /** By the id of the intent or the approval, from an earlier pass. */
  limits: Record<string, Limits>;
}

const spentMiss: Miss = { condition: "spent", actual: undefined };

/** Keeps count of what each intent and each approval covers, so that it can be checked both ways. */
export class Ledger {
  readonly #accounts: Account[];
  readonly #approvals: ApprovalAccount[];
  readonly #captures = new Map<string, CaptureSize>();

  constructor({ intents, approvals, spent, code, limits }: LedgerTerms) {
    const limitsOf = (id: string) => ownEntry(limits, id);
    this.#accounts = intents.map((intent) => ({
      intent,
      spent: spent.includes(intent.id),
      matched: new Distinct(),
      later: new Distinct(),
      earlier: new Set(),
      upToThen: new Bound(intent.kind),
      bound: new Bound(intent.kind),
      excess: new Map(limitsOf(intent.id)?.excess[0]?.map((excess) => [excess.capture, excess])),
      nearMisses: new Map(),
    }));
    const live = approvals.filter(({ id }) => !spent.includes(id));
    this.#approvals = live.map((approval) => new ApprovalAccount(approval, code, limitsOf(approval.id)));
  }

  /** Hears of every page before its changes, which are judged by their share of its `records`. */
  addPage(page: SeenPage, records: number): void {
    const blank = () => ({ source: page.source, at: page.capturedAt, records: 0, pages: 0 });
    const size = entryOf(this.#captures, captureKey(page), blank);
    for (const account of this.#approvals) account.turnTo(page);
    size.records += records;
    size.pages++;
  }

  /** The id of the first intent or approval that covers the change, or null. Every intent that covers it counts it. */
  cover(change: Difference, occurrence: Occurrence): string | null {
    const tried = this.#accounts.map((account) => ({ account, misses: this.#try(account, change, occurrence) }));
    const covering = tried.find(({ misses }) => misses.length === 0);
    if (covering) return covering.account.intent.id;
    // Each must see the change, or what it counts would depend on the others' limits.
    const [approving] = this.#approvals.filter((account) => account.covers(change, occurrence));
    if (approving) return approving.approval.id;

    for (const { account, misses } of tried) {
      const [miss, another] = misses;
      if (!miss || another) continue;
      const near = entryOf(account.nearMisses, miss.condition, () => ({ ...miss, changes: 0, varied: false }));
      near.changes++;
      near.varied ||= !equal(near.actual, miss.actual);
    }
    return null;
  }

  /** The same for a change on a made-up page, which nothing counts. Only with an `occurrence` can an approval cover it. */
  coverMadeUp(change: Difference, source: string, occurrence?: Occurrence): string | undefined {
    const covering = this.#accounts.find(
      ({ intent, spent }) => !spent && missesOf(intent, change, source).length === 0,
    );
    const approving = occurrence && this.#approvals.find((account) => account.coversMadeUp(change, occurrence));
    return covering?.intent.id ?? approving?.approval.id;
  }

  /** The conditions that the change misses. With none, it is counted. */
  #try(account: Account, change: Difference, occurrence: Occurrence): Miss[] {
    const { intent, matched, later, earlier, upToThen, bound, excess } = account;
    const misses = missesOf(intent, change, occurrence.source);
    if (account.spent) return [spentMiss, ...misses];
    if (misses.length > 0) return misses;

    if (intent.asOf === undefined) matched.add(occurrence.identity);
    else if (occurrence.capturedAt <= intent.asOf) {
      for (const records of [matched, earlier]) records.add(occurrence.identity);
      upToThen.add(occurrence);
    } else if (!earlier.has(occurrence.identity)) {
      bound.add(occurrence);
      const tooCommon = excess.get(captureKey(occurrence));
      if (tooCommon) return [{ condition: "tooCommon", actual: describeExcess(tooCommon) }];
      later.add(occurrence.identity);
    }
    return [];
  }

  /** What another pass must hold the intents and approvals to, now that all changes are counted. */
  limits(): Record<string, Limits> {
    const ofIntents = this.#accounts.flatMap((account) => {
      const excess = excessOf(account, this.#captures);
      return excess.length > 0 ? [[account.intent.id, { excess: [excess] }] as const] : [];
    });
    const ofApprovals = this.#approvals.flatMap((account) => {
      const limits = account.limits(this.#captures);
      return limits ? [[account.approval.id, limits] as const] : [];
    });
    return Object.fromEntries([...ofIntents, ...ofApprovals]) as Record<string, Limits>;
  }

  /** A partial sweep cannot reach a lower bound, so it checks only the upper one. */
  results(partial: boolean): IntentResult[] {
    const ofIntents = this.#accounts.map((account) => {
      const { id, reason, count } = account.intent;
      const matched = account.matched.count();
      const isTooFew = !partial && matched < count.min;
      const isTooMany = count.max !== undefined && matched > count.max;
      const met = account.spent || !(isTooFew || isTooMany);
      const later = account.later.count();
      const nearMisses = explainNearMisses(account, met);
      return { id, reason, matched, met, expected: describeCount(count), later, spent: account.spent, nearMisses };
    });
    return [...ofIntents, ...this.#approvals.map((account) => account.result())];
  }
}

/** What comes after an intent's `asOf` is held to the shares that it had up to then. */
function excessOf({ intent, upToThen, bound }: Account, captures: ReadonlyMap<string, CaptureSize>): Excess[] {
  const { asOf, count, kind } = intent;
  if (asOf === undefined) return [];
  const earlier = [...captures].filter(([, { at }]) => at <= asOf);
  // With no page from back then, only its count says how common the change was, in listings as large as today's.
  const isBlind = earlier.length === 0;
  if (isBlind && count.max === undefined) return [];
  const highest = new Map<string, Share>();
  for (const [key, size] of isBlind ? captures : earlier) {
    const changed = isBlind ? (count.max ?? 0) : upToThen.countIn(key);
    const [total, [most, among] = [0, 1]] = [Math.max(changed, sizeFor(kind, size)), highest.get(size.source)];
    if (changed * among > most * total) highest.set(size.source, [changed, total]);
  }
  return bound.excessIn(captures, asOf, (source) => highest.get(source));
}

function describeCount({ min, max }: Intent["count"]): string {
  if (max === undefined) return `at least ${formatCount(min)}`;
  return min === max ? `exactly ${formatCount(max)}` : `${formatCount(min)} to ${formatCount(max)}`;
}

function explainNearMisses({ intent, nearMisses }: Account, met: boolean): string[] {
  return (
    [...nearMisses.values()]
      // A change of another kind or field is near an intent only if that intent is still looking for its changes.
      .filter(({ condition }) => !met || (condition !== "kind" && condition !== "field"))
      .sort((a, b) => b.changes - a.changes)
      .map(({ condition, actual, changes, varied }) => {
        const start = `${plural(changes, "change matches", "changes match")} \`${intent.id}\``;
        if (condition === "spent") return `${start}, but it is spent: the baseline holds that id. Give it a new one.`;
        if (condition === "tooCommon") return `${start} after its asOf, but ${actual}.`;
        return `${start} except that \`${condition}\` is ${showValue(actual, 60)}${varied ? " or another value" : ""}.`;
      })
  );
}
