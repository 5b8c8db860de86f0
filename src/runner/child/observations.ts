import type { Observations } from "../protocol.ts";
import { isTool } from "./callers.ts";

let pending: Observations[] = [];
const loadedByTools = new Set<string>();
const knownGlobals = new Set(Object.getOwnPropertyNames(globalThis));

export function observe(observed: Observations): void {
  pending.push(observed);
}

export function takeObservations(): Observations {
  const taken = pending;
  pending = [];
  const globals = Object.getOwnPropertyNames(globalThis).filter((name) => !knownGlobals.has(name));
  for (const name of globals) knownGlobals.add(name);
  return {
    imports: taken.flatMap((observed) => observed.imports ?? []).filter(([from, to]) => !isToolsOwn(from, to)),
    files: taken.flatMap((observed) => observed.files ?? []),
    reads: taken.flatMap((observed) => observed.reads ?? []),
    incomplete: taken.find((observed) => observed.incomplete)?.incomplete,
    variables: taken.flatMap((observed) => observed.variables ?? []),
    globals,
    points: Object.assign({}, ...taken.map((observed) => observed.points)),
    notMeasured: taken.find((observed) => observed.notMeasured)?.notMeasured,
  };
}

/** We too load modules while the build runs, and they are none of its inputs. */
function isToolsOwn(from: string | null, to: string): boolean {
  if (from !== null && (isTool(from) || loadedByTools.has(from))) loadedByTools.add(to);
  else loadedByTools.delete(to);
  return loadedByTools.has(to) || isTool(to);
}
