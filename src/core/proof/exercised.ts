import type { Unexercised } from "../intents/intent.ts";
import { groupBy, union } from "../model/collections.ts";
import type { Plan } from "../model/plan.ts";
import type { Proof, Report } from "../model/report.ts";
import { sides } from "../model/side.ts";
import { isPackage } from "../model/trace.ts";
import { globMatches } from "../text/pattern.ts";
import { stampsIn } from "./change-reach.ts";
import type { SideHits, TracedLine } from "./changed-code.ts";
import { enters, ran, touches, traceLines } from "./changed-code.ts";
import type { Evidence } from "./evidence.ts";
import type { Doubt, Waivers } from "./waivers.ts";

/** Changed code that keeps a sweep from passing. */
export interface CodeDoubt {
  code: "untested" | "parserWithoutPages" | "syntaxError" | "notLoaded";
  file: string;
  functions: string[];
  /** Set when one source alone can reach it. */
  source?: string;
}

export interface Exercise {
  plan: Plan;
  evidence: Evidence;
  /** The code that ran on pages that count as evidence. */
  onPages: SideHits;
  /** The sources that only the candidate reads. */
  newSources: ReadonlySet<string>;
  waivers: Waivers;
}

export interface Exercised {
  changedLines: Proof["changedLines"];
  outside: Report["outside"];
  doubts: CodeDoubt[];
}

/** One function's part of a changed line. */
interface Part extends TracedLine {
  index: number;
  /** The sources that are known to reach it. */
  sources: string[];
  standing: "ran" | "atImport" | "untested" | "withoutPages" | "outside";
  excuse?: string;
}

/** Gives all changed code its standing: tested, untested, a parser without pages, or outside every source's reach. */
export function standingsOf(exercise: Exercise): Exercised {
  const { code, reach, traces } = exercise.evidence;
  if (!reach) return { changedLines: null, outside: [], doubts: unmeasuredDoubts(exercise) };

  const sourcesOf = new Map<number, string[]>();
  for (const { sources, lines, unsure } of reach.reached) {
    for (const index of unsure ? [] : lines) sourcesOf.set(index, [...(sourcesOf.get(index) ?? []), ...sources]);
  }
  const parts = traceLines(code.lines, traces).map((line, index): Part => {
    const sources = sourcesOf.get(index) ?? [];
    const standing = standingOf(line, sources, exercise);
    const needsExcuse = standing === "untested" || standing === "withoutPages";
    return { ...line, index, sources, standing, excuse: needsExcuse ? excuseFor(line, sources, exercise) : undefined };
  });
  const doubts = [
    ...withoutPagesDoubts(parts, exercise),
    ...untestedDoubts(parts, exercise),
    ...notLoadedDoubts(exercise),
  ];
  return { changedLines: countLines(parts), outside: outsideOf(parts, exercise.evidence), doubts };
}

function standingOf(line: TracedLine, sources: string[], { evidence, onPages }: Exercise): Part["standing"] {
  const atImport = atImportOf(evidence);
  const hasRun = line.loaded && line.points.every((point) => ran(line, point, onPages) || ran(line, point, atImport));
  if (hasRun && touches(line, onPages)) return "ran";
  if (evidence.reach?.withoutPages.includes(line.file)) return "withoutPages";
  if (sources.length === 0 && !touches(line, onPages)) return "outside";
  return hasRun ? "atImport" : "untested";
}

function atImportOf({ traces }: Evidence): SideHits {
  return { baseline: traces.baseline.atImport, candidate: traces.candidate.atImport };
}

function excuseFor(line: TracedLine, sources: string[], { plan, evidence }: Exercise): string | undefined {
  const events = sources.map((source) =>
    Object.hasOwn(evidence.rulings.events, source) ? evidence.rulings.events[source] : undefined,
  );
  const [first] = events;
  if (line.side === "baseline" && first && !events.includes(undefined)) return `its source is ${first.kind}`;
  return listedUnder(plan.unexercised, line.file, line.function?.name);
}

function listedUnder(unexercised: readonly Unexercised[], file: string, name?: string): string | undefined {
  return unexercised.find((entry) => globMatches(entry.file, file) && (entry.function ?? name) === name)?.reason;
}

/** A function that was never entered stops the sweep. A line that was passed over is only listed. */
function untestedDoubts(parts: Part[], { evidence, onPages, newSources, waivers }: Exercise): CodeDoubt[] {
  const isEntered = (part: Part) => enters(part, onPages) || enters(part, atImportOf(evidence));
  const missed = parts
    .filter((part) => part.standing === "untested" && !part.excuse && part.function && !isEntered(part))
    // Compiled code may have no point for a function, and then nothing tells whether it was entered.
    .filter(
      (part) => (part.entry !== undefined || !part.loaded) && !part.sources.every((source) => newSources.has(source)),
    );
  return [...groupBy(missed, ({ file }) => file)].flatMap(([file, own]) => {
    if (isWaived({ code: "untested", subject: file }, own, [], evidence, waivers)) return [];
    const [source, another] = new Set(own.flatMap(({ sources }) => sources));
    const functions = [...new Set(own.map((part) => part.function?.name ?? ""))];
    return { code: "untested", file, functions, source: another ? undefined : source };
  });
}

function withoutPagesDoubts(parts: Part[], { plan, evidence, waivers }: Exercise): CodeDoubt[] {
  // Where a flag left sources out, their parsers may well have pages.
  const isPartial = plan.limitedBy.length > 0 && parts.some(({ standing }) => standing === "ran");
  return (evidence.reach?.withoutPages ?? []).flatMap((file): CodeDoubt[] => {
    if (evidence.code.unparsable.includes(file)) return [{ code: "syntaxError", file, functions: [] }];
    const own = parts.filter((part) => part.file === file);
    const isExcused = own.length > 0 ? own.every(({ excuse }) => excuse) : listedUnder(plan.unexercised, file);
    const files = own.length > 0 ? [] : [file];
    if (
      isPartial ||
      isExcused ||
      isWaived({ code: "parserWithoutPages", subject: file }, own, files, evidence, waivers)
    )
      return [];
    return [{ code: "parserWithoutPages", file, functions: [] }];
  });
}

/** Excuses the parts, if it is. */
function isWaived(doubt: Omit<Doubt, "stamps">, parts: Part[], files: string[], { code }: Evidence, waivers: Waivers) {
  const stamps = stampsIn(code, { lines: parts.map(({ index }) => index), files });
  const reason = waivers.reasonFor({ ...doubt, stamps });
  for (const part of parts) part.excuse ??= reason;
  return reason !== undefined;
}

/** An adapter that loads no parser code at all would put every change outside. */
function notLoadedDoubts({ plan, evidence: { code, traces } }: Exercise): CodeDoubt[] {
  if (sides.some((side) => Object.keys(traces[side].loaded).length > 0)) return [];
  const [line] = code.lines.filter((line) => !listedUnder(plan.unexercised, line.file, line.function?.name));
  return line ? [{ code: "notLoaded", file: line.file, functions: [] }] : [];
}

/** Without counters, all that is known is which files were loaded, if the processes said so. */
function unmeasuredDoubts({ plan, evidence, waivers }: Exercise): CodeDoubt[] {
  const { code, traces, untracedCode } = evidence;
  const changed = union(
    code.lines.map(({ file }) => file),
    untracedCode,
  );
  const isLoaded = (file: string) => sides.some((side) => Object.hasOwn(traces[side].loaded, file));
  if (Object.keys(traces.candidate.loaded).length === 0 || changed.some(isLoaded)) return [];
  return changed.flatMap((file): CodeDoubt[] => {
    const lines = code.lines.flatMap((line, index) => (line.file === file ? index : []));
    const stamps = stampsIn(code, { lines, files: lines.length > 0 ? [] : [file] });
    const isExcused =
      listedUnder(plan.unexercised, file) ?? waivers.reasonFor({ code: "parserWithoutPages", subject: file, stamps });
    return isExcused ? [] : [{ code: "parserWithoutPages", file, functions: [] }];
  });
}

function countLines(parts: readonly Part[]): NonNullable<Proof["changedLines"]> {
  const counts: Proof["changedLines"] = { total: 0, run: 0, atImport: 0, notRun: [], excused: [], outside: 0 };
  for (const all of groupBy(parts, ({ side, file, line }) => `${side} ${file}:${line}`).values()) {
    const [{ file, line, text, side }] = all as [Part];
    const inside = all.filter(({ standing }) => standing !== "outside");
    const missed = inside.filter(({ standing }) => standing === "untested" || standing === "withoutPages");
    counts[inside.length > 0 ? "total" : "outside"]++;
    if (missed.some(({ excuse }) => excuse === undefined)) counts.notRun.push({ file, line, text, side });
    else if (missed[0]) counts.excused.push({ file, line, text, side, reason: missed[0].excuse ?? "" });
    else if (inside.some(({ standing }) => standing === "ran")) counts.run++;
    else if (inside.length > 0) counts.atImport++;
  }
  return counts;
}

function outsideOf(parts: readonly Part[], { code, reach }: Evidence): Report["outside"] {
  const inside = new Set([...(reach?.reached ?? []).flatMap(({ files }) => files), ...(reach?.withoutPages ?? [])]);
  const lines = [
    ...groupBy(
      parts.filter(({ standing }) => standing === "outside"),
      ({ file }) => file,
    ),
  ];
  const lists = code.dependenciesChanged && ![...inside].some(isPackage) ? Object.keys(code.stamps) : [];
  return [
    ...lines.map(([file, own]) => ({
      file,
      lines: new Set(own.map(({ side, line }) => `${side} ${line}`)).size,
      functions: [...new Set(own.flatMap((part) => part.function?.name ?? []))],
    })),
    ...union(code.untraced, lists)
      .filter((file) => !inside.has(file))
      .map((file) => ({ file, lines: 0, functions: [] })),
  ];
}
