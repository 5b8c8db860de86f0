import { recordsOf } from "../../../core/compare/compare.ts";
import { changedParts } from "../../../core/proof/standings.ts";
import { pageEncoding } from "../../../core/text/page-text.ts";
import { clip } from "../../../core/text/words.ts";
import { type Goal, goalsOf } from "../../../core/what-if/goals.ts";
import { paramsBody } from "../../../core/what-if/params.ts";
import type { Start } from "../../../core/what-if/search.ts";
import { isSoughtInFull, optionalShare, Search } from "../../../core/what-if/search.ts";
import type { Specimen } from "../../../core/what-if/specimens.ts";
import { furtherPages, hintsFor, nearestPages } from "../../../core/what-if/starts.ts";
import { type Asking, readSpecimen, responsesOf } from "./asking.ts";
import { entryGoals } from "./data-files.ts";

/** A larger body is only varied as a whole. */
const largestCutUp = 4 * 2 ** 20;
/** A change to several files gets the runs for each, up to this many times. */
const mostBudgets = 4;

export async function tryVariations(asking: Asking): Promise<void> {
  const { sweeping, specimens, measured, terms, runs, whatIf, linesOf } = asking;
  const parts = changedParts(measured);
  const goals: Goal[] = [
    ...goalsOf(parts, measured, specimens, linesOf),
    // A handler that is empty has no code to reach, and hides an error all the same.
    ...parts.flatMap(({ side, file, line, index, sources, text, points: [point] }) =>
      /\b(catch|suppress|allSettled)\b/.test(text) && point !== undefined
        ? { side, file, line, index, sources, point, texts: [], isRequired: false }
        : [],
    ),
    ...(await entryGoals(asking, linesOf)),
  ];
  const files = new Set(goals.map(({ file }) => file));
  const budget = sweeping.context.config.whatIf.variations * Math.min(files.size, mostBudgets);

  const search = new Search(goals, budget, whatIf, terms, (pages) => runs.run(pages));
  const startsFrom = (pages: Map<Specimen, Goal[]>) =>
    Promise.all([...(budget > 0 ? pages : [])].map(([specimen, own]) => startFrom(asking, specimen, own)));
  const nearest = nearestPages(goals, specimens, measured.evidence);
  await search.vary(await startsFrom(nearest), optionalShare);
  const left = goals.filter((goal) => isSoughtInFull(goal) && !search.reached.has(goal));
  await search.vary(await startsFrom(furtherPages(left, specimens, [...nearest.keys()])), 1);
  await search.conclude();
  whatIf.unusedEntries = goals.flatMap((goal) =>
    goal.entry !== undefined && goal.isRequired && !search.reached.has(goal)
      ? { file: goal.file, text: goal.entry }
      : [],
  );
}

/** The page is varied, and so are the first responses that its parser may ask for. */
async function startFrom({ sweeping, measured, linesOf }: Asking, specimen: Specimen, goals: Goal[]): Promise<Start> {
  const { Body } = await import("../../../core/what-if/body.ts");
  const { variationsOf, variationsOfParams } = await import("../../../core/what-if/variations.ts");
  const { real, bytes, weight } = await readSpecimen(sweeping, specimen);
  const { page } = real;
  const hints = hintsFor(goals, specimen, measured.evidence, linesOf);
  const records = recordsOf(real.candidate.outcome);
  const vary = (blob: string, body: Uint8Array, encoding: string, owner: string) =>
    variationsOf(new Body(blob, body, encoding, body.length <= largestCutUp), owner, records, hints);

  const variations = vary(page.blob, bytes, pageEncoding(bytes, page.headers, page.encoding), "the page");
  for (const { blob, url, headers, body } of await responsesOf(sweeping, real))
    variations.push(...vary(blob, body, pageEncoding(body, headers), `the response from ${clip(url, 80)}`));
  if (!real.baselinePage && goals.some(({ isRequired }) => isRequired)) {
    const params = paramsBody(page);
    variations.push(...variationsOfParams(new Body(params.blob, params.bytes, "utf-8"), hints));
  }
  return { real, goals, weight, variations: variations.sort((a, b) => a.cost - b.cost) };
}
