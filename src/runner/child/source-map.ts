import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { SourceMapSegment } from "@jridgewell/trace-mapping";
import { comparePositions, holds, type Point, type Position } from "../../core/model/coverage.ts";

const require = createRequire(import.meta.url);

/** The way back from a compiled file to the files that it was made from. */
export interface Origins {
  paths: string[];
  at(position: Position): { path: string; position: Position } | undefined;
  /** Extends a map that leads to the compiled file, so that it leads on to these. */
  behind(sourceMap: string): object;
}

/** Undefined when the file names no source map. Throws when the one it names cannot be read. */
export function originsOf(path: string, code: string, read: (path: string) => string): Origins | undefined {
  const named = [...code.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!named) return undefined;
  const inline = /^data:[^,]*;base64,(.*)/.exec(named)?.[1];
  const mapUrl = new URL(inline ? "" : named, pathToFileURL(path));
  const json = inline ? Buffer.from(inline, "base64").toString() : read(fileURLToPath(mapUrl));

  const tracing = require("@jridgewell/trace-mapping") as typeof import("@jridgewell/trace-mapping");
  const map = tracing.AnyMap(json, mapUrl.href);
  // webpack names its sources from the project's root, which is where we run.
  const pathOf = (url: string) => fileURLToPath(url.replace(/^webpack:\/\/[^/]*/, pathToFileURL(process.cwd()).href));
  const isFile = (url: string | null): url is string => /^(file|webpack):/.test(url ?? "");
  return {
    paths: map.resolvedSources.filter(isFile).map(pathOf),
    at([line, column]) {
      const found = tracing.originalPositionFor(map, { line, column });
      if (found.line === null || !isFile(found.source)) return undefined;
      return { path: pathOf(found.source), position: [found.line, found.column] };
    },
    behind(sourceMap) {
      const lines = tracing.decodedMappings(new tracing.TraceMap(sourceMap)).map((segments) =>
        segments.flatMap(([column, , line = 0, compiledColumn = 0]) => {
          const [, source, sourceLine = 0, sourceColumn = 0] = tracing.traceSegment(map, line, compiledColumn) ?? [];
          return source === undefined ? [] : [[column, source, sourceLine, sourceColumn] as SourceMapSegment];
        }),
      );
      const sources = map.resolvedSources.map((url) => (isFile(url) ? pathToFileURL(pathOf(url)).href : url));
      return tracing.encodedMap(new tracing.TraceMap({ version: 3, names: [], sources, mappings: lines }));
    },
  };
}

/** The index of the source's point that has run when compiled code of this kind, made from `position`, has. Or -1. */
export function pointAt(points: Point[], kind: Point["kind"], position: Position): number {
  const found =
    points.find((point) => point.kind === kind && comparePositions(point.start, position) === 0) ??
    (kind === "arm" ? undefined : nearby(points, kind, position));
  return found ? points.indexOf(found) : -1;
}

/**
 * Compilers move a start a little: `export const a = 1` is counted at `1`, and `exports.a = 1` at `exports`. The next
 * point on the line stands in, unless it lies in another function or branch, and so may not have run.
 */
function nearby(points: Point[], kind: Point["kind"], position: Position): Point | undefined {
  const later = points.filter(({ start }) => start[0] === position[0] && start[1] > position[1]);
  const firstColumn = Math.min(...later.map(({ start }) => start[1]));
  const first = later.filter(({ start }) => start[1] === firstColumn);
  const around = functionAt(points, position);
  if (kind === "function") return around ?? first.find((point) => point.kind === kind);
  const isOwnStatement = points.some(
    (point) =>
      point.kind === "statement" &&
      holds(point, position) &&
      (!around || comparePositions(around.start, point.start) < 0),
  );
  const isBranch = first.some((point) => point.kind === "arm");
  const isFunctionHead = around?.start[0] === position[0];
  return isOwnStatement || isBranch || isFunctionHead ? undefined : first.find((point) => point.kind === kind);
}

function functionAt(points: Point[], position: Position): Point | undefined {
  const around = points.filter((point) => point.kind === "function" && holds(point, position));
  return around.sort((a, b) => comparePositions(a.start, b.start)).at(-1);
}
