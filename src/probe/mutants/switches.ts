import { children, type Syntax } from "../../code/syntax.ts";
import { childFile } from "../child-files.ts";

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
  const board = JSON.stringify(childFile("switchboard.cjs"));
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
