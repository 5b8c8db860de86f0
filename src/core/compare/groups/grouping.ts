import type { Standing } from "../../model/change.ts";
import { entryOf } from "../../model/collections.ts";
import { idOf } from "../../model/hash.ts";
import { canonical } from "../../model/json.ts";
import type { Group } from "../../model/report.ts";
import { shortId } from "../../text/words.ts";
import type { Difference } from "../compare.ts";
import { GroupTally, type Likeness } from "./tally.ts";

/** Fields that are data, such as `stock.<sku>`, would make a group each. Past this many, they share one per parent. */
const mostGroups = 200;

const standingOrder: Standing[] = ["sideEffect", "unstable", "intended"];

/** Sorts changes into groups of like ones. */
export class Grouping {
  readonly #tallies = new Map<string, GroupTally>();
  readonly #families = new Map<string, string>();
  readonly #opposed: ReadonlySet<string>;

  /** `opposed` holds the groups that an earlier pass found to move in opposite ways. They are split by new value. */
  constructor(opposed: readonly string[]) {
    this.#opposed = new Set(opposed);
  }

  tallyFor(change: Difference, judged: Pick<Likeness, "standing" | "intent" | "erratic">): GroupTally {
    const fields = change.fields ?? (change.field === undefined ? [] : [change.field]);
    let likeness: Likeness = { ...judged, kind: change.kind, fields, shape: change.shape };
    if (this.#families.size >= mostGroups && !this.#families.has(JSON.stringify(likeness))) {
      likeness = { ...likeness, fields: fields.map((field) => field.replace(/\..*/s, "")) };
    }
    const family = entryOf(this.#families, JSON.stringify(likeness), () => shortId(idOf(likeness)));
    const id = this.#opposed.has(family) ? shortId(idOf(family, canonical(change.after))) : family;
    return entryOf(this.#tallies, id, () => new GroupTally(id, likeness));
  }

  /** The groups that another pass should split. */
  opposed(): string[] {
    return this.tallies().flatMap((tally) => (tally.isOpposed() ? [tally.id] : []));
  }

  tallies(): GroupTally[] {
    return [...this.#tallies.values()];
  }
}

/** Side effects first; among them, those that hide records from their users; then the larger. */
export function inReviewOrder(groups: readonly Group[]): Group[] {
  const rank = (group: Group) => standingOrder.indexOf(group.standing) * 2 + Number(!group.hidesRecords);
  return groups.toSorted((a, b) => rank(a) - rank(b) || b.records - a.records || (a.id < b.id ? -1 : 1));
}
