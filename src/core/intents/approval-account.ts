import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Occurrence } from "../model/change.ts";
import { isAboutRecord } from "../model/change.ts";
import { entryOf, groupBy, increment } from "../model/collections.ts";
import type { IntentResult } from "../model/report.ts";
import { plural } from "../text/words.ts";
import type { Approval, Share } from "./approval.ts";
import { isAsReviewed } from "./approval.ts";
import type { CaptureSize, Excess } from "./proportion.ts";
import { captureKey, describeExcess, Frequency, highest } from "./proportion.ts";
import { Digest, declined, fingerprintOf, readSample } from "./reviewed.ts";
import { isOfGroup, movesAlike, sortOf } from "./sort.ts";

/** What an earlier pass over the same pages found out about an intent or an approval. */
export interface Limits {
  /** By the index of the approved group, or 0 for an intent. */
  excess: Excess[][];
  /** How the changes on the reviewed pages compare with the approval's digest, where that is not "same". */
  digest?: "otherValues" | "otherPlaces";
}

/** A sweep's changed code, as stamps. */
export interface CodeStamps {
  all: string[];
  inReachOf(source: string): string[];
}

type Refusal = "otherValue" | "otherCode" | "otherMove" | "tooCommon";

/** Decides which changes one approval covers, and counts them. */
export class ApprovalAccount {
  readonly approval: Approval;
  readonly #code: CodeStamps;
  readonly #limits: Limits | undefined;
  readonly #sample: Map<number, number[]>;
  readonly #highestSampled: number;
  readonly #frequencies: Frequency[];
  readonly #excess: Set<string>[];
  readonly #digest = new Digest();
  readonly #isCodeAsReviewed = new Map<string, boolean>();
  readonly #covered = { reviewed: new Distinct(), unreviewed: new Distinct() };
  readonly #refused = new Map<Refusal, number>();

  constructor(approval: Approval, code: CodeStamps, limits?: Limits) {
    this.approval = approval;
    this.#code = code;
    this.#limits = limits;
    this.#sample = readSample(approval.reviewed);
    this.#highestSampled = approval.reviewed.digest
      ? ([...this.#sample.keys()].at(-1) ?? -1)
      : Number.POSITIVE_INFINITY;
    this.#frequencies = approval.changes.map(({ kind }) => new Frequency(kind));
    this.#excess = (limits?.excess ?? []).map((excess) => new Set(excess.map(({ capture }) => capture)));
  }

  covers(change: Difference, occurrence: Occurrence): boolean {
    const standing = this.#standingOf(change, occurrence);
    if (standing === "reviewed" || standing === "unreviewed") {
      this.#covered[standing].add(occurrence.identity);
      return true;
    }
    if (standing) increment(this.#refused, standing);
    return false;
  }

  /** A made-up page has no share of the records, so only the sort and the code count. */
  coversMadeUp(change: Difference, source: string): boolean {
    const sort = sortOf(change, source);
    const isAlike = this.approval.changes.some(
      (approved) => isOfGroup(approved, sort, source) && movesAlike(approved, change),
    );
    return isAlike && this.#isAsReviewed(source);
  }

  #standingOf(change: Difference, occurrence: Occurrence): "reviewed" | "unreviewed" | Refusal | undefined {
    const { changes, asOf } = this.approval;
    const sort = sortOf(change, occurrence.source);
    const groups = changes.filter((approved) => isOfGroup(approved, sort, occurrence.source));
    if (groups.length === 0) return undefined;
    const alike = groups.find((approved) => movesAlike(approved, change));
    const index = alike ? changes.indexOf(alike) : -1;
    const print = fingerprintOf(change, occurrence);
    const values = this.#sample.get(print.place);
    const isReviewed = values?.includes(print.value) ?? false;
    if (!isReviewed && values?.includes(declined)) return undefined;
    const isOnReviewedPage = occurrence.capturedAt <= asOf;
    if (isOnReviewedPage && alike) this.#digest.add(print);
    if (isReviewed) {
      this.#frequencies[index]?.add(occurrence, "reviewed");
      return "reviewed";
    }

    // What a new rule hides may differ on every run. It is the rule that was approved.
    if (sort.loosened) return this.#isAsReviewed(occurrence.source) ? "unreviewed" : "otherCode";
    if (values && isOnReviewedPage) return "otherValue";
    if (!alike) return "otherMove";
    if (sort.source === undefined) this.#frequencies[index]?.add(occurrence, "others");
    if (isOnReviewedPage && print.place > this.#highestSampled && this.#limits?.digest !== "otherPlaces") {
      return this.#limits?.digest === "otherValues" ? "otherValue" : "reviewed";
    }
    if (sort.kind !== "sourceRemoved" && !this.#isAsReviewed(occurrence.source)) return "otherCode";
    return this.#excess[index]?.has(captureKey(occurrence)) ? "tooCommon" : "unreviewed";
  }

  #isAsReviewed(source: string): boolean {
    const { inReachOf, all } = this.#code;
    return entryOf(this.#isCodeAsReviewed, source, () => isAsReviewed(this.approval, inReachOf(source), all));
  }

  /** What the next pass must hold it to. Undefined when there is nothing. */
  limits(captures: ReadonlyMap<string, CaptureSize>): Limits | undefined {
    const { changes, asOf, reviewed } = this.approval;
    const compared = reviewed.digest ? this.#digest.comparedWith(reviewed.digest) : "same";
    const isVouchedFor = ({ at }: CaptureSize) => reviewed.digest !== undefined && compared === "same" && at <= asOf;
    const doubted = new Map([...captures].filter(([, size]) => !isVouchedFor(size)));
    const sizes = groupBy(captures.values(), ({ source }) => source);
    const excess = changes.map((approved, index) => {
      const inSource = (source: string): Share => {
        if (Object.hasOwn(approved.sources, source)) return approved.sources[source] as Share;
        // A source that the review held had no such change. Of one that came later, only the overall share is known.
        const held = (sizes.get(source) ?? []).filter(({ at }) => at <= asOf);
        const none = held.map((size): Share => [0, isAboutRecord(approved.kind) ? size.records : size.pages]);
        return approved.otherSources ?? (none.length > 0 ? highest(none) : approved.share);
      };
      return this.#frequencies[index]?.excessIn(doubted, { overall: approved.share, inSource }) ?? [];
    });
    if (compared === "same" && excess.flat().length === 0) return undefined;
    return { excess, digest: compared === "same" ? undefined : compared };
  }

  result(): IntentResult {
    const { id } = this.approval;
    const [excess] = this.#limits?.excess.flat() ?? [];
    const why: Record<Refusal, string> = {
      otherValue: "the reviewed records now get other values",
      otherCode: "nobody reviewed them, and the changed code is no longer as it was reviewed",
      otherMove: "they move in another way than the reviewed ones",
      tooCommon: excess ? describeExcess(excess) : "",
    };
    const nearMisses = [...this.#refused].map(
      ([refusal, count]) =>
        `${plural(count, "change is", "changes are")} like those of \`${id}\`, but ${why[refusal]}.`,
    );
    const [matched, later] = [this.#covered.reviewed.count(), this.#covered.unreviewed.count()];
    return resultOfApproval(this.approval, { matched, later, nearMisses });
  }
}

/** An approval sets no count, so it is always met. */
export function resultOfApproval(
  { id, reason }: Pick<Approval, "id" | "reason">,
  { matched, later, nearMisses }: Pick<IntentResult, "matched" | "later" | "nearMisses">,
): IntentResult {
  const expected = "what was reviewed";
  return { id, reason, matched, met: true, expected, later, spent: false, nearMisses, approval: true };
}
