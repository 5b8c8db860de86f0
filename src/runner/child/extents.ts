import { createRequire } from "node:module";
import type { CatchClause, Node } from "oxc-parser";
import type { Point } from "../../core/model/coverage.ts";
import { LineIndex } from "../../core/model/line-index.ts";
import { tablesIn } from "./tables.ts";

const require = createRequire(import.meta.url);

export type Extent = Pick<Point, "start" | "end">;

export function keyOf({ start, end }: Extent): string {
  return `${start}-${end}`;
}

/**
 * Where code really stands, by the extent that the instrumenter gives it. That places a function at its body, the first
 * arm of an `if` at the whole statement, and what follows a `?.` at the member and its object.
 */
export function extentsIn(path: string, source: string, sourceType?: "commonjs") {
  const { parseSync, Visitor } = require("oxc-parser") as typeof import("oxc-parser");
  const lines = new LineIndex(source);
  const extentOf = ({ start, end }: Pick<Node, "start" | "end">): Extent => ({
    start: lines.positionOf(start),
    end: lines.positionOf(end),
  });
  const functions = new Map<string, Extent>();
  const consequents = new Map<string, Extent>();
  const chains = new Map<string, Extent>();
  const catches: CatchClause[] = [];
  const addFunction = (whole: Node, body: Node | null) => {
    // A method is visited before the function that is its value.
    if (body && !functions.has(keyOf(extentOf(body)))) functions.set(keyOf(extentOf(body)), extentOf(whole));
  };
  const addLinks = (link: Node, end: number) => {
    if (link.type === "CallExpression") addLinks(link.callee, end);
    if (link.type === "TSNonNullExpression") addLinks(link.expression, end);
    if (link.type !== "MemberExpression") return;
    if (link.optional)
      chains.set(keyOf(extentOf(link)), extentOf({ start: source.indexOf("?.", link.object.end), end }));
    addLinks(link.object, end);
  };
  const { program } = parseSync(path, source, { sourceType });
  new Visitor({
    FunctionDeclaration: (node) => addFunction(node, node.body),
    FunctionExpression: (node) => addFunction(node, node.body),
    ArrowFunctionExpression: (node) => addFunction(node, node.body),
    MethodDefinition: (node) => addFunction(node, node.value.body),
    Property: (node) => {
      const isMethod = node.method || node.kind !== "init";
      if (isMethod && node.value.type === "FunctionExpression") addFunction(node, node.value.body);
    },
    IfStatement: (node) => consequents.set(keyOf(extentOf(node)), extentOf(node.consequent)),
    CatchClause: (node) => catches.push(node),
    ChainExpression: (node) => addLinks(node.expression, node.end),
  }).visit(program);
  return { functions, consequents, chains, catches, tables: tablesIn(program), extentOf };
}
