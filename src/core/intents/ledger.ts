import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import { showValue } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { equal } from "../model/json.ts";
import type { IntentResult } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import { formatCount, plural } from "../text/words.ts";
import type { Intent } from "./intent.ts";
import { type Miss, missesOf } from "./matching.ts";

interface Account {
  intent: Intent;
  spent: boolean;
  matched: Distinct;
  /** Those after `asOf` too. */
  ever: Distinct;
  nearMisses: Map<string, Miss & { changes: number; varied: boolean }>;
}

export interface Occurrence {
  source: string;
  capturedAt: Instant;
  identity: number;
}

const spentMiss: Miss = { condition: "spent", actual: undefined };

/** Keeps count of what each intent covers, so that it can be checked both ways. */
export class Ledger {
  readonly #accounts: Account[];

  constructor(intents: readonly Intent[], spentIds: readonly string[]) {
    this.#accounts = intents.map((intent) => ({
      intent,
      spent: spentIds.includes(intent.id),
      matched: new Distinct(),
      ever: new Distinct(),
      nearMisses: new Map(),
    }));
  }

  /** The id of the first intent that covers the change, or null. Every intent that covers it counts it. */
  cover(change: Difference, { source, capturedAt, identity }: Occurrence): string | null {
    const tried = this.#accounts.map((account) => {
      const misses = missesOf(account.intent, change, source);
      return { account, misses: account.spent ? [spentMiss, ...misses] : misses };
    });
    const covering = tried.filter(({ misses }) => misses.length === 0).map(({ account }) => account);
    for (const { intent, matched, ever } of covering) {
      if (intent.asOf !== undefined) ever.add(identity);
      if (capturedAt <= (intent.asOf ?? capturedAt)) matched.add(identity);
    }
    if (covering[0]) return covering[0].intent.id;

    for (const { account, misses } of tried) {
      const [miss, another] = misses;
      if (!miss || another) continue;
      const near = entryOf(account.nearMisses, miss.condition, () => ({ ...miss, changes: 0, varied: false }));
      near.changes++;
      near.varied ||= !equal(near.actual, miss.actual);
    }
    return null;
  }

  /** A partial sweep cannot reach a lower bound, so it checks only the upper one. */
  results(partial: boolean): IntentResult[] {
    return this.#accounts.map((account) => {
      const { id, reason, count, asOf } = account.intent;
      const matched = account.matched.count();
      const isTooFew = !partial && matched < count.min;
      const isTooMany = count.max !== undefined && matched > count.max;
      const met = account.spent || !(isTooFew || isTooMany);
      const later = asOf === undefined ? 0 : account.ever.count() - matched;
      const nearMisses = explainNearMisses(account, met);
      return { id, reason, matched, met, expected: describeCount(count), later, spent: account.spent, nearMisses };
    });
  }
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
        return `${start} except that \`${condition}\` is ${showValue(actual, 60)}${varied ? " or another value" : ""}.`;
      })
  );
}
