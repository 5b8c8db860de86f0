import type { ChangedLine, Hits, Point, Position } from "../model/coverage.ts";
import { comparePositions, holds } from "../model/coverage.ts";
import type { Side } from "../model/side.ts";
import type { Trace } from "../model/trace.ts";

/** A changed line, with the counted points that tell whether it ran. */
export interface TracedLine extends ChangedLine {
  loaded: boolean;
  /** One for each changed token. Tokens at the top level that no point covers have none. */
  points: number[];
  /** The same, by the index in `columns`. */
  pointOfColumn: (number | undefined)[];
}

export type SideHits = Record<Side, Hits>;

export function traceLines(lines: readonly ChangedLine[], traces: Record<Side, Trace>): TracedLine[] {
  return lines.map((line) => {
    const points = traces[line.side].loaded[line.file];
    const around = (points ?? [])
      .map((point, index) => ({ ...point, index }))
      .filter(({ start, end }) => start[0] <= line.line && line.line <= end[0]);
    const indexes = line.columns.map((column) => pointAt([line.line, column], around)?.index);
    return {
      ...line,
      loaded: points !== undefined,
      points: [...new Set(indexes.filter((index) => index !== undefined))],
      pointOfColumn: indexes,
    };
  });
}

/** Whether any of the line's changed code ran. */
export function touches(line: TracedLine, hits: SideHits): boolean {
  return line.points.some((point) => ran(line, point, hits));
}

/** The same, or some code that uses a changed value on it. */
export function isUsedOn(line: TracedLine, hits: SideHits): boolean {
  const places = (line.values ?? []).flatMap(({ usedWhere }) => usedWhere.flatMap((all) => all.slice(0, 1)));
  return touches(line, hits) || places.some(([file, point]) => hits[line.side][file]?.includes(point));
}

export function ran({ side, file }: ChangedLine, point: number, hits: SideHits): boolean {
  return hits[side][file]?.includes(point) ?? false;
}

/** The innermost point around a token. */
export function pointAt<P extends Point>(token: Position, points: readonly P[]): P | undefined {
  const innermost = points
    .filter((point) => holds(point, token))
    .sort((a, b) => comparePositions(b.start, a.start) || comparePositions(a.end, b.end))[0];
  if (innermost?.start[0] === token[0]) return innermost;
  // In `const name = value` only the value is counted, and it speaks for the name too.
  const beside = points.find(({ kind, start }) => kind === "statement" && start[0] === token[0] && start[1] > token[1]);
  return beside ?? innermost;
}
