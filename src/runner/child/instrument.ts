import type { Point, Position } from "../../core/model/coverage.ts";
import { countersName } from "../protocol.ts";
import { type Extent, extentsIn, keyOf } from "./extents.ts";
import { instrumenter } from "./instrumenter.ts";
import type { Table } from "./tables.ts";

/** A file with counters in it, before they are tied to the points of the build's source. */
export interface Counted {
  code: string;
  sourceMap: string;
  /** By the counter's name, such as `s[3]`, in a fixed order. */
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

const header = /^var (cov_\w+) = \(function \(\) \{ var path = .*$/m;

/** Functions that each counted file gets. Their names start with the counters', which is how messages are seen to quote them. */
const chainHelper = `${countersName}c`;
const tableHelper = `${countersName}t`;

/**
 * Puts a counter in each statement, function, branch arm and entry of a top-level table. Throws if the file cannot be
 * parsed. A compiler may rewrite `?.` and tables, so neither is counted in code that is compiled before it runs.
 */
export function count(path: string, written: string, { isCompiled = false } = {}): Counted {
  try {
    return countAs(undefined, path, written, isCompiled);
  } catch {
    // Only CommonJS may return from its top level.
    return countAs("commonjs", path, written, isCompiled);
  }
}

function countAs(sourceType: "commonjs" | undefined, path: string, written: string, isCompiled: boolean): Counted {
  const source = written.replace(/^\ufeff/, "").replace(ignorePragma, "$1counts");
  const instrument = (text: string) =>
    instrumenter().instrument(text, path, { sourceType, sourceMap: true, trackOptionalChainBranches: !isCompiled });
  const result = instrument(source);
  const { statementMap, fnMap, branchMap }: CoverageMap = JSON.parse(result.coverageMap);
  const extents = extentsIn(path, source, sourceType);
  const tables = isCompiled ? [] : extents.tables;

  const points = new Map<string, Point>();
  for (const [id, span] of Object.entries(statementMap))
    points.set(`s[${id}]`, { kind: "statement", ...extentOf(span) });
  for (const [id, { loc }] of Object.entries(fnMap))
    points.set(`f[${id}]`, { kind: "function", ...corrected(loc, extents.functions) });
  for (const [id, branch] of Object.entries(branchMap)) {
    for (const [arm, extent] of armsOf(branch, extents).entries())
      points.set(`b[${id}][${arm}]`, { kind: "arm", ...extent });
  }
  for (const [id, { entries }] of tables.entries()) {
    for (const [index, { node }] of entries.entries())
      points.set(`t[${id}][${index}]`, { kind: "entry", ...extents.extentOf(node) });
  }
  const catches = isCompiled ? [] : extents.catches;
  for (const [id, clause] of catches.entries()) points.set(`k[${id}]`, { kind: "arm", ...extents.extentOf(clause) });
  // Wrapping adds no counter and no line, so the points and the lines of the source map still hold.
  const { code, sourceMap = "" } = tables.length > 0 ? instrument(withTablesWrapped(source, tables)) : result;
  return { code: catches.length > 0 ? withCatchesCounted(path, code, sourceType) : code, sourceMap, points };
}

/** The instrumenter does not count a `catch`, and an empty one hides errors as well as any. */
function withCatchesCounted(path: string, code: string, sourceType: "commonjs" | undefined): string {
  const name = header.exec(code)?.[1];
  const { catches } = extentsIn(path, code, sourceType);
  return inserted(
    code,
    catches.map(({ body }, id) => ({ at: body.start + 1, text: `++${name}.k[${id}];` })),
  );
}

function armsOf(
  { type, locations }: CoverageMap["branchMap"][string],
  extents: ReturnType<typeof extentsIn>,
): Extent[] {
  const [first, second] = locations as [Span, Span];
  const nothingAt = ({ start }: Extent) => ({ start, end: start });
  if (type === "optional-chain") {
    const rest = corrected(second, extents.chains);
    return [nothingAt(rest), rest];
  }
  if (type !== "if") return locations.map(extentOf);
  const otherwise = extentOf(second);
  const isWritten = `${otherwise.start}` !== `${otherwise.end}`;
  return [corrected(first, extents.consequents), isWritten ? otherwise : nothingAt(extentOf(first))];
}

function withTablesWrapped(source: string, tables: Table[]): string {
  const insertions = tables.flatMap(({ node, entries, isExports }, id) => {
    const keys = JSON.stringify(entries.map(({ key }) => key)).replace(
      /[\u2028\u2029]/g,
      (end) => `\\u${end.charCodeAt(0).toString(16)}`,
    );
    // The names of `module.exports = {...}` are found in its text, which must stay as it is.
    if (isExports) return [{ at: node.end, text: `,${tableHelper}(module.exports,${id},${keys})` }];
    return [
      { at: node.start, text: ` ${tableHelper}(` },
      { at: node.end, text: `,${id},${keys})` },
    ];
  });
  return inserted(source, insertions);
}

function inserted(source: string, insertions: { at: number; text: string }[]): string {
  return insertions
    .sort((a, b) => b.at - a.at)
    .reduce((text, insertion) => text.slice(0, insertion.at) + insertion.text + text.slice(insertion.at), source);
}

type MarkOf = (counter: string) => [file: number, point: number] | undefined;

/**
 * Has each counter set a mark in our own table (see counters.ts). Unlike the instrumenter's, that table exists before
 * any module runs, which circular imports need. Each mark keeps its counter's width, so the source map still holds.
 * Throws if the instrumenter wrote something that the patterns here do not know.
 */
export function withCounters({ code, points }: Counted, markOf: MarkOf): string {
  const [headerLine, name] = header.exec(code) ?? [];
  if (!headerLine || !name) throw new Error("The instrumenter's header was not found.");
  const firstMarks = (kind: "b" | "t") => {
    const ids = [...points.keys()].flatMap(
      (counter) => new RegExp(String.raw`^${kind}\[(\d+)\]\[0\]`).exec(counter)?.[1] ?? [],
    );
    return JSON.stringify(Object.fromEntries(ids.map((id) => [id, markOf(`${kind}[${id}][0]`)])));
  };
  const wrapTable = `function ${tableHelper}(t,id,keys){return ${countersName}.table(t,keys,${tableHelper}.at??=${firstMarks("t")},id)}`;
  const marked = code
    .replace(headerLine, () => `${countersName}.enter();${code.includes(`${tableHelper}(`) ? wrapTable : ""}`)
    .replace(
      new RegExp(String.raw`^function ${name}_oc\(.*$`, "m"),
      () => `function ${chainHelper}(v,id){return ${countersName}.chain(v,${chainHelper}.at??=${firstMarks("b")},id)}`,
    )
    .replaceAll(`${name}_oc`, (whole) => chainHelper.padStart(whole.length))
    .replace(new RegExp(String.raw`\+\+${name}\.([sfbk](?:\[\d+\])+)`, "g"), (whole, counter: string) => {
      const mark = markOf(counter);
      return (mark ? `${countersName}[${mark[0]}][${mark[1]}]=1` : "0").padEnd(whole.length);
    });
  if (marked.includes(name)) throw new Error("A counter of the instrumenter's was not recognised.");
  return `${marked}\n;${countersName}.leave();\n`;
}

function corrected(span: Span, better: Map<string, Extent>): Extent {
  return better.get(keyOf(extentOf(span))) ?? extentOf(span);
}

function extentOf({ start, end }: Span): Extent {
  const positionOf = ({ line = 0, column = 0 }: Span["start"]): Position => [line, column];
  return { start: positionOf(start), end: positionOf(end) };
}
