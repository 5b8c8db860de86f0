import type { Unexercised } from "../intents/intent.ts";
import { ownEntry } from "../model/collections.ts";
import type { Plan } from "../model/plan.ts";
import { globMatches } from "../text/pattern.ts";
import type { SideHits, TracedLine } from "./changed-code.ts";
import { ran, touches, traceLines } from "./changed-code.ts";
import type { Evidence } from "./evidence.ts";

/** What a sweep has measured of the changed code. */
export interface Measured {
  plan: Plan;
  evidence: Evidence;
  /** The code that ran on pages that count as evidence. */
  onPages: SideHits;
  /** The sources that only the candidate reads. */
  newSources: ReadonlySet<string>;
}

/** One function's part of a changed line. */
export interface ChangedPart extends TracedLine {
  index: number;
  /** The sources that are known to reach it. */
  sources: string[];
  /** Only new or redesigned sources do, where the baseline has nothing to be compared with. */
  isNew: boolean;
  /** `varied`: some of it ran only on made-up pages. */
  standing: "ran" | "atImport" | "varied" | "untested" | "withoutPages" | "outside";
  /** Its changed tokens that ran nowhere. */
  missed: { point: number | undefined; onlyReports: boolean }[];
  excuse?: string;
}

/** Gives all changed code its standing: tested, untested, a parser without pages, or outside every source's reach. */
export function changedParts(measured: Measured): ChangedPart[] {
  const { code, reach, traces, whatIf } = measured.evidence;
  const sourcesOf = new Map<number, string[]>();
  for (const { sources, lines, unsure } of reach?.reached ?? []) {
    for (const index of unsure ? [] : lines) sourcesOf.set(index, [...(sourcesOf.get(index) ?? []), ...sources]);
  }
  const real = [measured.onPages, { baseline: traces.baseline.atImport, candidate: traces.candidate.atImport }];
  return traceLines(code.lines, traces).map((line, index) => {
    const sources = sourcesOf.get(index) ?? [];
    const missed = missedOn(line, whatIf ? [...real, whatIf.ran] : real);
    const isVaried = missed.length === 0 && missedOn(line, real).length > 0;
    const standing = standingOf(line, sources, missed.length > 0 ? "untested" : isVaried ? "varied" : "ran", measured);
    const isNew =
      sources.length > 0 &&
      sources.every((source) => measured.newSources.has(source) || eventOf(source, measured)?.kind === "redesigned");
    return { ...line, index, sources, isNew, standing, missed, excuse: excuseFor(line, sources, measured) };
  });
}

function missedOn(line: TracedLine, runs: SideHits[]): ChangedPart["missed"] {
  return line.columns.flatMap((column, place) => {
    const point = line.pointOfColumn[place];
    const hasRun = line.loaded && (point === undefined || runs.some((hits) => ran(line, point, hits)));
    return hasRun ? [] : { point, onlyReports: line.onlyReports?.includes(column) ?? false };
  });
}

function standingOf(
  line: TracedLine,
  sources: string[],
  runs: "ran" | "varied" | "untested",
  { evidence, onPages }: Measured,
): ChangedPart["standing"] {
  const isTouched = touches(line, onPages);
  if (runs === "ran" && isTouched) return "ran";
  if (evidence.reach?.withoutPages.includes(line.file)) return "withoutPages";
  if (sources.length === 0 && !isTouched) return "outside";
  return runs === "ran" ? "atImport" : runs;
}

function eventOf(source: string, { evidence: { rulings } }: Measured) {
  return ownEntry(rulings.events, source);
}

function excuseFor(line: TracedLine, sources: string[], measured: Measured): string | undefined {
  if (measured.plan.reverts) return "it takes a release back";
  const events = sources.map((source) => eventOf(source, measured));
  const [first] = events;
  if (line.side === "baseline" && first && !events.includes(undefined)) return `its source is ${first.kind}`;
  return listedUnder(measured.plan.unexercised, line.file, line.function?.name);
}

export function listedUnder(unexercised: readonly Unexercised[], file: string, name?: string): string | undefined {
  return unexercised.find((entry) => globMatches(entry.file, file) && (entry.function ?? name) === name)?.reason;
}
