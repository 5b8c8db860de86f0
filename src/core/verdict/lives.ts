import { recordsOf } from "../compare/compare.ts";
import { fillRatesOf } from "../compare/substance.ts";
import { entryOf } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Instant } from "../model/time.ts";

/** What happened to a source as a whole, as an earlier pass over its pages found. */
export type LifeEvent =
  | { kind: "removed" }
  /** Without `since`, the change replaced the source's fixtures. */
  | { kind: "redesigned"; since?: Instant };

/** Only the baseline reads an `older` page, and only the candidate a `newer` one. */
export type Age = "older" | "newer";

interface DatedPage {
  position: number;
  at: Instant;
}

interface Life {
  pages: number;
  /** Those that the baseline has a parser for, and the candidate has none. */
  unsupported: number;
  older: DatedPage[];
  newer: DatedPage[];
  fixtures: Record<"added" | "dropped", (DatedPage & { age?: Age })[]>;
}

const usuallyFilled = 0.8;
const asGoodAsEmpty = 0.1;

/** Finds the sources that a change removes, or follows through a redesign. */
export class Lives {
  readonly #lives = new Map<string, Life>();

  add({ position, capturedAt: at, page, fixture, baseline, candidate }: SweptPage, age: Age | undefined): void {
    const life = entryOf(this.#lives, page.source, () => blankLife());
    if (baseline.outcome.kind === "unsupported" && candidate.outcome.kind === "unsupported") return;
    life.pages++;
    if (candidate.outcome.kind === "unsupported") life.unsupported++;
    if (age) life[age].push({ position, at });
    if (fixture) life.fixtures[fixture].push({ position, at, age });
  }

  events(): Record<string, LifeEvent> {
    const events = [...this.#lives].map(([source, life]) => [source, eventOf(life)] as const);
    return Object.fromEntries(events.filter((entry): entry is [string, LifeEvent] => entry[1] !== undefined));
  }

  /** The places in the plan of a redesigned source's last old pages, and of its first new ones. */
  turnOf(source: string): Record<Age, number[]> {
    const life = this.#lives.get(source) ?? blankLife();
    const { added, dropped } = life.fixtures;
    const [older, newer] = isReplaced(life) ? [dropped, added] : [life.older, life.newer];
    const at = (pages: DatedPage[], instant: Instant) =>
      pages.flatMap((page) => (page.at === instant ? page.position : []));
    return { older: at(older, latest(older)), newer: at(newer, earliest(newer)) };
  }
}

function blankLife(): Life {
  return { pages: 0, unsupported: 0, older: [], newer: [], fixtures: { added: [], dropped: [] } };
}

function eventOf(life: Life): LifeEvent | undefined {
  const { pages, unsupported, older, newer } = life;
  if (pages > 0 && unsupported === pages) return { kind: "removed" };
  if (isReplaced(life)) return { kind: "redesigned" };
  const since = earliest(newer);
  return older.length > 0 && newer.length > 0 && latest(older) < since ? { kind: "redesigned", since } : undefined;
}

/** Fixtures that were only refreshed, and that both builds read, are compared as any pages are. */
function isReplaced({ fixtures: { added, dropped } }: Life): boolean {
  const hasTurned = dropped.some(({ age }) => age === "older") || added.some(({ age }) => age === "newer");
  return added.length > 0 && dropped.length > 0 && hasTurned;
}

function earliest(pages: readonly DatedPage[]): Instant {
  return pages.reduce((first, { at }) => Math.min(first, at), Number.POSITIVE_INFINITY);
}

function latest(pages: readonly DatedPage[]): Instant {
  return pages.reduce((last, { at }) => Math.max(last, at), Number.NEGATIVE_INFINITY);
}

/** A build fails to read a page when it finds none of the other's records, or leaves a field of theirs empty. */
export function ageOf({ baseline, candidate }: SweptPage, differences: number): Age | undefined {
  const [before, after] = [recordsOf(baseline.outcome), recordsOf(candidate.outcome)];
  if (before.length === 0 || after.length === 0) {
    if (before.length === after.length || baseline.outcome.kind === "unsupported") return undefined;
    return before.length > 0 ? "older" : "newer";
  }
  if (differences < before.length * usuallyFilled) return undefined;
  const [lost, gained] = [fieldsLost(before, after), fieldsLost(after, before)];
  if (lost.length === gained.length) return undefined;
  return lost.length > gained.length ? "older" : "newer";
}

/** The fields that some records usually fill, and the others as good as never. */
export function fieldsLost(before: readonly Json[], after: readonly Json[]): string[] {
  const rates = fillRatesOf(after);
  const usual = [...fillRatesOf(before)].filter(([, rate]) => rate >= usuallyFilled);
  return usual.flatMap(([field]) => ((rates.get(field) ?? 0) <= asGoodAsEmpty ? field : []));
}

/** The side of a redesign that a page is on. Undefined for one whose changes are judged as any others. */
export function sideOfRedesign(event: LifeEvent | undefined, { fixture }: SweptPage, age: Age | undefined) {
  if (event?.kind !== "redesigned") return undefined;
  if (event.since !== undefined) return age;
  if (fixture === "dropped") return "older";
  return fixture === "added" && age !== "older" ? "newer" : undefined;
}
