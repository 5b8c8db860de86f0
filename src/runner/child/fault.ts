import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import type { Position } from "../../core/model/coverage.ts";
import { isInPackage } from "../../system/paths.ts";
import type { Observations, TaskResult, ThrownError } from "../protocol.ts";
import { isTool } from "./callers.ts";
import { InvalidOutput } from "./encode.ts";
import { originsOf } from "./source-map.ts";

/** A line of a stack, or the head of a syntax error, that ends in or starts with `file:line`. */
const place =
  /^(?:\s+at (?:async )?(?:.*? \()?)?((?:file:\/\/)?(?:[A-Z]:)?[/\\].*?):(\d+)(?::(\d+))?(?:\)?$|: ERROR)/gm;

/** `textOf` gives a file as it was run. */
export function faultOf(thrown: unknown, textOf: (path: string) => string): TaskResult {
  if (thrown instanceof InvalidOutput) return { type: "error", invalid: true, message: thrown.message };
  if (typeof thrown === "string") return { type: "error", message: thrown };
  const { name, message, stack } = Object(thrown) as Partial<Error>;
  if (typeof message !== "string") return { type: "error", message: inspect(thrown, { breakLength: 200 }) };
  // Such a stack names at most the importer.
  const isModuleSyntax = /^SyntaxError: .*\n\s+at .*node:internal\/vm\/module/.test(`${stack}`);
  return {
    type: "error",
    message: `${name ?? "Error"}: ${message}`,
    frames: isModuleSyntax ? [] : framesIn(`${stack}`, textOf),
  };
}

/** Node does not say where an ES module's syntax is wrong, so we look through the user's files that it just loaded. */
export function withSyntaxErrorLine(conclusion: TaskResult, { imports = [] }: Observations): TaskResult {
  const isUnplaced = conclusion.type === "error" && !conclusion.frames?.length;
  if (!isUnplaced || !conclusion.message.startsWith("SyntaxError")) return conclusion;
  const { parseSync } = createRequire(import.meta.url)("oxc-parser") as typeof import("oxc-parser");
  for (const [, path] of imports.filter(([, path]) => /\.m?js$/.test(path) && !isInPackage(path))) {
    const source = readFileSync(path, "utf8");
    const offset = parseSync(path, source).errors[0]?.labels[0]?.start;
    if (offset !== undefined) return { ...conclusion, frames: [[path, source.slice(0, offset).split("\n").length]] };
  }
  return conclusion;
}

function framesIn(stack: string, textOf: (path: string) => string): ThrownError["frames"] {
  return [...stack.matchAll(place)]
    .filter(([, file = ""]) => !isTool(file) && !/build\.import|<anonymous>/.test(file))
    .map(([whole, file = "", line, column = 1]) => {
      const path = file.startsWith("file:") ? fileURLToPath(file) : file;
      // A compiler's own error names the line as it was written.
      const isCompiled = !whole.endsWith("ERROR") && !isInPackage(path);
      const origin = isCompiled ? originOf(path, [Number(line), Number(column) - 1], textOf) : undefined;
      return origin ? [origin.path, origin.position[0]] : [path, Number(line)];
    });
}

function originOf(path: string, place: Position, textOf: (path: string) => string) {
  try {
    return originsOf(path, textOf(path), (map) => readFileSync(map, "utf8"))?.at(place);
  } catch {
    return undefined;
  }
}
