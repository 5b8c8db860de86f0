import type { Sort } from "../../intents/approval.ts";
import { sortOf } from "../../intents/sort.ts";
import type { Change, Standing } from "../../model/change.ts";
import { entryOf } from "../../model/collections.ts";
import { idOf } from "../../model/hash.ts";
import { canonical } from "../../model/json.ts";
import { difference } from "../../model/numbers.ts";
import type { Group } from "../../model/report.ts";
import { shortId } from "../../text/words.ts";
import type { Difference } from "../compare.ts";
import { GroupTally, type Likeness } from "./tally.ts";

/** Fields that are data, such as `stock.<sku>`, would make a group each. Past this many, they share one per parent. */
const mostGroups = 200;

const standingOrder: Standing[] = ["sideEffect", "unstable", "intended"];

/** A field with more pairs of old and new values than this has no fixed list of them. */
const mostMoves = 8;

/** Among the opposed, it says that ids have a direction. A sweep that was stored without it keeps the ids that it has shown. */
export const everyFamily = "*";

/** A change's group while no intent covers it. Its id does not depend on what else is covered. */
export interface Family {
  id: string;
  sort: Sort;
}

/** Sorts changes into groups of like ones. */
export class Grouping {
  readonly #tallies = new Map<string, GroupTally>();
  readonly #ids = new Map<string, string>();
  /** For each family, its pairs of old and new words. Null once it has other values, or too many. */
  readonly #moves = new Map<string, Map<string, Change> | null>();
  readonly #opposed: ReadonlySet<string>;

  /** `opposed` holds the families that an earlier pass found to move in opposite ways. They are split by new value. */
  constructor(opposed: readonly string[]) {
    this.#opposed = new Set(opposed);
  }

  familyOf(change: Difference, source: string): Family {
    let sort = sortOf(change, source);
    if (this.#ids.size >= mostGroups && !this.#ids.has(JSON.stringify(sort))) {
      sort = { ...sort, fields: sort.fields.map((field) => field.replace(/\..*/s, "")) };
    }
    const id = entryOf(this.#ids, JSON.stringify(sort), () =>
      shortId(
        idOf({
          ...uncovered,
          ...sort,
          reversed: this.#opposed.has(everyFamily) ? isReversed(change, sort) : undefined,
        }),
      ),
    );
    if (sort.shape === "value") this.#noteMove(id, change);
    return { id: this.#opposed.has(id) ? shortId(idOf(id, canonical(change.after))) : id, sort };
  }

  tallyFor({ id: family, sort }: Family, judged: Omit<Likeness, keyof Sort>): GroupTally {
    const { standing, intent, erratic } = judged;
    return entryOf(this.#tallies, `${family} ${standing} ${erratic} ${intent}`, () => {
      const id = standing === "sideEffect" && !erratic ? family : shortId(idOf(family, judged));
      return new GroupTally(id, { ...judged, ...sort });
    });
  }

  /**
   * The families that another pass should split: those whose field moves in opposite ways, as in expired -> active
   * beside active -> expired. These have different causes, and a reviewer must be able to accept one without the other.
   */
  opposed(): string[] {
    const split = [...this.#moves].flatMap(([id, moves]) => {
      const all = [...(moves?.values() ?? [])];
      return all.some(({ before }) => all.some(({ after }) => before === after)) ? id : [];
    });
    return this.#opposed.has(everyFamily) ? [everyFamily, ...split] : split;
  }

  tallies(): GroupTally[] {
    return [...this.#tallies.values()];
  }

  #noteMove(id: string, change: Change): void {
    const moves = entryOf(this.#moves, id, () => new Map());
    const { before, after } = change;
    const isWord = typeof after === "boolean" || (typeof after === "string" && !/\d/.test(after));
    if (!moves) return;
    if (!isWord || moves.set(canonical([before ?? null, after]), change).size > mostMoves) this.#moves.set(id, null);
  }
}

const uncovered = { standing: "sideEffect", intent: null, erratic: false };

/**
 * A group's first change gives it a direction, so that it and its reverse have different ids. Undefined where the reverse
 * is of another sort anyway, as "went empty" is of "filled in".
 */
function isReversed({ before, after, shape }: Difference, { kind }: Sort): true | undefined {
  const hasOwnReverse =
    ["emptied", "filled", "renamed"].includes(shape ?? "") || before === undefined || after === undefined;
  if (hasOwnReverse || !["changed", "reordered", "request", "layout", "reverted"].includes(kind)) return undefined;
  const [from, to] = [canonical(before), canonical(after)];
  const step = difference(before, after) || from.length - to.length;
  return (step === 0 ? to < from : step < 0) || undefined;
}

/** Side effects first, the real before the made-up; among them, those that hide records from their users; then the larger. */
export function inReviewOrder(groups: readonly Group[]): Group[] {
  const rank = (group: Group) =>
    standingOrder.indexOf(group.standing) * 4 + (group.whatIf ? 2 : 0) + Number(!group.hidesRecords);
  return groups.toSorted((a, b) => rank(a) - rank(b) || b.records - a.records || (a.id < b.id ? -1 : 1));
}
