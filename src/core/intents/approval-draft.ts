import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Family } from "../compare/groups/grouping.ts";
import type { Occurrence } from "../model/change.ts";
import { isAboutRecord, showPair, showValue } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { canonical } from "../model/json.ts";
import type { Group, IntentResult } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import { clip, visible } from "../text/words.ts";
import type { Approval, ApprovedChanges, Share, Sort } from "./approval.ts";
import { resultOfApproval } from "./approval-account.ts";
import { sumOf } from "./proportion.ts";
import { declined, fingerprintOf, ReviewedWriter } from "./reviewed.ts";
import { isOfGroup, stepsOf, transitionOf } from "./sort.ts";

/** With the YAML around it, a file stays under 100 KB. */
const mostBytes = 80_000;
const mostFingerprints = 4000;
const mostTransitions = 8;

interface Gathered {
  sort: Sort;
  nested?: true;
  bySource: Map<string, Distinct>;
  changes: number;
  /** Undefined once they are too many, or not all of one sort. */
  transitions: Set<string> | undefined;
  steps: string[] | undefined;
  pairs: Set<string>;
  examples: string[];
}

/** What a person chose to accept. */
export interface Choice {
  id: string;
  reason: string;
  groups: readonly Group[];
  /** Only these sources' changes. */
  sources?: string[];
}

/** What the sweep knows besides the chosen changes. */
export interface Review extends Pick<Approval, "asOf" | "waivers" | "code"> {
  /** How many distinct records, or pages, each source has. */
  sizes: ReadonlyMap<string, { records: number; pages: number }>;
  setsAside(sort: Sort): Instant | undefined;
}

/** Gathers the chosen changes as a sweep is judged, and makes an approval of them. */
export class ApprovalDraft {
  readonly choice: Choice;
  readonly #groups = new Map<string, Gathered>();
  readonly #reviewed = new ReviewedWriter(mostFingerprints);
  readonly #records = new Distinct();

  constructor(choice: Choice) {
    this.choice = choice;
    for (const { id, kind, fields, shape, loosened, source } of choice.groups) {
      const sort = { kind, fields, shape, loosened, source };
      const blank = { bySource: new Map(), changes: 0, transitions: new Set<string>(), steps: undefined };
      this.#groups.set(id, { sort, ...blank, pairs: new Set(), examples: [] });
    }
  }

  /** Takes a side effect in, if it was chosen. */
  takes({ id, sort }: Family, change: Difference, occurrence: Occurrence): boolean {
    const gathered = this.#groups.get(id);
    const { source, identity } = occurrence;
    if (this.choice.sources?.includes(source) === false) return false;
    if (!gathered) {
      // Its group may be the other half of a chosen one. It must not pass later as a change that nobody has seen.
      const isAlike = [...this.#groups.values()].some((chosen) => isOfGroup(chosen.sort, sort, source));
      if (isAlike && !change.whatIf) this.#reviewed.add({ ...fingerprintOf(change, occurrence), value: declined });
      return false;
    }
    if (!change.whatIf) this.#reviewed.add(fingerprintOf(change, occurrence));
    this.#records.add(identity);
    entryOf(gathered.bySource, source, () => new Distinct()).add(identity);
    if (gathered.sort.kind === "changed") noteMove(gathered, change);
    const example = gathered.examples.length < 3 ? exampleOf(change, occurrence) : undefined;
    if (example && !gathered.examples.includes(example)) gathered.examples.push(example);
    gathered.changes++;
    return true;
  }

  result(): IntentResult {
    return resultOfApproval(this.choice, { matched: this.#records.count(), later: 0, nearMisses: [] });
  }

  /** Where it would be too large, it lists fewer sources and examples, and keeps a smaller sample. */
  approval({ sizes, setsAside, ...review }: Review): Approval {
    const { id, reason, groups, sources: only } = this.choice;
    for (let room = 1; ; room /= 2) {
      const changes = groups.flatMap(({ id, title }) => {
        const gathered = this.#groups.get(id) as Gathered;
        const aside = setsAside(gathered.sort);
        return gathered.changes > 0 ? { title, ...approvedOf(gathered, sizes, room), only, setsAside: aside } : [];
      });
      const approval = {
        id,
        reason,
        ...review,
        changes,
        reviewed: this.#reviewed.write(Math.ceil(mostFingerprints * room)),
      };
      if (Buffer.byteLength(JSON.stringify(approval)) + 150 * changes.length <= mostBytes || room < 0.01)
        return approval;
    }
  }
}

function noteMove(gathered: Gathered, change: Difference): void {
  const { transitions, steps, sort, pairs } = gathered;
  if (!sort.fields.includes(change.field ?? "")) gathered.nested = true;
  const transition = transitions && transitionOf(change);
  if (transition === undefined || (transitions?.add(transition).size ?? 0) > mostTransitions)
    gathered.transitions = undefined;
  if (steps?.length === 0) return;
  const own = stepsOf(change);
  gathered.steps = (steps ?? own).filter((step) => own.includes(step));
  if (pairs.size < 2) pairs.add(canonical([change.before ?? null, change.after ?? null]));
}

function approvedOf(gathered: Gathered, sizes: Review["sizes"], room: number): Omit<ApprovedChanges, "title"> {
  const { sort, nested, bySource, examples, transitions = new Set<string>(), steps = [], pairs } = gathered;
  const sizeOf = (source: string) => sizes.get(source)?.[isAboutRecord(sort.kind) ? "records" : "pages"] ?? 0;
  const shares = [...bySource]
    .map(([source, records]): [string, Share] => [source, [records.count(), Math.max(records.count(), sizeOf(source))]])
    .sort(([, a], [, b]) => b[0] - a[0]);
  const listed = Math.floor(400 * room * room);
  const [changed] = sumOf(shares.map(([, share]) => share));
  const total = [...sizes.keys()].reduce((sum, source) => sum + sizeOf(source), 0);
  // A few titles are no list of fixed values. Single words, or moves that repeat, are.
  const isFixedList = transitions.size < changed || [...transitions].every((move) => move.split(" ").length === 3);
  return {
    ...sort,
    nested,
    transitions: transitions.size > 0 && isFixedList ? [...transitions].sort() : undefined,
    // One pair of values is no pattern yet.
    step: pairs.size > 1 ? steps[0] : undefined,
    share: [changed, Math.max(changed, total)],
    sources: Object.fromEntries(shares.slice(0, listed)),
    otherSources: shares.length > listed ? sumOf(shares.slice(listed).map(([, share]) => share)) : undefined,
    examples: examples.slice(0, Math.floor(3 * room)),
  };
}

function exampleOf({ key, before, after, field, redesigned, reverted }: Difference, { source }: Occurrence): string {
  const record = Object.entries(key).map(([name, value]) => `${name} ${showValue(value, 40)}`);
  const place = [source, ...record, ...((redesigned || reverted) && field ? [field] : [])].join(", ");
  return `${clip(visible(place), 100)}: ${showPair(before, after, 70).join(" -> ")}`;
}
