import type { Hits } from "../../core/model/coverage.ts";
import { mergeHits } from "../../core/model/coverage.ts";
import { countersName } from "../protocol.ts";
import { watchTable } from "./tables.ts";

/** For each `?.` or table of a file, the mark of its first arm or entry. Those of the others follow it. */
type FirstMarks = Record<number, [file: number, point: number]>;

/** The part of the global table that the loader calls too. */
export interface CounterTable {
  enter(): void;
  leave(): void;
}

/**
 * The marks that instrumented code sets, as `_$g[file][point] = 1`. A module calls `enter` and `leave` around its own
 * top level, so that what runs while it is imported is kept apart, however late that happens.
 */
export class Counters {
  #files: string[];
  #marks: number[][];
  #importDepth = 0;
  #onPage: Hits = {};
  #atImport: Hits = {};

  constructor(files: string[]) {
    this.#files = files;
    this.#marks = files.map(() => []);
    const enter = () => {
      if (this.#importDepth++ === 0) this.#onPage = mergeHits(this.#onPage, this.#clear());
    };
    const leave = () => {
      if (this.#importDepth > 0 && --this.#importDepth === 0) this.#atImport = mergeHits(this.#atImport, this.#clear());
    };
    const mark = (first: FirstMarks, id: number, offset: number) => {
      const [file = -1, point = 0] = first[id] ?? [];
      const marks = this.#marks[file];
      if (marks) marks[point + offset] = 1;
    };
    const chain = (value: unknown, first: FirstMarks, id: number) => {
      mark(first, id, value === null || value === undefined ? 0 : 1);
      return value;
    };
    const table = (value: object, keys: (string | number)[], first: FirstMarks, id: number) =>
      watchTable(value, keys, (index) => mark(first, id, index));
    Object.defineProperty(globalThis, countersName, {
      value: Object.assign(this.#marks, { enter, leave, chain, table }),
    });
  }

  /** What ran since the last call. */
  take(): { hits: Hits; atImport: Hits } {
    const taken = { hits: mergeHits(this.#onPage, this.#clear()), atImport: this.#atImport };
    // A module that threw never left.
    this.#importDepth = 0;
    this.#onPage = {};
    this.#atImport = {};
    return taken;
  }

  #clear(): Hits {
    const hits: Hits = {};
    for (const [file, name] of this.#files.entries()) {
      const marks = this.#marks[file] ?? [];
      const points: number[] = [];
      for (let point = marks.indexOf(1); point !== -1; point = marks.indexOf(1, point + 1)) points.push(point);
      if (points.length === 0) continue;
      hits[name] = points;
      marks.fill(0);
    }
    return hits;
  }
}
