import { groupBy, union } from "../model/collections.ts";
import { holds } from "../model/coverage.ts";
import type { MadeUpCase, Proof, Report } from "../model/report.ts";
import { sides } from "../model/side.ts";
import { clip } from "../text/words.ts";
import { type Evidence, isMeasured, usersOf } from "./evidence.ts";
import { isNotSwept, type Untested } from "./not-swept.ts";
import { stampsOf } from "./stamps.ts";
import { type ChangedPart, changedParts, listedUnder, type Measured } from "./standings.ts";
import { pinOf, type Waivers } from "./waivers.ts";

const mostOtherLines = 1000;
/** A line with several parts counts under the first of these that one has. */
const testedStandings = ["varied", "ran", "atImport"] as const;

/** Changed code that keeps a sweep from passing. */
export interface CodeDoubt {
  code: "untested" | "whatIf" | "undefinedName" | "syntaxError" | "notLoaded";
  /** For an `untested` file as a whole: no page loads it, or the build did not apply it. */
  why?: "notLoaded" | "notApplied";
  /** How `parser.notSwept` would list it. */
  untested?: Untested;
  file: string;
  /** The untested lines, the unused entries of a data file, or the names that are not defined. */
  places?: string[];
  functions?: string[];
  /** The made-up pages on which the builds differ. */
  cases?: MadeUpCase[];
  /** Set when one source alone runs its file. */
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
  const { evidence } = exercise;
  const parts = isMeasured(evidence) ? changedParts(exercise) : undefined;
  const doubts = [
    ...undefinedNameDoubts(parts ?? [], exercise),
    ...untestedDoubts(parts ?? [], exercise),
    ...wholeFileDoubts(exercise),
  ];
  // An adapter that loads no parser code at all leaves every change untested, and the adapter is what to mend.
  const isBlind = parts && sides.every((side) => Object.keys(evidence.traces[side].loaded).length === 0);
  return {
    changedLines: parts ? countLines(parts) : null,
    outside: notSweptOf(parts ?? [], exercise),
    doubts: isBlind && doubts[0]?.why === "notLoaded" ? [{ code: "notLoaded", file: doubts[0].file }] : doubts,
  };
}

function onlySourceOf(file: string, evidence: Evidence): string | undefined {
  const { loadedBy, runBy } = usersOf(evidence, file);
  const [source, another] = runBy.length > 0 ? runBy : loadedBy;
  return another ? undefined : source;
}

/** Found by reading, or else by a variation that ran into one. */
function undefinedNameDoubts(parts: ChangedPart[], { evidence }: Exercise): CodeDoubt[] {
  const { traces, whatIf } = evidence;
  const uses = parts
    .filter(({ standing, loaded }) => loaded && standing !== "notSwept")
    .flatMap((part) => (part.undefinedNames ?? []).map(([name]) => ({ ...part, name })))
    .filter(({ name }) => !traces.candidate.globals?.includes(name));
  const thrown = (whatIf?.differing ?? []).filter(({ isUndefined }) => isUndefined);
  const files = [...new Set([...uses, ...thrown].map(({ file }) => file))];
  return files.map((file) => {
    const own = uses.filter((use) => use.file === file);
    const cases = thrown.filter((one) => one.file === file).map(({ shown }) => shown);
    const places = [...new Set(own.map(({ name, line }) => `\`${name}\` on line ${line}`))];
    return { code: "undefinedName", file, places, cases, source: onlySourceOf(file, evidence) };
  });
}

/** One for each file, whether nothing runs its change or the builds differ where a variation does. One waiver clears both. */
function untestedDoubts(parts: ChangedPart[], exercise: Exercise): CodeDoubt[] {
  const { evidence } = exercise;
  const isLeftOut = ({ file }: ChangedPart) =>
    leavesSourcesOut(exercise) && usersOf(evidence, file).loadedBy.length === 0;
  const missed = parts.filter(
    (part) => part.standing === "untested" && !part.excuse && !part.isNew && !isLeftOut(part),
  );
  const differing = (evidence.whatIf?.differing ?? [])
    .filter(({ isUndefined }) => !isUndefined)
    // A variation may reach a changed value through another file's code.
    .map((one) => ({ ...one, file: parts[one.lines[0] ?? -1]?.file ?? one.file }));
  const unused = (evidence.whatIf?.unusedEntries ?? []).filter(({ file }) => !isListed(file, exercise));
  return [...groupBy([...missed, ...differing, ...unused], ({ file }) => file).keys()].flatMap((file): CodeDoubt[] => {
    const inFile = <T extends { file: string }>(all: T[]) => all.filter((one) => one.file === file);
    const own = inFile(missed);
    const varied = inFile(differing).flatMap(({ lines }) => lines.flatMap((index) => parts[index] ?? []));
    const reason = waiverOf(file, own, exercise);
    for (const part of [...own, ...varied]) part.excuse ??= reason;
    if (reason !== undefined) return [];

    const cases = inFile(differing).map(({ shown }) => shown);
    const unreached = own.filter((part) => !varied.includes(part));
    const isLoaded = usersOf(evidence, file).loadedBy.length > 0;
    const names = [...new Set(own.flatMap((part) => (isInLiveFunction(part, exercise) ? [] : (part.listedAs ?? []))))];
    return [
      {
        code: cases.length > 0 ? "whatIf" : "untested",
        why: isLoaded ? undefined : "notLoaded",
        file,
        places: [...new Set(unreached.map(({ line }) => `line ${line}`)), ...inFile(unused).map(({ text }) => text)],
        functions: [...new Set(unreached.flatMap((part) => part.function?.name ?? []))],
        cases,
        source: onlySourceOf(file, evidence),
        untested: !isLoaded
          ? wholeFile(file, evidence)
          : names.length > 0 && cases.length === 0
            ? { file, names }
            : undefined,
      },
    ];
  });
}

/** The scrape does use such a function, so to list it as not swept would excuse its every later branch. */
function isInLiveFunction(
  { file, line, columns: [column = 0] }: ChangedPart,
  { evidence, onPages }: Exercise,
): boolean {
  const points = evidence.traces.candidate.loaded[file] ?? [];
  const ran = (onPages.candidate[file] ?? []).flatMap((index) => points[index] ?? []);
  return ran.some((point) => point.kind === "function" && holds(point, [line, column]));
}

/** Changed code with no lines to count, which no run loaded, and what the build did not apply. */
function wholeFileDoubts(exercise: Exercise): CodeDoubt[] {
  const { evidence } = exercise;
  const { code, untracedCode, unapplied = [] } = evidence;
  const uncounted = isMeasured(evidence)
    ? []
    : code.lines.flatMap(({ file, side }) => (side === "candidate" ? file : []));
  const isDeleted = (file: string) => code.stamps[file] === "";
  const unloaded = union(untracedCode, uncounted).filter(
    (file) => usersOf(evidence, file).loadedBy.length === 0 && !isDeleted(file) && !leavesSourcesOut(exercise),
  );
  return union(union(code.unparsable, unloaded), unapplied).flatMap((file): CodeDoubt[] => {
    if (isListed(file, exercise)) return [];
    if (code.unparsable.includes(file)) return [{ code: "syntaxError", file }];
    if (waiverOf(file, [], exercise) !== undefined) return [];
    if (unapplied.includes(file)) return [{ code: "untested", why: "notApplied", file, untested: { file, names: [] } }];
    return [{ code: "untested", why: "notLoaded", file, untested: wholeFile(file, evidence) }];
  });
}

function isListed(file: string, { plan }: Exercise): boolean {
  return isNotSwept(plan.notSwept ?? [], file) || listedUnder(plan.unexercised, file) !== undefined;
}

function wholeFile(file: string, { traces }: Evidence): Untested {
  const used = sides.flatMap((side) => [...Object.keys(traces[side].loaded), ...traces[side].alsoUsed]);
  const steps = file.split("/").slice(0, -1);
  const folders = steps.map((_, depth) => steps.slice(0, depth + 1).join("/"));
  return { file, names: [], folder: folders.find((folder) => !used.some((one) => one.startsWith(`${folder}/`))) };
}

/** Where a flag chose among the sources, and the change ran on those, a file that none of them loads may be another's. */
function leavesSourcesOut({ plan, evidence }: Exercise): boolean {
  const hasRun = Object.keys(evidence.users ?? {}).length > 0;
  return hasRun && plan.limitedBy.some((flag) => !/^--(latest|affected)$/.test(flag));
}

/** A waiver holds while all the changed code of its file is the same. Of log lines, only those that could throw unseen count. */
function waiverOf(
  file: string,
  untested: ChangedPart[],
  { evidence: { code }, waivers }: Exercise,
): string | undefined {
  const stamps = stampsOf(code, (line) => line.file === file, Object.hasOwn(code.stamps, file) ? [file] : []);
  const logs = untested
    .filter(({ missed }) => missed.some(({ log }) => log === "mayThrow"))
    .map(({ text }) => text.replace(/(?<=[;),])\s+(\/\/|#).*/, ""));
  return waivers.reasonFor({ code: "untested", subject: file, stamps, pin: pinOf(stamps.toSorted(), logs) });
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
    const inside = all.filter(({ standing }) => standing !== "notSwept");
    const missed = inside.filter(({ standing }) => standing === "untested");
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

function notSweptOf(parts: readonly ChangedPart[], exercise: Exercise): Report["outside"] {
  const { evidence } = exercise;
  const { code, untracedCode, unapplied = [], users = {} } = evidence;
  const lines = groupBy(
    parts.filter(({ standing }) => standing === "notSwept"),
    ({ file }) => file,
  );
  const hasChangedPackages = Object.keys(users).some((name) => name.startsWith("the package"));
  const lists = code.dependenciesChanged && !hasChangedPackages ? Object.keys(code.stamps) : [];
  const isUntested = (file: string) =>
    [...untracedCode, ...unapplied].includes(file) && !isListed(file, exercise) && code.stamps[file] !== "";
  const files = [...new Set([...code.untraced, ...lists, ...unapplied, ...(code.others ?? [])])].filter(
    (file) => usersOf(evidence, file).loadedBy.length === 0 && !isUntested(file),
  );
  return [
    ...[...lines].map(([file, own]) => ({
      file,
      lines: new Set(own.map(({ side, line }) => `${side} ${line}`)).size,
      functions: [...new Set(own.flatMap((part) => part.function?.name ?? []))],
    })),
    ...files.map((file) => ({ file, lines: 0, functions: [] })),
  ];
}
