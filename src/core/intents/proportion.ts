import type { ChangeKind, Occurrence } from "../model/change.ts";
import { isAboutRecord } from "../model/change.ts";
import { entryOf, groupBy } from "../model/collections.ts";
import type { Instant } from "../model/time.ts";
import { dayMs } from "../snapshots/retention.ts";
import { formatCount } from "../text/words.ts";
import type { Share } from "./approval.ts";

/** A sweep makes some thousand of these tests, and a false alarm must stay rare among them all. */
const significance = 1e-4;
/** Among very many records, any small rise would be significant. */
const leastOddsRatio = 2;

/** Fisher's exact test, one-sided: could both shares have been drawn from one lot of records? */
export function isClearlyMoreCommon([changed, total]: Share, [changedBefore, totalBefore]: Share): boolean {
  if (changed * (totalBefore - changedBefore) <= leastOddsRatio * changedBefore * (total - changed)) return false;
  const [allChanged, all] = [changed + changedBefore, total + totalBefore];
  let chance = 0;
  for (let drawn = changed; drawn <= Math.min(total, allChanged) && chance < significance; drawn++) {
    chance += Math.exp(
      logChoose(allChanged, drawn) + logChoose(all - allChanged, total - drawn) - logChoose(all, total),
    );
  }
  return chance < significance;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** Stirling's series, which is within a thousandth from 2 on. */
function logFactorial(n: number): number {
  return n < 2 ? 0 : n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n);
}

/** One source at one instant. */
export interface CaptureSize {
  source: string;
  at: Instant;
  records: number;
  pages: number;
}

export function captureKey({ source, capturedAt }: Pick<Occurrence, "source" | "capturedAt">): string {
  return `${capturedAt} ${source}`;
}

/** How common a sort of change was in the review: overall, and in a source. Undefined where that is not known. */
export interface Reference {
  overall: Share | undefined;
  inSource(source: string): Share | undefined;
}

/** Counts, capture by capture, the records that have one sort of change. */
export class Frequency {
  readonly #unit: "records" | "pages";
  readonly #counts = new Map<string, { reviewed: number; others: number; last?: number }>();

  constructor(kind: ChangeKind) {
    this.#unit = isAboutRecord(kind) ? "records" : "pages";
  }

  add(occurrence: Occurrence, standing: "reviewed" | "others"): void {
    const counts = entryOf(this.#counts, captureKey(occurrence), () => ({ reviewed: 0, others: 0, last: undefined }));
    // A record's changes come one after another.
    if (counts.last !== occurrence.identity) counts[standing]++;
    counts.last = occurrence.identity;
  }

  /** The share of reviewed changes in a capture. */
  reviewedIn(key: string, size: CaptureSize): Share {
    const changed = this.#counts.get(key)?.reviewed ?? 0;
    return [changed, Math.max(changed, size[this.#unit])];
  }

  /** The captures where the others are clearly too common: in their source, or that day over all sources. */
  excessIn(captures: ReadonlyMap<string, CaptureSize>, reference: Reference): Excess[] {
    const shares = [...captures].map(([key, size]) => {
      const { reviewed = 0, others = 0 } = this.#counts.get(key) ?? {};
      return { key, ...size, share: [others, Math.max(others, size[this.#unit] - reviewed)] as Share };
    });
    return [...groupBy(shares, ({ at }) => Math.floor(at / dayMs)).values()].flatMap((day) => {
      // A source that was captured hourly still has its records only once.
      const overall = sumOf(
        [...groupBy(day, ({ source }) => source).values()].map((own) => highest(own.map(({ share }) => share))),
      );
      const isOverall = reference.overall !== undefined && isClearlyMoreCommon(overall, reference.overall);
      return day.flatMap(({ key, source, share }) => {
        const before = reference.inSource(source);
        if (share[0] === 0) return [];
        if (before && isClearlyMoreCommon(share, before)) return { capture: key, source, share, before };
        return isOverall ? { capture: key, share: overall, before: reference.overall as Share } : [];
      });
    });
  }
}

/** A capture whose unreviewed changes are not covered. Without `source`, the shares are those of all sources. */
export interface Excess {
  capture: string;
  source?: string;
  share: Share;
  before: Share;
}

export function sumOf(shares: readonly Share[]): Share {
  return shares.reduce(([a, b], [changed, total]) => [a + changed, b + total], [0, 0]);
}

export function highest(shares: readonly Share[]): Share {
  const rate = ([changed, total]: Share) => changed / (total || 1);
  return shares.reduce((a, b) => (rate(b) > rate(a) || (rate(b) === rate(a) && b[1] > a[1]) ? b : a));
}

export function describeExcess({ source, share, before }: Excess): string {
  const words = ([changed, total]: Share) => `${formatCount(changed)} of ${formatCount(total)}`;
  return `${words(share)}${source ? ` in ${source}` : ""} is clearly more than the ${words(before)} that it was given for`;
}
