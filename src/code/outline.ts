import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { FunctionSpan } from "../core/affected.ts";
import { type Build, isScript } from "../core/build.ts";
import { traceScripts } from "./scripts.ts";
import { child, children, parse, type Syntax, withoutTypes } from "./syntax.ts";

/** A file's named functions, found as they are for changed lines. */
export function functionsIn(build: Build, file: string): FunctionSpan[] {
  if (!(file in build.files)) return [];
  const before = readFileSync(join(build.root, file));
  return traceScripts([{ path: file, before, after: undefined, isCode: true }]).lines.flatMap(
    (line) => line.function ?? [],
  );
}

/** Whether a file may remember things from one page to the next. In doubt, it may. */
export function keepsState(build: Build, file: string): boolean {
  const statements = isScript(file) ? parse(file, readFileSync(join(build.root, file), "utf8")) : undefined;
  return statements?.some((statement) => declaresState(child(statement, "declaration") ?? statement)) ?? true;
}

function declaresState(node: Syntax): boolean {
  if (node.type === "ClassDeclaration") {
    return children(child(node, "body"), "body").some(
      (member) => member.static && member.type === "PropertyDefinition",
    );
  }
  if (node.type !== "VariableDeclaration") return isHolder(node);
  return node.kind !== "const" || children(node, "declarations").some((one) => isHolder(child(one, "init")));
}

/** An instance, a container that starts empty, or what a call such as `memoize(read)` returned. */
function isHolder(node: Syntax | undefined): boolean {
  const value = node && withoutTypes(node);
  if (value?.type === "CallExpression") return child(value, "callee")?.name !== "require";
  if (value?.type === "NewExpression")
    return !["RegExp", "Set"].includes(String(child(value, "callee")?.name)) || isBare(value);
  return (value?.type === "ObjectExpression" || value?.type === "ArrayExpression") && isBare(value);
}

function isBare(node: Syntax): boolean {
  return ["arguments", "properties", "elements"].every((field) => children(node, field).length === 0);
}
