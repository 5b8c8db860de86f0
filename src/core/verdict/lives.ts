import { recordsOf } from "../compare/compare.ts";
import { fillRatesOf } from "../compare/substance.ts";
import { entryOf } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { type Pair, sides } from "../model/side.ts";
import type { Instant } from "../model/time.ts";

/** What happened to a source as a whole, as an earlier pass over its pages found. */
export type LifeEvent =
  | { kind: "removed" }
  /** Without `since`, the change replaced the source's fixtures. With `readsBoth`, the candidate still reads the old design. */
  | { kind: "redesigned"; since?: Instant; readsBoth?: true };

/** Only the baseline reads an `older` page, and only the candidate a `newer` one. */
export type Age = "older" | "newer";

interface DatedPage {
  position: number;
  at: Instant;
  age?: Age;
  /** The fields that one of the builds does not fill there. None where it finds no records. */
  unread: string[];
  hasBaselineRecords: boolean;
  fixture?: "added" | "dropped";
  wasQuarantined?: true;
}

interface Life {
  pages: DatedPage[];
  /** Those that the baseline has a parser for, and the candidate has none. */
  unsupported: number;
  /** The fields that each build fills on some page. */
  fields: Pair<Set<string>>;
}

const usuallyFilled = 0.8;
const asGoodAsEmpty = 0.1;
/** Enough of a page's records to tell which fields they usually fill. */
const fieldSample = 5;

/** Finds the sources that a change removes, or follows through a redesign. */
export class Lives {
  readonly #lives = new Map<string, Life>();

  add(swept: SweptPage, age: Age | undefined): void {
    const { position, capturedAt: at, page, fixture, wasQuarantined, baseline, candidate } = swept;
    const life = entryOf(this.#lives, page.source, () => blankLife());
    if (baseline.outcome.kind === "unsupported" && candidate.outcome.kind === "unsupported") return;
    if (candidate.outcome.kind === "unsupported") life.unsupported++;
    const records = { baseline: recordsOf(baseline.outcome), candidate: recordsOf(candidate.outcome) };
    for (const side of sides) {
      for (const field of fieldsLost(records[side].slice(0, fieldSample), [])) life.fields[side].add(field);
    }
    const [better, worse] =
      age === "older" ? [records.baseline, records.candidate] : [records.candidate, records.baseline];
    const unread = age && worse.length > 0 ? fieldsLost(better, worse) : [];
    life.pages.push({
      position,
      at,
      age,
      unread,
      hasBaselineRecords: records.baseline.length > 0,
      fixture,
      wasQuarantined,
    });
  }

  events(): Record<string, LifeEvent> {
    const events = [...this.#lives].map(([source, life]) => [source, eventOf(life)] as const);
    return Object.fromEntries(events.filter((entry): entry is [string, LifeEvent] => entry[1] !== undefined));
  }

  /** The places in the plan of a redesigned source's last old pages, of all its old ones, and of its first new ones. */
  turnOf(source: string): Record<Age | "allOlder", number[]> {
    const life = this.#lives.get(source) ?? blankLife();
    const newer = isReplaced(life) ? fixturesOf(life, "added") : pagesOf(life, "newer");
    const since = earliest(newer);
    const older = isReplaced(life)
      ? fixturesOf(life, "dropped")
      : life.pages.filter((page) => page.at < since && page.hasBaselineRecords);
    const at = (pages: DatedPage[], instant: Instant) =>
      pages.flatMap((page) => (page.at === instant ? page.position : []));
    return {
      older: at(older, latest(older)),
      allOlder: older.map(({ position }) => position),
      newer: at(newer, since),
    };
  }
}

function blankLife(): Life {
  return { pages: [], unsupported: 0, fields: { baseline: new Set(), candidate: new Set() } };
}

/** A field that a build fills on no page at all is one that the change adds or removes. That is no sign of a redesign. */
function pagesOf({ pages, fields }: Life, age: Age): DatedPage[] {
  const filledElsewhere = fields[age === "older" ? "candidate" : "baseline"];
  return pages.filter(
    (page) => page.age === age && (page.unread.length === 0 || page.unread.some((field) => filledElsewhere.has(field))),
  );
}

function fixturesOf({ pages }: Life, fixture: DatedPage["fixture"]): DatedPage[] {
  return pages.filter((page) => page.fixture === fixture);
}

function eventOf(life: Life): LifeEvent | undefined {
  const { pages, unsupported } = life;
  if (pages.length > 0 && unsupported === pages.length) return { kind: "removed" };
  if (isReplaced(life)) return { kind: "redesigned" };
  const [older, newer] = [pagesOf(life, "older"), pagesOf(life, "newer")];
  const since = earliest(newer);
  if (newer.length === 0 || latest(older) >= since) return undefined;
  if (older.length > 0) return { kind: "redesigned", since };
  // The candidate loses nothing, so only the quarantine shows that it is the site that changed.
  const hasChanged =
    newer.some((page) => page.wasQuarantined) && pages.some((page) => page.at < since && page.hasBaselineRecords);
  return hasChanged ? { kind: "redesigned", since, readsBoth: true } : undefined;
}

/** Fixtures that were only refreshed, and that both builds read, are compared as any pages are. */
function isReplaced(life: Life): boolean {
  const has = (age: Age, fixture: string) => pagesOf(life, age).some((page) => page.fixture === fixture);
  const isRefreshed = fixturesOf(life, "added").length > 0 && fixturesOf(life, "dropped").length > 0;
  return isRefreshed && (has("older", "dropped") || has("newer", "added"));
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
export function sideOfRedesign(event: LifeEvent | undefined, { fixture, capturedAt }: SweptPage, age: Age | undefined) {
  if (event?.kind !== "redesigned") return undefined;
  if (event.since !== undefined) {
    const side = capturedAt < event.since ? "older" : "newer";
    return age === side && !(event.readsBoth && side === "older") ? age : undefined;
  }
  if (fixture === "dropped") return "older";
  return fixture === "added" && age !== "older" ? "newer" : undefined;
}
