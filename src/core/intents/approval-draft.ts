import type { Difference } from "../compare/compare.ts";
import { Distinct } from "../compare/distinct.ts";
import type { Family } from "../compare/groups/grouping.ts";
import type { Occurrence } from "../model/change.ts";
import { showPair, showValue } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { canonical } from "../model/json.ts";
import type { Group, IntentResult } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import { clip, visible } from "../text/words.ts";
import type { Approval, ApprovedChanges, Share, Sort } from "./approval.ts";
import { resultOfApproval } from "./approval-account.ts";
import { sizeFor } from "./proportion.ts";
import { declined, fingerprintOf, ReviewedWriter, type SeenPage } from "./reviewed.ts";
import { isOfGroup, stepsOf, transitionOf } from "./sort.ts";

/** With the YAML around it, a file stays under 100 KB. */
const mostBytes = 80_000;
const mostFingerprints = 4000;
const mostPages = 2000;
const mostTransitions = 8;

interface Seen {
  bySource: Map<string, Distinct>;
  occurrences: number;
  examples: string[];
}

const nothingSeen = (): Seen => ({ bySource: new Map(), occurrences: 0, examples: [] });

interface Gathered {
  sort: Sort;
  nested?: true;
  all: Seen;
  /** Undefined once the moves are too many, or not all between words. */
  byTransition: Map<string, Seen> | undefined;
  steps?: string[];
  pairs: Set<string>;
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
  readonly #pages = new ReviewedWriter(mostPages);
  readonly #sources: Set<string>;
  readonly #records = new Distinct();

  constructor(choice: Choice) {
    this.choice = choice;
    this.#sources = new Set(
      choice.sources ?? choice.groups.flatMap(({ sources }) => sources.map(({ source }) => source)),
    );
    for (const { id, kind, fields, shape, loosened, source } of choice.groups) {
      const sort = { kind, fields, shape, loosened, source };
      this.#groups.set(id, { sort, all: nothingSeen(), byTransition: new Map(), pairs: new Set() });
    }
  }

  addPage({ source, place, output }: SeenPage): void {
    if (this.#sources.has(source)) this.#pages.add({ place, value: output() });
  }

  /** Takes a side effect in, if it was chosen. */
  takes({ id, sort }: Family, change: Difference, occurrence: Occurrence): boolean {
    const gathered = this.#groups.get(id);
    const { source, identity } = occurrence;
    if (this.choice.sources?.includes(source) === false) return false;
    if (!gathered) {
      // Its group may be the other half of a chosen one. It must not pass later as a change that nobody has seen.
      const isAlike = [...this.#groups.values()].some((chosen) => isOfGroup(chosen.sort, sort, source));
      if (isAlike) this.#reviewed.add({ ...fingerprintOf(change, occurrence), value: declined });
      return false;
    }
    this.#reviewed.add(fingerprintOf(change, occurrence), !change.whatIf);
    this.#records.add(identity);
    const ofMove = gathered.sort.kind === "changed" ? noteMove(gathered, change) : undefined;
    for (const seen of ofMove ? [gathered.all, ofMove] : [gathered.all]) {
      entryOf(seen.bySource, source, () => new Distinct()).add(identity);
      const example = seen.examples.length < 3 ? exampleOf(change, occurrence) : undefined;
      if (example && !seen.examples.includes(example)) seen.examples.push(example);
      if (!change.whatIf) seen.occurrences++;
    }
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
        return approvedOf(gathered, sizes, room).map((approved) => ({ title, ...approved, only, setsAside: aside }));
      });
      const reviewed = { ...this.#reviewed.write(Math.ceil(mostFingerprints * room)), pages: this.#pages.write() };
      const approval = { id, reason, ...review, changes, reviewed };
      if (Buffer.byteLength(JSON.stringify(approval)) + 150 * changes.length <= mostBytes || room < 0.01)
        return approval;
    }
  }
}

/** Gives what has been seen of the change's transition, while the group has a list of them. */
function noteMove(gathered: Gathered, change: Difference): Seen | undefined {
  const { byTransition, steps, sort, pairs } = gathered;
  if (!sort.fields.includes(change.field ?? "")) gathered.nested = true;
  if (steps?.length !== 0) gathered.steps = stepsOf(change).filter((step) => steps?.includes(step) ?? true);
  if (pairs.size < 2) pairs.add(canonical([change.before ?? null, change.after ?? null]));
  const transition = byTransition && transitionOf(change);
  const seen = transition && byTransition ? entryOf(byTransition, transition, nothingSeen) : undefined;
  if (!seen || (byTransition?.size ?? 0) > mostTransitions) gathered.byTransition = undefined;
  return seen;
}

/** Each transition is approved apart, so that what one source showed does not cover another's. */
function approvedOf(gathered: Gathered, sizes: Review["sizes"], room: number): Omit<ApprovedChanges, "title">[] {
  const { sort, nested, all, byTransition = [], steps = [], pairs } = gathered;
  const sizeOf = (source: string) => sizeFor(sort.kind, sizes.get(source));
  const total = [...sizes.keys()].reduce((sum, source) => sum + sizeOf(source), 0);
  const listed = Math.floor(400 * room * room);
  const moves = [...byTransition];
  const records = [...all.bySource.values()].reduce((sum, own) => sum + own.count(), 0);
  // A few titles are no list of fixed values. Single words, or moves that repeat, are.
  const isFixedList =
    moves.length > 0 && (moves.length < records || moves.every(([move]) => move.split(" ").length === 3));
  const parts: [string | undefined, Seen][] = isFixedList ? moves : [[undefined, all]];
  return (records > 0 ? parts : []).map(([move, { bySource, occurrences, examples }]) => {
    const shares = [...bySource]
      .map(([source, own]): [string, Share] => [source, [own.count(), Math.max(own.count(), sizeOf(source))]])
      .sort(([, a], [, b]) => b[0] - a[0]);
    const [changed] = sumOf(shares);
    return {
      ...sort,
      nested,
      transitions: move === undefined ? undefined : [move],
      // One pair of values is no pattern yet.
      step: pairs.size > 1 ? steps[0] : undefined,
      share: [changed, Math.max(changed, total)],
      occurrences,
      sources: Object.fromEntries(shares.slice(0, listed)),
      otherSources: shares.length > listed ? sumOf(shares.slice(listed)) : undefined,
      examples: examples.slice(0, Math.floor(3 * room)),
    };
  });
}

function sumOf(shares: readonly [string, Share][]): Share {
  return shares.reduce<Share>(([a, b], [, [changed, total]]) => [a + changed, b + total], [0, 0]);
}

function exampleOf({ key, before, after, field, redesigned, reverted }: Difference, { source }: Occurrence): string {
  const record = Object.entries(key).map(([name, value]) => `${name} ${showValue(value, 40)}`);
  const place = [source, ...record, ...((redesigned || reverted) && field ? [field] : [])].join(", ");
  return `${clip(visible(place), 100)}: ${showPair(before, after, 70).join(" -> ")}`;
}
