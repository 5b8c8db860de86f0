import { children, type Syntax } from "../../code/syntax.ts";
import { entryOf } from "../../core/model/collections.ts";
import { packageFile } from "../../system/package.ts";

/** Text to put around a span of a file. */
export interface Wrap {
  start: number;
  end: number;
  before: string;
  after: string;
}

/** Code that is true while the mutant is on, and tells the switchboard that it was reached. */
export function switchFor(id: string): string {
  return `sweepgateSwitches().isActive(${JSON.stringify(id)})`;
}

/** Whether a message quotes our own code, as V8's do when they spell out the expression that failed. */
export function quotesSwitches(message: string): boolean {
  return /sweepgateSwitches|\(intermediate value\)/.test(message);
}

export function insertion(at: number, text: string): Wrap {
  return { start: at, end: at, before: text, after: "" };
}

/** Of wraps that meet, the outer must come first. */
export function wrapped(text: string, wraps: readonly Wrap[]): string {
  const insertions = [
    ...wraps.map(({ end, after }) => ({ at: end, added: after })).reverse(),
    ...wraps.map(({ start, before }) => ({ at: start, added: before })),
  ].sort((a, b) => a.at - b.at);
  const parts = insertions.map(({ at, added }, index) => text.slice(insertions[index - 1]?.at, at) + added);
  return parts.join("") + text.slice(insertions.at(-1)?.at);
}

/** Where the first statement of a file or a function is that is no directive. */
export function codeStart(block: Syntax): number {
  return children(block, "body").find(({ directive }) => typeof directive !== "string")?.start ?? block.end;
}

/** Puts switches into a file, and connects it to the switchboard. */
export function wired(file: string, text: string, program: Syntax, switches: readonly Wrap[]): string {
  const board = JSON.stringify(packageFile("dist/probe/child/switchboard.cjs"));
  const ending = JSON.stringify(`/${file.replace(/^(\.\.\/)+|\.\w+$/g, "")}`);
  const isMain = "sweepgateSwitches.isMain";
  const header =
    `;${isMain} = String(globalThis.process.argv[1]).replace(/\\.\\w+$/, "").endsWith(${ending});` +
    `sweepgateSwitches().enter(${isMain});\n`;
  const whole = [
    wrapped(text, [insertion(codeStart(program), header), ...switches]),
    `\n;sweepgateSwitches().leave(${isMain});\n`,
    // A declaration, so that it serves before the file's top level has run, as circular imports need.
    "function sweepgateSwitches() {\n",
    "  return (globalThis.sweepgateSwitchboard ??=\n",
    `    globalThis.process.getBuiltinModule("module").createRequire(${board})(${board}));\n}\n`,
  ].join("");
  // A type error in a mutant says nothing about the check.
  return whole.replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n");
}

/** Which mutants a stretch of work came to. */
export interface ReachedMarks {
  /** Each with about how often. */
  counts: Map<string, number>;
  inImport: Set<string>;
  /** Those whose import then came to its end. */
  loaded: Set<string>;
}

/** The part of a log that belongs to no page: the loading of a build, or all of a command. */
export const outsidePages = "load";

/** Stands in `counts` once any mutated file was loaded. */
export const anyFile = "file";

export function noReach(): ReachedMarks {
  return { counts: new Map(), inImport: new Set(), loaded: new Set() };
}

/** Reads the switchboard's log, by page. */
export function reachByPage(lines: readonly string[]): Map<string, ReachedMarks> {
  const pages = new Map<string, ReachedMarks>();
  for (const line of lines) {
    const [page = "", id = "", event] = line.split(" ");
    const reach = entryOf(pages, page, noReach);
    if (event === "import") reach.inImport.add(id);
    else if (event === "loaded") reach.loaded.add(id);
    else reach.counts.set(id, Math.max(reach.counts.get(id) ?? 0, Number(event)));
  }
  return pages;
}

/** Whether a mutant ran while a file was imported, and that import never ended. */
export function brokeImport(reach: ReachedMarks, id: string): boolean {
  return reach.inImport.has(id) && !reach.loaded.has(id);
}

/** A mutant that runs this often, where the clean code ran `count` times, is in an endless loop. */
export function loopLimit(count: number): number {
  return 200 * Math.max(count, 1024);
}
