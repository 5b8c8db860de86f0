import { groupBy, union } from "../model/collections.ts";
import type { MadeUpCase, Proof, Report } from "../model/report.ts";
import { sides } from "../model/side.ts";
import { isPackage } from "../model/trace.ts";
import { clip } from "../text/words.ts";
import { stampsIn } from "./change-reach.ts";
import type { Evidence } from "./evidence.ts";
import { type ChangedPart, changedParts, listedUnder, type Measured } from "./standings.ts";
import type { Doubt, Waivers } from "./waivers.ts";

const mostOtherLines = 1000;
/** A line with several parts counts under the first of these that one has. */
const testedStandings = ["varied", "ran", "atImport"] as const;

/** Changed code that keeps a sweep from passing. */
export interface CodeDoubt {
  code: "untested" | "whatIf" | "undefinedName" | "parserWithoutPages" | "syntaxError" | "notLoaded";
  file: string;
  /** The untested lines, the unused entries of a data file, or the names that are not defined. */
  places?: string[];
  functions?: string[];
  /** The made-up pages on which the builds differ. */
  cases?: MadeUpCase[];
  /** Set when one source alone can reach it. */
  source?: string;
}

export interface Exercise extends Measured {
  waivers: Waivers;
}

export interface Exercised {
  changedLines: Proof["changedLines"];
  outside: Report["outside"];
  doubts: CodeDoubt[];
}

/** Counts the changed code by its standing, and finds what of it stops the sweep. */
export function standingsOf(exercise: Exercise): Exercised {
  if (!exercise.evidence.reach) return { changedLines: null, outside: [], doubts: unmeasuredDoubts(exercise) };
  const parts = changedParts(exercise);
  for (const part of parts) {
    const onlyReports = part.standing === "untested" && part.missed.every((token) => token.onlyReports);
    if (onlyReports) part.excuse ??= "it only logs or throws";
  }
  const doubts = [
    ...undefinedNameDoubts(parts, exercise),
    ...withoutPagesDoubts(parts, exercise),
    ...untestedDoubts(parts, exercise),
    ...notLoadedDoubts(exercise),
  ];
  return { changedLines: countLines(parts), outside: outsideOf(parts, exercise.evidence), doubts };
}

function onlySource(sources: readonly string[]): string | undefined {
  const [source, another] = new Set(sources);
  return another ? undefined : source;
}

/** Found by reading, or else by a variation that ran into one. */
function undefinedNameDoubts(parts: ChangedPart[], { evidence: { traces, whatIf } }: Exercise): CodeDoubt[] {
  const uses = parts
    .filter(({ standing }) => standing !== "outside" && standing !== "withoutPages")
    .flatMap((part) => (part.undefinedNames ?? []).map(([name]) => ({ ...part, name })))
    .filter(({ name }) => !traces.candidate.globals?.includes(name));
  const thrown = (whatIf?.differing ?? []).filter(({ isUndefined }) => isUndefined);
  const files = [...new Set([...uses, ...thrown].map(({ file }) => file))];
  return files.map((file) => {
    const own = uses.filter((use) => use.file === file);
    const cases = thrown.filter((one) => one.file === file).map(({ shown }) => shown);
    const places = [...new Set(own.map(({ name, line }) => `\`${name}\` on line ${line}`))];
    const source = onlySource([...own.flatMap(({ sources }) => sources), ...cases.map(({ source }) => source)]);
    return { code: "undefinedName", file, places, cases, source };
  });
}

/** One for each file, whether nothing reaches its change or the builds differ where a variation does. One waiver clears both. */
function untestedDoubts(parts: ChangedPart[], { plan, evidence, waivers }: Exercise): CodeDoubt[] {
  const missed = parts.filter(({ standing, excuse, isNew }) => standing === "untested" && !excuse && !isNew);
  const differing = (evidence.whatIf?.differing ?? []).filter(({ isUndefined }) => !isUndefined);
  const unused = (evidence.whatIf?.unusedEntries ?? []).filter(({ file }) => !listedUnder(plan.unexercised, file));
  return [...new Set([...missed, ...differing, ...unused].map(({ file }) => file))].flatMap((file): CodeDoubt[] => {
    const inFile = <T extends { file: string }>(all: T[]) => all.filter((one) => one.file === file);
    const own = inFile(missed);
    const varied = inFile(differing).flatMap(({ lines }) => lines.flatMap((index) => parts[index] ?? []));
    const files = evidence.code.untraced.filter((untraced) => untraced === file);
    if (isWaived({ code: "untested", subject: file }, [...own, ...varied], files, evidence, waivers)) return [];

    const cases = inFile(differing).map(({ shown }) => shown);
    const unreached = own.filter((part) => !varied.includes(part));
    const lines = unreached.map(({ line, side }) => `line ${line}${side === "baseline" ? " (deleted)" : ""}`);
    const readers = (evidence.reach?.reached ?? []).filter((reached) => reached.files.includes(file));
    return [
      {
        code: cases.length > 0 ? "whatIf" : "untested",
        file,
        places: [...new Set(lines), ...inFile(unused).map(({ text }) => text)],
        functions: [...new Set(unreached.flatMap((part) => part.function?.name ?? []))],
        cases,
        source: onlySource([...own, ...varied, ...readers].flatMap(({ sources }) => sources)),
      },
    ];
  });
}

/** Where a flag chose among the sources, the parsers of the others may well have pages. */
function leavesSourcesOut({ limitedBy }: Measured["plan"]): boolean {
  return limitedBy.some((flag) => !/^--(latest|affected)$/.test(flag));
}

function withoutPagesDoubts(parts: ChangedPart[], { plan, evidence, waivers }: Exercise): CodeDoubt[] {
  const isPartial = leavesSourcesOut(plan) && parts.some(({ standing }) => standing === "ran");
  return (evidence.reach?.withoutPages ?? []).flatMap((file): CodeDoubt[] => {
    if (evidence.code.unparsable.includes(file)) return [{ code: "syntaxError", file }];
    const own = parts.filter((part) => part.file === file);
    const isExcused = own.length > 0 ? own.every(({ excuse }) => excuse) : listedUnder(plan.unexercised, file);
    const files = own.length > 0 ? [] : [file];
    // With --affected, the pages that load it may all have been left out.
    const hasPages = plan.limitedBy.includes("--affected") && Object.hasOwn(evidence.traces.baseline.loaded, file);
    if (
      isPartial ||
      hasPages ||
      isExcused ||
      isWaived({ code: "parserWithoutPages", subject: file }, own, files, evidence, waivers)
    )
      return [];
    return [{ code: "parserWithoutPages", file }];
  });
}

/** Excuses the parts, if it is. */
function isWaived(
  doubt: Omit<Doubt, "stamps">,
  parts: ChangedPart[],
  files: string[],
  { code }: Evidence,
  waivers: Waivers,
) {
  const stamps = stampsIn(code, { lines: parts.map(({ index }) => index), files });
  const reason = waivers.reasonFor({ ...doubt, stamps });
  for (const part of parts) part.excuse ??= reason;
  return reason !== undefined;
}

/** An adapter that loads no parser code at all would put every change outside. */
function notLoadedDoubts({ plan, evidence: { code, traces } }: Exercise): CodeDoubt[] {
  if (sides.some((side) => Object.keys(traces[side].loaded).length > 0)) return [];
  const [line] = code.lines.filter((line) => !listedUnder(plan.unexercised, line.file, line.function?.name));
  return line ? [{ code: "notLoaded", file: line.file }] : [];
}

/** Without counters, all that is known is which files were loaded, if the processes said so. */
function unmeasuredDoubts({ plan, evidence, waivers }: Exercise): CodeDoubt[] {
  const { code, traces, untracedCode } = evidence;
  const changed = union(
    code.lines.map(({ file }) => file),
    untracedCode,
  );
  const isLoaded = (file: string) => sides.some((side) => Object.hasOwn(traces[side].loaded, file));
  const isPartial = leavesSourcesOut(plan) && changed.some(isLoaded);
  if (Object.keys(traces.candidate.loaded).length === 0 || isPartial) return [];
  return changed.flatMap((file): CodeDoubt[] => {
    if (isLoaded(file)) return [];
    const lines = code.lines.flatMap((line, index) => (line.file === file ? index : []));
    const stamps = stampsIn(code, { lines, files: lines.length > 0 ? [] : [file] });
    const isExcused =
      listedUnder(plan.unexercised, file) ?? waivers.reasonFor({ code: "parserWithoutPages", subject: file, stamps });
    return isExcused ? [] : [{ code: "parserWithoutPages", file }];
  });
}

function countLines(parts: readonly ChangedPart[]): NonNullable<Proof["changedLines"]> {
  const counts: Proof["changedLines"] = {
    total: 0,
    run: 0,
    atImport: 0,
    varied: 0,
    notRun: [],
    excused: [],
    outside: 0,
    others: [],
  };
  for (const all of groupBy(parts, ({ side, file, line }) => `${side} ${file}:${line}`).values()) {
    const [{ file, line, text, side }] = all as [ChangedPart];
    const inside = all.filter(({ standing }) => standing !== "outside");
    const missed = inside.filter(({ standing }) => standing === "untested" || standing === "withoutPages");
    counts[inside.length > 0 ? "total" : "outside"]++;
    if (missed.some(({ excuse }) => excuse === undefined)) counts.notRun.push({ file, line, text, side });
    else if (missed[0]) counts.excused.push({ file, line, text, side, reason: missed[0].excuse ?? "" });
    else if (inside.some(({ standing }) => standing === "varied")) counts.varied = (counts.varied ?? 0) + 1;
    else if (inside.some(({ standing }) => standing === "ran")) counts.run++;
    else if (inside.length > 0) counts.atImport++;
    if (missed.length > 0 || counts.others?.length === mostOtherLines) continue;
    const standing = testedStandings.find((each) => inside.some((part) => part.standing === each)) ?? "outside";
    counts.others?.push({ file, line, text: clip(text, 300), side, standing });
  }
  return counts;
}

function outsideOf(parts: readonly ChangedPart[], { code, reach }: Evidence): Report["outside"] {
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
