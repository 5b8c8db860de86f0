import { entryOf } from "../../core/model/collections.ts";

/** Which mutants a stretch of work came to. */
export interface ReachedMarks {
  /** Each with about how often. */
  counts: Map<string, number>;
  inImport: Set<string>;
  /** Those whose import then came to its end. */
  loaded: Set<string>;
}

/** The part of a log that belongs to no page: the loading of a build, or all of a command. */
export const outsidePages = "load";

/** Stands in `counts` once any mutated file was loaded. */
export const anyFile = "file";

export function noReach(): ReachedMarks {
  return { counts: new Map(), inImport: new Set(), loaded: new Set() };
}

/** Reads the switchboard's log, by page. */
export function reachByPage(lines: readonly string[]): Map<string, ReachedMarks> {
  const pages = new Map<string, ReachedMarks>();
  for (const line of lines) {
    const [page = "", id = "", event] = line.split(" ");
    const reach = entryOf(pages, page, noReach);
    if (event === "import") reach.inImport.add(id);
    else if (event === "loaded") reach.loaded.add(id);
    else reach.counts.set(id, Math.max(reach.counts.get(id) ?? 0, Number(event)));
  }
  return pages;
}

/** Whether a mutant ran while a file was imported, and that import never ended. */
export function brokeImport(reach: ReachedMarks, id: string): boolean {
  return reach.inImport.has(id) && !reach.loaded.has(id);
}

/** A mutant that runs this often, where the clean code ran `count` times, is in an endless loop. */
export function loopLimit(count: number): number {
  return 200 * Math.max(count, 1024);
}
