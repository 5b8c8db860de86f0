import { join } from "node:path";
import { readIfFile } from "../../../builds/packages.ts";
import { recordsOf } from "../../../core/compare/compare.ts";
import { entryOf } from "../../../core/model/collections.ts";
import { changedParts } from "../../../core/proof/standings.ts";
import { pageEncoding } from "../../../core/text/page-text.ts";
import { clip } from "../../../core/text/words.ts";
import { type Goal, goalsOf, type LinesOf } from "../../../core/what-if/goals.ts";
import { paramsBody } from "../../../core/what-if/params.ts";
import type { Start } from "../../../core/what-if/search.ts";
import { optionalShare, Search } from "../../../core/what-if/search.ts";
import type { Specimen } from "../../../core/what-if/specimens.ts";
import { furtherPages, hintsFor, nearestPages } from "../../../core/what-if/starts.ts";
import { buildFiles } from "../../parsing/builds.ts";
import { onBothSides } from "../both-sides.ts";
import { type Asking, readSpecimen } from "./asking.ts";
import { entryGoals } from "./data-files.ts";

const mostResponses = 2;
/** A larger body is only varied as a whole. */
const largestCutUp = 4 * 2 ** 20;
/** A change to several files gets the runs for each, up to this many times. */
const mostBudgets = 4;

export async function tryVariations(asking: Asking): Promise<void> {
  const { sweeping, specimens, measured, terms, runs, whatIf } = asking;
  const linesOf = await lineReader(asking);
  const goals = [
    ...goalsOf(changedParts(measured), measured, specimens, linesOf),
    ...(await entryGoals(asking, linesOf)),
  ];
  const files = new Set(goals.map(({ file }) => file));
  const budget = sweeping.context.config.whatIf.variations * Math.min(files.size, mostBudgets);

  const search = new Search(goals, budget, whatIf, terms, (pages) => runs.run(pages));
  const startsFrom = (pages: Map<Specimen, Goal[]>) =>
    Promise.all([...(budget > 0 ? pages : [])].map(([specimen, own]) => startFrom(asking, specimen, own, linesOf)));
  const nearest = nearestPages(goals, specimens, measured.evidence);
  await search.vary(await startsFrom(nearest), optionalShare);
  const left = goals.filter((goal) => goal.isRequired && !search.reached.has(goal));
  await search.vary(await startsFrom(furtherPages(left, specimens, [...nearest.keys()])), 1);
  await search.conclude();
  whatIf.unusedEntries = goals.flatMap((goal) =>
    goal.entry !== undefined && goal.isRequired && !search.reached.has(goal)
      ? { file: goal.file, text: goal.entry }
      : [],
  );
}

async function lineReader({ sweeping: { context, builds } }: Asking): Promise<LinesOf> {
  const files = await onBothSides((side) => buildFiles(context, builds[side]));
  const known = new Map<string, string[]>();
  return (side, file) =>
    entryOf(known, `${side} ${file}`, () => {
      const { root, files: own } = files[side];
      return Object.hasOwn(own, file) ? readIfFile(join(root, file)).split(/\r\n?|\n/) : [];
    });
}

/** The page is varied, and so are the first responses that its parser may ask for. */
async function startFrom(
  { sweeping, measured }: Asking,
  specimen: Specimen,
  goals: Goal[],
  linesOf: LinesOf,
): Promise<Start> {
  const { Body } = await import("../../../core/what-if/body.ts");
  const { variationsOf, variationsOfParams } = await import("../../../core/what-if/variations.ts");
  const { real, bytes, weight } = await readSpecimen(sweeping, specimen);
  const { page } = real;
  const hints = hintsFor(goals, specimen, measured.evidence, linesOf);
  const records = recordsOf(real.candidate.outcome);
  const vary = (blob: string, body: Uint8Array, encoding: string, owner: string) =>
    variationsOf(new Body(blob, body, encoding, body.length <= largestCutUp), owner, records, hints);

  const variations = vary(page.blob, bytes, pageEncoding(bytes, page.headers, page.encoding), "the page");
  const responses = [...page.declared, ...page.recorded].filter(({ blob }) => blob !== null && blob !== page.blob);
  for (const { blob, url, headers } of responses.slice(0, mostResponses)) {
    const body = await sweeping.context.store.blobs.get(blob as string);
    variations.push(...vary(blob as string, body, pageEncoding(body, headers), `the response from ${clip(url, 80)}`));
  }
  if (!real.baselinePage && goals.some(({ isRequired }) => isRequired)) {
    const params = paramsBody(page);
    variations.push(...variationsOfParams(new Body(params.blob, params.bytes, "utf-8"), hints));
  }
  return { real, goals, weight, variations: variations.sort((a, b) => a.cost - b.cost) };
}
