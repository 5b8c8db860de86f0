import { isDeepStrictEqual } from "node:util";
import { compareOutcomes } from "../../core/compare/compare.ts";
import { idOf } from "../../core/model/hash.ts";
import { isCacheable } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { SweptPage } from "../../core/model/planned-page.ts";
import { pageFor } from "../../core/model/planned-page.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { Side } from "../../core/model/side.ts";
import type { Confirmation } from "../../core/proof/confirm.ts";
import { aspectOf, confirmSample, widerSample } from "../../core/proof/confirm.ts";
import type { Judgement } from "../../core/verdict/judgement.ts";
import { sweptPage } from "../../store/sweep-pages.ts";
import { parsePages } from "../parsing/parse.ts";
import { onBothSides } from "./both-sides.ts";
import { cacheSalt, type Sweeping } from "./sweeping.ts";

/** The counters in the parser changed what it returns, as they do in a function that is turned into text. */
export const spoiledByInstruments = Symbol("spoiled by instruments");

/** Runs a sample again, with modules loaded anew and without instruments, to find what a build disagrees with itself on. */
export async function confirm(
  sweeping: Sweeping,
  judgement: Judgement,
  instrumented: boolean,
): Promise<Confirmation | typeof spoiledByInstruments> {
  sweeping.onProgress?.({ step: "confirm", done: 0, total: 0 });
  const tallies = judgement.grouping.tallies();
  const confirmation: Confirmation = { pages: 0, instability: { baseline: [], candidate: [] }, selfDifferences: [] };

  const sample = confirmSample(tallies, judgement.survey.quiet);
  const pages = pagesAt(sweeping, sample);
  const disputed = await confirmPages(sweeping, pages, confirmation);
  if (instrumented) {
    const blamed = await onBothSides(async (side) => disputed[side] && instrumentsAreToBlame(sweeping, side, pages));
    if (blamed.baseline || blamed.candidate) return spoiledByInstruments;
  }
  // What both builds keep between pages may show in one order only, and must not be blamed on the candidate.
  if (disputed.candidate) {
    const found = await disagreements(sweeping, "baseline", pages.toReversed(), "plain, in order");
    noteInstability(confirmation, "baseline", found);
  }
  const wider = widerSample(tallies, confirmation.instability).filter((position) => !sample.includes(position));
  await confirmPages(sweeping, pagesAt(sweeping, wider), confirmation);
  return confirmation;
}

/** Last first: state that a parser keeps between pages then shows, even where the sample is the whole plan. */
function pagesAt({ context, id }: Sweeping, positions: readonly number[]): SweptPage[] {
  const lastFirst = [...new Set(positions)].sort((a, b) => b - a);
  return lastFirst.flatMap((position) => sweptPage(context.store, id, position) ?? []);
}

/** Adds what it finds to `confirmation`, and says for each side whether it found anything. */
async function confirmPages(sweeping: Sweeping, pages: SweptPage[], confirmation: Confirmation) {
  confirmation.pages += pages.length;
  return onBothSides(async (side) => {
    const found = await disagreements(sweeping, side, pages, "plain");
    noteInstability(confirmation, side, found);
    return found.length > 0;
  });
}

function noteInstability(
  confirmation: Confirmation,
  side: Side,
  found: Awaited<ReturnType<typeof disagreements>>,
): void {
  const aspects = new Map(confirmation.instability[side].map((entry) => [String(entry), entry]));
  for (const { swept, difference } of found) {
    const entry: [string, string] = [swept.page.source, aspectOf(difference)];
    const isFirst = !aspects.has(String(entry));
    if (isFirst && side === "candidate") confirmation.selfDifferences.push({ position: swept.position, difference });
    aspects.set(String(entry), entry);
  }
  confirmation.instability[side] = [...aspects.values()];
}

/** Only when fresh modules give the first outcomes with instruments, and the same other ones twice without. */
async function instrumentsAreToBlame(sweeping: Sweeping, side: Side, pages: SweptPage[]): Promise<boolean> {
  if ((await disagreements(sweeping, side, pages, "instrumented")).length > 0) return false;
  const [first, second] = [
    await disagreements(sweeping, side, pages, "plain"),
    await disagreements(sweeping, side, pages, "plain again"),
  ];
  return first.length > 0 && first.every(({ again }) => isCacheable(again)) && isDeepStrictEqual(first, second);
}

type Rerun = "plain" | "plain again" | "plain, in order" | "instrumented";

function conditionsOf(sweeping: Sweeping, side: Side, rerun: Rerun, pages: Page[]) {
  return {
    // Each page may shape the next, so these outcomes hold for this sample alone. The next candidate often has the same.
    salt: idOf(rerun, side, pages, cacheSalt(sweeping)),
    instrument: rerun === "instrumented",
    fresh: true,
    // Only then is a value that each process has for itself told from one that the counters change.
    newProcess: rerun !== "plain",
  };
}

async function disagreements(sweeping: Sweeping, side: Side, sample: SweptPage[], rerun: Rerun) {
  const pages = sample.filter(({ onlyBaseline }) => side === "baseline" || !onlyBaseline);
  const { context, executor, builds, plan, signal } = sweeping;
  const given = pages.map((swept) => pageFor(side, swept));
  const options = { ...conditionsOf(sweeping, side, rerun, given), signal };
  const { results } = await parsePages(context, executor, builds[side], given, options);
  return pages.flatMap((swept, index) => {
    const again = (results[index] as PageResult).outcome;
    const { differences } = compareOutcomes(swept[side].outcome, again, plan.settings);
    return differences.map((difference) => ({ swept, again, difference }));
  });
}
