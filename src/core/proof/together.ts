import type { Difference } from "../compare/compare.ts";
import { showPair } from "../model/change.ts";
import { groupBy } from "../model/collections.ts";
import { idOf } from "../model/hash.ts";
import { canonical } from "../model/json.ts";
import type { Page } from "../model/page.ts";
import type { PlannedPage } from "../model/planned-page.ts";
import { pageFor } from "../model/planned-page.ts";
import type { Side } from "../model/side.ts";

// Many scrapers run all their sites in one process that lives on. There one site's code can change another's records.

const mostSources = 64;
const laterMs = 24 * 3_600_000;

/** The builds differ when one process parses several sources, in a way that they do not when each runs alone. */
export interface SharedState {
  /** The first source whose records show it, and the one whose page had to come before. They may be the same. */
  source: string;
  after: string;
  /** The first difference, in words. */
  example: string;
  /** The other sources whose records show it. */
  others: string[];
  /** It shows in a program's second run. */
  isProgram?: true;
}

/** One page of the process's life. */
export interface Step {
  planned: PlannedPage;
  isRepeat: boolean;
}

/** A page of each changed source, a page of each other one, and then the first ones again. `tiers` holds the changed ones, the likeliest first. */
export function stepsOf(pages: readonly PlannedPage[], tiers: readonly ReadonlySet<string>[]): Step[] {
  const candidates = pages.filter(
    ({ onlyBaseline, fixture, page }) => !onlyBaseline && fixture !== "dropped" && !page.program,
  );
  const chosen = [...groupBy(candidates, ({ page }) => page.source).values()]
    .flatMap((own) => own.find(({ newest }) => newest) ?? own.slice(-1))
    .map((planned) => ({ planned, lot: idOf(planned.page.source) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ planned }) => planned);
  const inTiers = tiers.map((tier) => chosen.filter(({ page }) => tier.has(page.source)));
  const changed = inTiers.find((own) => own.length > 0)?.slice(0, mostSources) ?? [];
  if (changed.length === 0) return [];
  const others = [...new Set([...inTiers.flat(), ...chosen])].filter((page) => !changed.includes(page));
  return [
    ...[...changed, ...others.slice(0, mostSources)].map((planned) => ({ planned, isRepeat: false })),
    ...changed.map((planned) => ({ planned, isRepeat: true })),
  ];
}

/** A program's life is a second run beside the files of its first, such as a list of what it has seen. */
export function programStepsOf(pages: readonly PlannedPage[], changed: ReadonlySet<string>): Step[] {
  const isDue = ({ newest, page: { source, program } }: PlannedPage) =>
    newest && changed.has(source) && program !== undefined && program.stopWhenIdleMs === undefined;
  return pages.filter((page) => isDue(page) && !page.onlyBaseline).map((planned) => ({ planned, isRepeat: false }));
}

/** `timezone` is that of the process, which has only one. */
export function pageOfStep(side: Side, { planned, isRepeat }: Step, timezone: string, isTogether: boolean): Page {
  const page = pageFor(side, planned);
  const { program } = page;
  if (!program) return { ...page, now: page.now + (isRepeat ? laterMs : 0), timezone };
  const twice = { ...program, run: `(${program.run}\n) && (${program.run}\n)`, timeoutMs: 2 * program.timeoutMs };
  return isTogether ? { ...page, program: twice } : page;
}

/**
 * The differences between the builds that show only together. One that shows alone too may take another value where
 * the baseline's own records depend on what came before, which `ofBaseline` lists.
 */
export function onlyTogether(together: Difference[], alone: Difference[], ofBaseline: Difference[]): Difference[] {
  const placeOf = ({ kind, key, field }: Difference) => canonical([kind, key, field ?? null]);
  const wholeOf = (one: Difference) => canonical([placeOf(one), one.before ?? null, one.after ?? null]);
  const [places, wholes] = [new Set(alone.map(placeOf)), new Set(alone.map(wholeOf))];
  const unsteady = new Set(ofBaseline.map(placeOf));
  return together.filter(
    (one) => !wholes.has(wholeOf(one)) && !(places.has(placeOf(one)) && unsteady.has(placeOf(one))),
  );
}

export function describeShared({ kind, field, before, after }: Difference): string {
  const [was, is] = showPair(before, after);
  if (kind === "removed") return `the new parser loses the record ${was}`;
  if (kind === "added") return `the new parser adds the record ${is}`;
  const what =
    field ?? { request: "the request", layout: "the layout", reordered: "the order" }[kind as string] ?? "the result";
  return `${what} is ${is}, where the old parser gives ${was}`;
}
