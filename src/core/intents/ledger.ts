import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Occurrence } from "../model/change.ts";
import { isAboutRecord, showValue } from "../model/change.ts";
import { entryOf, groupBy, ownEntry } from "../model/collections.ts";
import { equal } from "../model/json.ts";
import type { Plan } from "../model/plan.ts";
import type { IntentResult } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import { formatCount, plural } from "../text/words.ts";
import type { Share } from "./approval.ts";
import type { CodeStamps, Limits } from "./approval-account.ts";
import { ApprovalAccount } from "./approval-account.ts";
import type { Intent } from "./intent.ts";
import { type Miss, missesOf } from "./matching.ts";
import type { CaptureSize, Excess } from "./proportion.ts";
import { captureKey, describeExcess, Frequency, highest, sumOf } from "./proportion.ts";

interface Account {
  intent: Intent;
  spent: boolean;
  matched: Distinct;
  /** Those after `asOf` too. */
  ever: Distinct;
  frequency: Frequency;
  excess: Excess[];
  nearMisses: Map<string, Miss & { changes: number; varied: boolean }>;
}

export interface LedgerTerms extends Pick<Plan, "intents" | "approvals" | "spent"> {
  code: CodeStamps;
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
      ever: new Distinct(),
      frequency: new Frequency(intent.kind),
      excess: limitsOf(intent.id)?.excess[0] ?? [],
      nearMisses: new Map(),
    }));
    const live = approvals.filter(({ id }) => !spent.includes(id));
    this.#approvals = live.map((approval) => new ApprovalAccount(approval, code, limitsOf(approval.id)));
  }

  /** Hears of every compared page, since a change is judged by its share of the records. */
  addPage(source: string, capturedAt: Instant, records: number): void {
    const blank = () => ({ source, at: capturedAt, records: 0, pages: 0 });
    const size = entryOf(this.#captures, captureKey({ source, capturedAt }), blank);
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

  /** The same for a change on a made-up page, which nothing counts. */
  coverMadeUp(change: Difference, source: string): string | undefined {
    const covering = this.#accounts.find(
      ({ intent, spent }) => !spent && missesOf(intent, change, source).length === 0,
    );
    return covering?.intent.id ?? this.#approvals.find((account) => account.coversMadeUp(change, source))?.approval.id;
  }

  /** The conditions that the change misses. With none, it is counted. */
  #try(account: Account, change: Difference, occurrence: Occurrence): Miss[] {
    const { intent, matched, ever, frequency, excess } = account;
    const misses = missesOf(intent, change, occurrence.source);
    if (account.spent) return [spentMiss, ...misses];
    if (misses.length > 0) return misses;

    const isLater = occurrence.capturedAt > (intent.asOf ?? occurrence.capturedAt);
    if (intent.asOf !== undefined) frequency.add(occurrence, isLater ? "others" : "reviewed");
    const tooCommon = excess.find(({ capture }) => capture === captureKey(occurrence));
    if (tooCommon) return [{ condition: "tooCommon", actual: describeExcess(tooCommon) }];
    if (intent.asOf !== undefined) ever.add(occurrence.identity);
    if (!isLater) matched.add(occurrence.identity);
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
      const { id, reason, count, asOf } = account.intent;
      const matched = account.matched.count();
      const isTooFew = !partial && matched < count.min;
      const isTooMany = count.max !== undefined && matched > count.max;
      const met = account.spent || !(isTooFew || isTooMany);
      const later = asOf === undefined ? 0 : account.ever.count() - matched;
      const nearMisses = explainNearMisses(account, met);
      return { id, reason, matched, met, expected: describeCount(count), later, spent: account.spent, nearMisses };
    });
    return [...ofIntents, ...this.#approvals.map((account) => account.result())];
  }
}

/** What comes after an intent's `asOf` is held to the shares that it had up to then. */
function excessOf({ intent, frequency }: Account, captures: ReadonlyMap<string, CaptureSize>): Excess[] {
  const { asOf, count, kind } = intent;
  if (asOf === undefined) return [];
  const earlier = [...captures].filter(([, { at }]) => at <= asOf);
  const shares = new Map<string, Share>();
  for (const [source, own] of groupBy(earlier, ([, { source }]) => source)) {
    shares.set(source, highest(own.map(([key, size]) => frequency.reviewedIn(key, size))));
  }
  let overall = earlier.length > 0 ? sumOf([...shares.values()]) : undefined;
  if (!overall && count.max !== undefined) {
    // No page from back then is in this sweep. The listings are taken to have been as large as they are now.
    const sizes = [...groupBy(captures.values(), ({ source }) => source).values()];
    const total = sumOf(
      sizes.map((own) => highest(own.map((size) => [0, isAboutRecord(kind) ? size.records : size.pages]))),
    )[1];
    overall = [Math.min(count.max, total), total];
  }
  const inSource = (source: string) => shares.get(source) ?? (earlier.length > 0 ? overall : undefined);
  return frequency.excessIn(captures, { overall, inSource });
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
