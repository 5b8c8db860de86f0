import { childFile } from "../child-files.ts";

/** Code that is true while the mutant is on, and tells the switchboard that it was reached. */
export function switchFor(id: string): string {
  return `sweepgateSwitches().isActive(${JSON.stringify(id)})`;
}

/** Whether a message quotes our own code, as V8's do when they spell out the expression that failed. */
export function quotesSwitches(message: string): boolean {
  return /sweepgateSwitches|\(intermediate value\)/.test(message);
}

/** Connects a file with switches in it to the switchboard. Its first statement is at `start`. */
export function wired(file: string, code: string, start: number): string {
  const board = JSON.stringify(childFile("switchboard.cjs"));
  const ending = JSON.stringify(`/${file.replace(/^(\.\.\/)+|\.\w+$/g, "")}`);
  const isMain = "sweepgateSwitches.isMain";
  const whole = [
    code.slice(0, start),
    `;${isMain} = String(globalThis.process.argv[1]).replace(/\\.\\w+$/, "").endsWith(${ending});`,
    `sweepgateSwitches().enter(${isMain});\n`,
    code.slice(start),
    `\n;sweepgateSwitches().leave(${isMain});\n`,
    // A declaration, so that it serves before the file's top level has run, as circular imports need.
    "function sweepgateSwitches() {\n",
    "  return (globalThis.sweepgateSwitchboard ??=\n",
    `    globalThis.process.getBuiltinModule("module").createRequire(${board})(${board}));\n}\n`,
  ].join("");
  // A type error in a mutant says nothing about the check.
  return whole.replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n");
}
