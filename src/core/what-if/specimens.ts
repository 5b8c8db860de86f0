import { recordsOf } from "../compare/compare.ts";
import { entryOf, union } from "../model/collections.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { type SideHits, type TracedLine, touches } from "../proof/changed-code.ts";

const mostForASource = 24;
const mostForMoments = 4;
const mostForMoves = 12;

/** A compared page that stands for all those of its source which ran the same code. */
export interface Specimen {
  position: number;
  source: string;
  hits: SideHits;
  readsClock: boolean;
  /** The builds differ on it. */
  differs: boolean;
  records: number;
  newest: boolean;
}

/** Gathers the real pages that what-if may start from. */
export class Specimens {
  readonly #bySource = new Map<string, Map<string, Specimen>>();

  add({ position, page, newest, baseline, candidate }: SweptPage, differs: boolean): void {
    if (baseline.outcome.kind !== "records" || candidate.outcome.kind !== "records") return;
    const hits = { baseline: baseline.hits ?? {}, candidate: candidate.hits ?? {} };
    const readsClock = Boolean(baseline.staged?.readsClock || candidate.staged?.readsClock);
    const records = recordsOf(candidate.outcome).length;
    const specimen = { position, source: page.source, hits, readsClock, differs, records, newest };
    const own = entryOf(this.#bySource, page.source, () => new Map<string, Specimen>());
    const likeness = JSON.stringify([hits, readsClock, differs]);
    const known = own.get(likeness);
    if (known ? bestFirst(specimen, known) < 0 : own.size < mostForASource) own.set(likeness, specimen);
  }

  /** The best first. */
  all(): Specimen[] {
    return [...this.#bySource.values()].flatMap((own) => [...own.values()]).sort(bestFirst);
  }
}

/** A newest page is the likeliest to be like the next, and one with more records has more to vary. */
function bestFirst(a: Specimen, b: Specimen): number {
  return Number(b.newest) - Number(a.newest) || b.records - a.records || a.position - b.position;
}

/** Of the pages that read the clock, those that run the changed code. Where some of it ran on none, any may come to. */
export function pagesForMoments(specimens: readonly Specimen[], lines: readonly TracedLine[]): Specimen[] {
  const reading = specimens.filter(({ readsClock }) => readsClock);
  const running = reading.filter(({ hits }) => lines.some((line) => touches(line, hits)));
  const isAllRun = lines.every((line) => running.some(({ hits }) => touches(line, hits)));
  return unlikeEachOther(running.length > 0 && isAllRun ? running : reading, mostForMoments, codeAndSource);
}

/** Code that handles dates often reads no clock. So these are pages that between them meet each changed line, or its file. */
export function pagesForMoves(specimens: readonly Specimen[], lines: readonly TracedLine[]): Specimen[] {
  const linesMet = ({ hits }: Specimen) =>
    lines.flatMap((line, index) =>
      touches(line, hits) ? [`${index}`, line.file] : line.file in hits[line.side] ? line.file : [],
    );
  const meeting = specimens.filter((specimen) => linesMet(specimen).length > 0);
  const isAllMet = lines.every(({ side, file }) => meeting.some(({ hits }) => file in hits[side]));
  const unlike = unlikeEachOther(meeting.length > 0 && isAllMet ? meeting : specimens, mostForMoments, codeAndSource);
  return union(unlikeEachOther(meeting, mostForMoves, linesMet), unlike).slice(0, mostForMoves);
}

function codeAndSource({ hits, source }: Specimen): string[] {
  return [source, ...Object.entries(hits.candidate).flatMap(([file, own]) => own.map((point) => `${file} ${point}`))];
}

/** At most `most` of them, which together have as many facts as can be. */
function unlikeEachOther(
  specimens: readonly Specimen[],
  most: number,
  factsOf: (one: Specimen) => string[],
): Specimen[] {
  const seen = new Set<string>();
  const left = new Map(specimens.map((specimen) => [specimen, factsOf(specimen)]));
  const chosen: Specimen[] = [];
  while (chosen.length < most) {
    const gains = [...left].map(([specimen, facts]) => ({ specimen, gain: facts.filter((fact) => !seen.has(fact)) }));
    const [best] = gains.sort((a, b) => b.gain.length - a.gain.length);
    if (!best || best.gain.length === 0) break;
    for (const fact of best.gain) seen.add(fact);
    chosen.push(best.specimen);
    left.delete(best.specimen);
  }
  return chosen;
}
