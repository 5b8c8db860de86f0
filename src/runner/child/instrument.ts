import { createRequire } from "node:module";
import type { Node } from "oxc-parser";
import type { Point, Position } from "../../core/model/coverage.ts";
import { countersName } from "../protocol.ts";
import { instrumenter } from "./instrumenter.ts";

const require = createRequire(import.meta.url);

/** A file with counters in it, before they are tied to the points of the build's source. */
export interface Counted {
  code: string;
  sourceMap: string;
  /** By the counter's name in `code`, such as `s[3]`, in a fixed order. */
  points: Map<string, Point>;
}

interface Span {
  start: { line?: number; column?: number };
  end: { line?: number; column?: number };
}

interface CoverageMap {
  statementMap: Record<string, Span>;
  fnMap: Record<string, { loc: Span }>;
  branchMap: Record<string, { type: string; locations: Span[] }>;
}

/** A project's own coverage settings must not hide changed code from the proof. */
const ignorePragma = /(\/[/*]+\s*(?:istanbul|[cv]8|node:coverage)\s+)ignore/g;

/** Puts a counter in each statement, function and branch arm. Throws if the file cannot be parsed. */
export function count(path: string, written: string): Counted {
  try {
    return countAs(undefined, path, written);
  } catch {
    // Only CommonJS may return from its top level.
    return countAs("commonjs", path, written);
  }
}

function countAs(sourceType: "commonjs" | undefined, path: string, written: string): Counted {
  const source = written.replace(/^\ufeff/, "").replace(ignorePragma, "$1counts");
  const result = instrumenter().instrument(source, path, {
    sourceType,
    sourceMap: true,
    trackOptionalChainBranches: false,
  });
  const { statementMap, fnMap, branchMap }: CoverageMap = JSON.parse(result.coverageMap);
  const { functions, consequents } = outlineOf(path, source, sourceType);

  const points = new Map<string, Point>();
  const add = (counter: string, kind: Point["kind"], span: Span, better?: Map<string, Extent>) => {
    const extent = { start: positionOf(span.start), end: positionOf(span.end) };
    // An `else` that is not written has no width.
    if (`${extent.start}` === `${extent.end}`) return;
    points.set(counter, { kind, ...(better?.get(keyOf(extent)) ?? extent) });
  };
  for (const [id, span] of Object.entries(statementMap)) add(`s[${id}]`, "statement", span);
  for (const [id, { loc }] of Object.entries(fnMap)) add(`f[${id}]`, "function", loc, functions);
  for (const [id, { type, locations }] of Object.entries(branchMap)) {
    for (const [arm, span] of locations.entries()) {
      add(`b[${id}][${arm}]`, "arm", span, type === "if" && arm === 0 ? consequents : undefined);
    }
  }
  return { code: result.code, sourceMap: result.sourceMap ?? "", points };
}

/**
 * Has each counter set a mark in our own table (see counters.ts). Unlike the instrumenter's, that table exists before
 * any module runs, which circular imports need. Each mark keeps its counter's width, so the source map still holds.
 * Throws if the instrumenter wrote something that the patterns here do not know.
 */
export function withCounters(
  code: string,
  markOf: (counter: string) => [file: number, point: number] | undefined,
): string {
  const header = /^var (cov_\w+) = \(function \(\) \{ var path = .*$/m.exec(code);
  if (!header?.[1]) throw new Error("The instrumenter's header was not found.");
  const counters = new RegExp(String.raw`\+\+${header[1]}\.([sfb](?:\[\d+\])+)`, "g");
  const marked = code
    .replace(header[0], () => `${countersName}.enter();`)
    .replace(counters, (whole, counter: string) => {
      const mark = markOf(counter);
      return (mark ? `${countersName}[${mark[0]}][${mark[1]}]=1` : "0").padEnd(whole.length);
    });
  if (marked.includes(header[1])) throw new Error("A counter of the instrumenter's was not recognised.");
  return `${marked}\n;${countersName}.leave();\n`;
}

type Extent = Pick<Point, "start" | "end">;

/** The instrumenter places a function at its body, and the first arm of an `if` at the whole statement. */
function outlineOf(path: string, source: string, sourceType?: "commonjs") {
  const { parseSync, Visitor } = require("oxc-parser") as typeof import("oxc-parser");
  const lineStarts = [0, ...[...source.matchAll(/\r\n?|[\n\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
  const positionAt = (offset: number): Position => {
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return [line + 1, offset - (lineStarts[line] ?? 0)];
  };
  const extentOf = ({ start, end }: Node): Extent => ({ start: positionAt(start), end: positionAt(end) });
  const functions = new Map<string, Extent>();
  const consequents = new Map<string, Extent>();
  const addFunction = (whole: Node, body: Node | null) => {
    // A method is visited before the function that is its value.
    if (body && !functions.has(keyOf(extentOf(body)))) functions.set(keyOf(extentOf(body)), extentOf(whole));
  };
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
  }).visit(parseSync(path, source, { sourceType }).program);
  return { functions, consequents };
}

function positionOf({ line = 0, column = 0 }: Span["start"]): Position {
  return [line, column];
}

function keyOf({ start, end }: Extent): string {
  return `${start}-${end}`;
}
