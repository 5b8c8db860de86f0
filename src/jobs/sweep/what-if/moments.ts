import { inTurns } from "../../../core/model/collections.ts";
import { sides } from "../../../core/model/side.ts";
import { type TracedLine, traceLines } from "../../../core/proof/changed-code.ts";
import { pageText } from "../../../core/text/page-text.ts";
import type { MadeUpPage } from "../../../core/what-if/made-up.ts";
import { momentsOf } from "../../../core/what-if/moments.ts";
import { firstMoves, movesOf, speaksOfDates } from "../../../core/what-if/moves.ts";
import { addMoments } from "../../../core/what-if/other-moments.ts";
import { pagesForMoments, pagesForMoves } from "../../../core/what-if/specimens.ts";
import { yieldIfBusy } from "../../../system/yield.ts";
import { type Asking, readSpecimen, responsesOf } from "./asking.ts";

const linesAround = 12;

type Weighed = MadeUpPage & { weight: number };

/** First only the clock moves, and then the page's own dates with it. They get what is left, and half the budget at least. */
export async function tryOtherMoments(asking: Asking): Promise<void> {
  const { sweeping, measured, runs, terms, whatIf } = asking;
  const budget = sweeping.context.config.whatIf.moments;
  if (budget === 0) return;
  const lines = traceLines(measured.evidence.code.lines, measured.evidence.traces);
  const found = [];
  let left = budget;
  for (const pagesOf of [clockMoved, datesMoved]) {
    left = Math.max(left, budget / 2);
    const pages = inTurns(await pagesOf(asking, lines)).filter(({ weight }) => {
      left -= weight;
      return left >= 0;
    });
    found.push(...(await runs.run(pages)));
  }
  addMoments(whatIf, found, terms);
}

function clockMoved({ sweeping, specimens }: Asking, lines: TracedLine[]): Promise<Weighed[][]> {
  return Promise.all(
    pagesForMoments(specimens, lines).map(async (specimen, index, all) => {
      const { real, text, weight } = await readSpecimen(sweeping, specimen);
      return momentsOf(real, text, index / all.length).map((now) => ({ real, now, changes: [], weight }));
    }),
  );
}

async function datesMoved({ sweeping, specimens, linesOf }: Asking, lines: TracedLine[]): Promise<Weighed[][]> {
  const near = lines.flatMap(({ side, file, line }) =>
    linesOf(side, file).slice(Math.max(0, line - linesAround), line + linesAround),
  );
  // Of a changed package or data file, no line says what it handles.
  const most = lines.length === 0 || near.some(speaksOfDates) ? undefined : firstMoves;
  const chosen = pagesForMoves(specimens, lines);
  const moved: Weighed[][] = [];
  for (const [index, specimen] of chosen.entries()) {
    await yieldIfBusy();
    const { real, text, weight } = await readSpecimen(sweeping, specimen);
    const responses = (await responsesOf(sweeping, real)).map(({ body, headers }) => pageText(body, headers));
    const given = [text(), real.page.url, JSON.stringify(real.page.params), ...responses];
    const ran = sides.flatMap((side) => Object.keys(specimen.hits[side]).flatMap((file) => linesOf(side, file)));
    const moves = movesOf(real, given.join("\n"), [...near, ...ran].join("\n"), index / chosen.length);
    moved.push(moves.slice(0, most).map((page) => ({ ...page, weight })));
  }
  return moved;
}
