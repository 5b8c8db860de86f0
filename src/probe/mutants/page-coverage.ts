import { recordsOf } from "../../core/compare/compare.ts";
import { score } from "../../core/golden/score.ts";
import { chunks, entryOf, groupBy } from "../../core/model/collections.ts";
import { idOf } from "../../core/model/hash.ts";
import { isCacheable, type Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { listSome, plural } from "../../core/text/words.ts";
import type { GoldenInput, ProbePages } from "../job/pages.ts";
import { inSlots } from "../job/slots.ts";
import type { Question } from "../rules/mutants.ts";
import { goldenJudge, type Judge, mostVariedFirst, sweepJudge } from "../rules/questions.ts";
import { CannotTell } from "../rules/report.ts";
import type { Harness } from "./harness.ts";
import { noReach, outsidePages, quotesSwitches, type ReachedMarks, reachByPage } from "./switches.ts";

/** A page that passed with nothing planted. */
export interface CoveringPage {
  page: Page;
  judge: Judge;
  /** The mutants that it reaches, each with about how often. */
  reaches: Map<string, number>;
}

/** What the clean run showed. */
export interface PageCoverage {
  /** A question that cannot be asked is left out. */
  coveringPages: Partial<Record<Question, CoveringPage[]>>;
  /** Mutants whose code runs once in a process, as it loads or into a cache. Switching them on later shows nothing. */
  once: Map<string, number>;
  check: string;
  notes: string[];
}

interface Parsed {
  outcome: Outcome;
  reaches: CoveringPage["reaches"];
}

export const batchSize = 32;

/** Parses every page with nothing planted. Throws unless the check passes. */
export async function measureCoverage(
  probePages: ProbePages,
  harnesses: Harness[],
  onProgress: (done: number, total: number) => void,
): Promise<PageCoverage> {
  const { parser, compare } = probePages.context.config;
  const [once, repeated] = [new Map<string, number>(), new Set<string>()];
  // Most pages run the same code as many others, and share one copy of what they reach.
  const alike = new Map<string, CoveringPage["reaches"]>();
  const parse = async (batch: Page[], harness: Harness): Promise<Parsed[]> =>
    (await parseClean(harness, batch, once, repeated)).map(({ outcome, reach: { counts } }) => ({
      outcome,
      reaches: entryOf(alike, idOf([...counts].sort()), () => counts),
    }));
  const parseAll = async (items: { page: Page }[]) => {
    const pages = items.map(({ page }) => page);
    const progress = (done: number) => onProgress(Math.min(done * batchSize, pages.length), pages.length);
    return (await inSlots(harnesses, chunks(pages, batchSize), parse, progress)).flat();
  };

  const onGolden = await parseAll(probePages.golden);
  const golden = probePages.golden.map(({ page, cases }, index) => {
    const { outcome, reaches } = onGolden[index] as Parsed;
    return { page, cases, outcome, judge: goldenJudge(cases), reaches };
  });
  requireGoldenPasses(golden);
  const cases = golden.flatMap((each) => each.cases).filter(({ knownFailure }) => knownFailure === undefined).length;

  const onSnapshots = await parseAll(probePages.snapshots);
  const swept = probePages.snapshots.flatMap(({ page, snapshot }, index) => {
    const { outcome, reaches } = onSnapshots[index] as Parsed;
    const judge = sweepJudge(snapshot, outcome, { key: parser.key, rules: compare });
    return isSteady(outcome) ? [{ page, outcome, judge, reaches }] : [];
  });
  const hasRecords = swept.some(({ outcome }) => recordsOf(outcome).length > 0);
  if (cases === 0 && !hasRecords) {
    throw new CannotTell(
      "With nothing planted, no golden case passes and no snapshot gives a record. See why with `sweepgate try`.",
    );
  }

  const leftOut = probePages.snapshots.length - (hasRecords ? swept.length : 0);
  const asked = [cases > 0 && plural(cases, "golden case"), hasRecords && plural(swept.length, "snapshot")];
  return {
    coveringPages: { ...(cases > 0 && { golden: ordered(golden) }), ...(hasRecords && { sweep: ordered(swept) }) },
    once,
    check: asked.filter(Boolean).join(" and "),
    notes: leftOut > 0 ? [`Left out: ${plural(leftOut, "snapshot")} that a sweep could not compare.`] : [],
  };
}

/** A page that reaches new code is parsed a second time, which shows the code that does not run again. */
async function parseClean(
  harness: Harness,
  pages: Page[],
  once: Map<string, number>,
  repeated: Set<string>,
): Promise<{ outcome: Outcome; reach: ReachedMarks }[]> {
  const noteOnce = (id: string, count: number) => once.set(id, Math.max(count, once.get(id) ?? 0));
  const parse = async (some: Page[]) => {
    const { results, tags, lines } = await harness.parse(some, { mutant: "", limit: null });
    const reaches = reachByPage(lines);
    for (const [id, count] of reaches.get(outsidePages)?.counts ?? []) noteOnce(id, count);
    return results.map(({ outcome }, index) => ({ outcome, reach: reaches.get(`${tags[index]}`) ?? noReach() }));
  };
  const parsed = await parse(pages);
  for (const [index, { reach }] of parsed.entries()) {
    for (const id of reach.inImport) noteOnce(id, reach.counts.get(id) ?? 1);
    const fresh = [...reach.counts].filter(([id]) => !repeated.has(id) && !once.has(id));
    const [again] = fresh.length > 0 ? await parse(pages.slice(index, index + 1)) : [];
    for (const [id, count] of fresh) {
      if (again?.reach.counts.has(id)) repeated.add(id);
      else noteOnce(id, count);
    }
  }
  return parsed;
}

function requireGoldenPasses(pages: (GoldenInput & { outcome: Outcome; judge: Judge })[]): void {
  const wrong = pages.flatMap(({ cases, outcome }) =>
    cases.filter((golden) => score(golden, outcome).passed === (golden.knownFailure !== undefined)).map(({ id }) => id),
  );
  if (wrong.length === 0) return;
  const example = pages.map(({ judge, outcome }) => judge(outcome)?.why).find(Boolean);
  throw new CannotTell(
    `With nothing planted, the golden set fails on ${listSome(wrong)}, so it would seem to catch every mutant. ` +
      `Make \`sweepgate golden eval\` pass first.${example ? `\n  ${example}` : ""}`,
  );
}

function isSteady(outcome: Outcome): boolean {
  if (outcome.kind === "failure" && quotesSwitches(outcome.message)) return false;
  return isCacheable(outcome) && !outcome.unanswered;
}

function ordered(coveringPages: CoveringPage[]): CoveringPage[] {
  return mostVariedFirst(groupBy(coveringPages, ({ reaches }) => reaches).values());
}
