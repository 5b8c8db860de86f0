import { entryOf, groupBy } from "../model/collections.ts";
import { holds } from "../model/coverage.ts";
import type { Evidence } from "../proof/evidence.ts";
import type { Goal, LinesOf } from "./goals.ts";
import { addHintsAround, type Hints, noHints, offer } from "./hints.ts";
import type { Specimen } from "./specimens.ts";

const mostStarts = 24;
const mostFurther = 6;
const mostCallers = 4;

/** For each real page to vary, the goals that it comes nearest to. A goal has two pages, where two sources can reach it. */
export function nearestPages(
  goals: readonly Goal[],
  specimens: readonly Specimen[],
  evidence: Evidence,
): Map<Specimen, Goal[]> {
  const chosen = new Map<Specimen, Goal[]>();
  for (const turn of [0, 1]) {
    for (const goal of goals) {
      const taken = [...chosen].filter(([, own]) => own.includes(goal)).map(([{ source }]) => source);
      const nearness = nearnessTo(goal, evidence);
      const [best] = specimens
        .filter(({ source }) => goal.sources.includes(source) && !taken.includes(source))
        .filter((specimen) => chosen.size < (turn === 0 ? mostStarts : mostFurther) || chosen.has(specimen))
        .map((specimen) => ({ specimen, near: nearness(specimen) + (chosen.has(specimen) ? 0.5 : 0) }))
        .sort((a, b) => b.near - a.near);
      if (best) entryOf(chosen, best.specimen, () => []).push(goal);
    }
  }
  return chosen;
}

/** For goals that those pages did not reach: pages of other sources that ran other code, and so may give it other values. */
export function furtherPages(
  goals: readonly Goal[],
  specimens: readonly Specimen[],
  tried: readonly Specimen[],
): Map<Specimen, Goal[]> {
  const goalsOf = ({ source }: Specimen) => goals.filter(({ sources }) => sources.includes(source));
  const codeOf = ({ hits }: Specimen) => Object.keys(hits.candidate).sort().join();
  const others = specimens.filter(
    (specimen) => goalsOf(specimen).length > 0 && !tried.some((one) => codeOf(one) === codeOf(specimen)),
  );
  const unlike = [...groupBy(others, codeOf).values()].flatMap((own) => own.slice(0, 1));
  return new Map(unlike.slice(0, mostFurther).map((specimen) => [specimen, goalsOf(specimen)]));
}

/** How many of the functions, statements and branches around a goal a page ran. */
function nearnessTo({ side, file, line, point }: Goal, { traces }: Evidence): (specimen: Specimen) => number {
  const points = traces[side].loaded[file] ?? [];
  const start = points[point ?? -1]?.start;
  const around = points.flatMap((one, index) =>
    (start ? holds(one, start) : one.start[0] <= line && line <= one.end[0]) ? index : [],
  );
  return ({ hits, records }) => {
    const ran = hits[side][file];
    return (ran ? 1 + around.filter((index) => ran.includes(index)).length : 0) + (records > 0 ? 1 : 0);
  };
}

/** What the code around some goals looks for in a page, and the code around the calls of their functions. */
export function hintsFor(goals: readonly Goal[], { hits }: Specimen, evidence: Evidence, linesOf: LinesOf): Hints {
  const hints = noHints();
  const seen = new Set<string>();
  const addAround = (side: Goal["side"], file: string, line: number) => {
    if (!seen.has(`${side} ${file} ${line}`)) addHintsAround(hints, linesOf(side, file), line);
    seen.add(`${side} ${file} ${line}`);
  };
  for (const { side, file, line, index, point, texts, entry } of goals) {
    for (const [place, text] of texts.entries()) offer(hints.texts, [text], 0.6 + place / 20);
    if (entry === undefined) addAround(side, file, line);
    const changed = evidence.code.lines[index ?? -1];
    // A table's entry is reached by its key, which need not stand in quotes.
    if (evidence.traces[side].loaded[file]?.[point ?? -1]?.kind === "entry")
      offer(hints.texts, linesOf(side, file)[line - 1]?.match(/[\w$]+(?=:\s)/g) ?? [], 0.6);
    // A function is used where it is called, a top-level value where its name stands, and a data file where it is read.
    const name =
      entry === undefined
        ? (changed?.function?.name ?? nameDefinedAt(linesOf(side, file), line))
        : file.replace(/.*\//, "");
    if (!name || seen.has(name)) continue;
    seen.add(name);
    const users = Object.keys(hits[side]).flatMap((user) =>
      linesOf(side, user).flatMap((text, at) =>
        text.includes(name) && !/^import\b/.test(text) ? { user, at: at + 1 } : [],
      ),
    );
    for (const { user, at } of users.slice(0, mostCallers)) addHintsAround(hints, linesOf(side, user), at, 1.5);
  }
  return hints;
}

function nameDefinedAt(lines: readonly string[], line: number): string | undefined {
  const start = lines.slice(0, line).findLast((text) => /^\w/.test(text));
  return /^(?:export )?(?:const |let |var )?([\w$]+)/.exec(start ?? "")?.[1];
}
