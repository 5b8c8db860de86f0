import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Occurrence } from "../model/change.ts";
import { increment, ownEntry } from "../model/collections.ts";
import type { IntentResult } from "../model/report.ts";
import { plural } from "../text/words.ts";
import type { Approval, ApprovedChanges } from "./approval.ts";
import { isAsReviewed } from "./approval.ts";
import type { CaptureSize, Excess } from "./proportion.ts";
import { Bound, captureKey, describeExcess } from "./proportion.ts";
import { Digest, declined, fingerprintOf, Sample, type SeenPage } from "./reviewed.ts";
import { isOfGroup, movesAlike, sortOf } from "./sort.ts";

/** What an earlier pass over the same pages found out about an intent or an approval. */
export interface Limits {
  /** By the index of the approved group, or 0 for an intent. */
  excess: Excess[][];
  /** How the changes on the reviewed pages compare with the approval's digest, where that is not "same". */
  digest?: "otherValues" | "otherPlaces";
  /** The approved groups that the reviewed pages no longer bear out, by index. They cover nothing. */
  lapsed?: number[];
}

/** A reviewed page has the `same` output or an `other`. Where the approval does not list it, an old one is `unknown`. */
type PageState = "same" | "other" | "unknown" | "new";
type Cover = "reviewed" | "unreviewed";
type Refusal = "otherValue" | "lapsed" | "otherMove" | "tooCommon";

/** An approved group, and what this sweep shows of it on the reviewed pages. */
interface GroupAccount extends ApprovedChanges {
  found: number;
  foundIn: Set<string>;
  bound: Bound;
  excess: Set<string>;
  hasLapsed: boolean;
}

/** Decides which changes one approval covers, and counts them. */
export class ApprovalAccount {
  readonly approval: Approval;
  /** It decides only where no reviewed value can. */
  readonly #isCodeAsReviewed: boolean;
  readonly #limits: Limits | undefined;
  readonly #groups: GroupAccount[];
  readonly #changes: Sample;
  readonly #pages: Sample | undefined;
  readonly #digest = new Digest();
  /** "SOURCE STANDING", for each standing that a page of that source has. */
  readonly #standings = new Set<string>();
  readonly #covered = { reviewed: new Distinct(), unreviewed: new Distinct() };
  readonly #refused = new Map<Refusal, number>();
  #page: PageState = "new";

  constructor(approval: Approval, code: string[], limits?: Limits) {
    this.approval = approval;
    this.#isCodeAsReviewed = isAsReviewed(approval, code, code);
    this.#limits = limits;
    this.#changes = new Sample(approval.reviewed);
    this.#pages = approval.reviewed.pages && new Sample(approval.reviewed.pages);
    this.#groups = approval.changes.map((approved, index) => ({
      ...approved,
      found: 0,
      foundIn: new Set(),
      bound: new Bound(approved.kind),
      excess: new Set(limits?.excess[index]?.map(({ capture }) => capture)),
      hasLapsed: limits?.lapsed?.includes(index) ?? false,
    }));
  }

  /** The changes that follow are those of this page. */
  turnTo({ source, capturedAt, place, output }: SeenPage): void {
    const outputs = this.#pages?.look(place);
    const isUnknown = capturedAt <= this.approval.asOf && !this.#pages?.wouldHold(place);
    if (outputs) this.#page = outputs.includes(output()) ? "same" : "other";
    else this.#page = isUnknown ? "unknown" : "new";
    this.#standings.add(`${source} ${this.#page}`);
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

  /** Each sweep makes up other moments, on a few sources. So under the reviewed code, any source may show the reviewed sort. */
  coversMadeUp(change: Difference, occurrence: Occurrence): boolean {
    const { place, value } = fingerprintOf(change, occurrence);
    const isAlike = this.#groupsOf(change, occurrence)
      .filter(({ sources }) => this.#isCodeAsReviewed || ownEntry(sources, occurrence.source))
      .some((group) => movesAlike(group, change) && !group.hasLapsed);
    return isAlike && (this.#changes.look(place)?.includes(value) ?? true);
  }

  #groupsOf(change: Difference, { source }: Occurrence): GroupAccount[] {
    const sort = sortOf(change, source);
    return this.#groups.filter((group) => isOfGroup(group, sort, source));
  }

  #standingOf(change: Difference, occurrence: Occurrence): Cover | Refusal | undefined {
    const groups = this.#groupsOf(change, occurrence);
    if (groups.length === 0) return undefined;
    const alike = groups.filter((group) => movesAlike(group, change));
    const seen = this.#asReviewed(change, occurrence, alike);
    if (seen === "declined") return undefined;
    // What a new rule hides may differ on every run. It is the rule that was approved.
    if (change.kind === "sourceRemoved" || (change.loosened && this.#isCodeAsReviewed))
      return seen === "reviewed" ? seen : "unreviewed";
    if (seen === "otherValue") return seen;

    const group = alike.find(({ sources }) => ownEntry(sources, occurrence.source)) ?? alike[0];
    if (!group) return "otherMove";
    if (seen === "unreviewed" && group.source === undefined) group.bound.add(occurrence);
    if (group.hasLapsed) return "lapsed";
    return seen === "unreviewed" && group.excess.has(captureKey(occurrence)) ? "tooCommon" : seen;
  }

  /** What the review says of this very change. */
  #asReviewed(change: Difference, occurrence: Occurrence, alike: GroupAccount[]): Cover | "otherValue" | "declined" {
    const [page, print] = [this.#page, fingerprintOf(change, occurrence)];
    const values = this.#changes.look(print.place);
    const isListed = values?.includes(print.value);
    if (!isListed && values?.includes(declined)) return "declined";
    if (page === "new") return isListed ? "reviewed" : "unreviewed";

    if (alike.length > 0) this.#digest.add(print);
    for (const group of alike) group.found++;
    const isVouchedFor = this.#changes.wouldHold(print.place)
      ? page === "same" && alike[0]?.source !== undefined
      : alike.length > 0 && (page === "same" || !this.#limits?.digest);
    if (isListed || isVouchedFor) {
      for (const group of alike) group.foundIn.add(occurrence.source);
      return "reviewed";
    }
    // A record that was unchanged in the review has a reviewed value too.
    const mayBeUnseen = page === "unknown" && !values && this.#limits?.digest !== "otherValues";
    return mayBeUnseen && this.#isCodeAsReviewed ? "unreviewed" : "otherValue";
  }

  /** What the next pass must hold it to. Undefined when there is nothing. */
  limits(captures: ReadonlyMap<string, CaptureSize>): Limits | undefined {
    const { asOf, reviewed } = this.approval;
    const digest = reviewed.digest ? this.#digest.differenceFrom(reviewed.digest) : undefined;
    const excess = this.#groups.map(({ bound, sources, otherSources, foundIn }) =>
      bound.excessIn(
        captures,
        asOf,
        (source) => ownEntry(sources, source) ?? (foundIn.has(source) ? otherSources : undefined),
      ),
    );
    const isEveryChangeBack = !digest && this.#changes.isAllSeen();
    const lapsed = this.#groups.flatMap((group, index) => (this.#holds(group, isEveryChangeBack) ? [] : index));
    return digest || excess.flat().length + lapsed.length > 0 ? { excess, digest, lapsed } : undefined;
  }

  #holds({ source, found, occurrences = 0 }: GroupAccount, isEveryChangeBack: boolean): boolean {
    // A change that is gone can be missed only while all of its pages are there.
    if (source === undefined) return found >= occurrences || !this.#pages?.isAllSeen() || !this.#pages.isWhole;
    const has = (standing: PageState) => this.#standings.has(`${source} ${standing}`);
    const isShown = this.#pages ? has("same") && !has("unknown") : isEveryChangeBack;
    return !has("other") && (isShown || this.#isCodeAsReviewed);
  }

  result(): IntentResult {
    const { id } = this.approval;
    const [excess] = this.#limits?.excess.flat() ?? [];
    const why: Record<Refusal, string> = {
      otherValue: "the reviewed records now get other values",
      lapsed: "the reviewed pages are not seen to give all that was reviewed",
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
