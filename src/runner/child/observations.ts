import type { Observations } from "../protocol.ts";
import { isTool } from "./callers.ts";

let pending: Observations[] = [];
const loadedByTools = new Set<string>();

export function observe(news: Observations): void {
  pending.push(news);
}

export function takeObservations(): Observations {
  const taken = pending;
  pending = [];
  return {
    imports: taken.flatMap((news) => news.imports ?? []).filter(([from, to]) => !isToolsOwn(from, to)),
    files: taken.flatMap((news) => news.files ?? []),
    variables: taken.flatMap((news) => news.variables ?? []),
    points: Object.assign({}, ...taken.map((news) => news.points)),
    notMeasured: taken.find((news) => news.notMeasured)?.notMeasured,
  };
}

/** We too load modules while the build runs, and they are none of its inputs. */
function isToolsOwn(from: string | null, to: string): boolean {
  if (from !== null && (isTool(from) || loadedByTools.has(from))) loadedByTools.add(to);
  else loadedByTools.delete(to);
  return loadedByTools.has(to) || isTool(to);
}
