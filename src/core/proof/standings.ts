import type { Unexercised } from "../intents/intent.ts";
import { ownEntry } from "../model/collections.ts";
import type { CodePlace } from "../model/coverage.ts";
import type { Plan } from "../model/plan.ts";
import { globMatches } from "../text/pattern.ts";
import type { SideHits, TracedLine } from "./changed-code.ts";
import { ran, touches, traceLines } from "./changed-code.ts";
import { changedFilesOf, type Evidence, usersOf } from "./evidence.ts";

/** What a sweep has measured of the changed code. */
export interface Measured {
  plan: Plan;
  evidence: Evidence;
  /** The code that ran on pages that gave compared records. */
  onPages: SideHits;
  /** The sources that only the candidate reads. */
  newSources: ReadonlySet<string>;
  /** The sources on whose pages the builds differ. */
  differing: ReadonlySet<string>;
}

/** One function's part of a changed line. */
export interface ChangedPart extends TracedLine {
  index: number;
  /** The sources that load its file. */
  sources: string[];
  /** Only new or redesigned sources run its file. The baseline has nothing to compare there, and a person reviews them. */
  isNew: boolean;
  /** The first three are tested. `varied`: some of it ran only on made-up pages. */
  standing: "ran" | "atImport" | "varied" | "untested" | "notSwept";
  missed: Missed[];
  excuse?: string;
}

/** A changed token that no page has run or used. */
export interface Missed {
  /** It is tested when a page runs one of these. */
  places: CodePlace[];
  /** It ran as its file loaded, and only waits for a page to use it. */
  isValue: boolean;
  log?: "safe" | "mayThrow";
}

/** Gives all changed code its standing: tested, untested or not swept. */
export function changedParts(measured: Measured): ChangedPart[] {
  const { evidence, onPages, newSources } = measured;
  const { code, traces, whatIf } = evidence;
  const felt = linesFeltAlone(measured);
  return traceLines(code.lines, traces).map((line, index) => {
    const missedIn = (runs: SideHits[]) =>
      missedOn(line, runs, evidence).filter(({ isValue }) => !(isValue && felt.has(index)));
    const missedOnReal = missedIn([onPages]);
    const missed = whatIf ? missedIn([onPages, whatIf.ran]) : missedOnReal;
    const tested = missedOnReal.length > 0 ? "varied" : touches(line, onPages) ? "ran" : "atImport";
    const standing = missed.length > 0 ? standingOfMissed(line, onPages) : tested;

    const { loadedBy: sources, runBy } = usersOf(evidence, line.file);
    const owners = runBy.length > 0 ? runBy : sources;
    const isReviewed = (source: string) =>
      newSources.has(source) || ownEntry(evidence.rulings.events, source)?.kind === "redesigned";
    const isNew = owners.length > 0 && owners.every(isReviewed);
    return { ...line, index, sources, isNew, standing, missed, excuse: excuseFor(line, missed, measured) };
  });
}

function missedOn(line: TracedLine, runs: SideHits[], { traces }: Evidence): Missed[] {
  const atImport = { baseline: traces.baseline.atImport, candidate: traces.candidate.atImport };
  const hasRun = ([file, point]: CodePlace) => runs.some((hits) => hits[line.side][file]?.includes(point));
  return line.columns.flatMap((column, place): Missed | [] => {
    const point = line.pointOfColumn[place];
    const log = line.logs?.find(([at]) => at === column)?.[1];
    if (!line.loaded) return { places: [], isValue: false, log };
    if (point !== undefined && hasRun([line.file, point])) return [];
    const value = line.values?.find(({ columns }) => columns.includes(column));
    const hasLoaded = point === undefined || ran(line, point, atImport);
    if (!value) return hasLoaded ? [] : { places: [[line.file, point]], isValue: false, log };
    const isUsed = value.usedWhere.some((places) => places.every(hasRun));
    return isUsed ? [] : { places: value.usedWhere.flatMap((places) => places.slice(0, 1)), isValue: true, log };
  });
}

/** What is deleted can never run again, so nothing is left to test. */
function standingOfMissed(line: TracedLine, onPages: SideHits): ChangedPart["standing"] {
  if (line.side === "baseline") return touches(line, onPages) ? "ran" : "notSwept";
  return line.isNotSwept ? "notSwept" : "untested";
}

/** Where a source's records differ and one line is all that changed for it, that line was used, by whatever way. */
function linesFeltAlone({ evidence, differing }: Measured): Set<number> {
  const { lines } = evidence.code;
  const felt = new Set<number>();
  if (!lines.some(({ values }) => values)) return felt;
  for (const source of differing) {
    const own = lines.flatMap(({ file }, index) => (usersOf(evidence, file).loadedBy.includes(source) ? index : []));
    if (own.length === 1 && changedFilesOf(evidence, source).length === 0) felt.add(own[0] as number);
  }
  return felt;
}

function excuseFor(line: TracedLine, missed: Missed[], { plan }: Measured): string | undefined {
  if (plan.reverts) return "it takes a release back";
  const listed = listedUnder(plan.unexercised, line.file, line.function?.name);
  return listed ?? (missed.length > 0 && missed.every(({ log }) => log === "safe") ? "it only logs" : undefined);
}

export function listedUnder(unexercised: readonly Unexercised[], file: string, name?: string): string | undefined {
  return unexercised.find((entry) => globMatches(entry.file, file) && (entry.function ?? name) === name)?.reason;
}
