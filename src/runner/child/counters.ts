import type { Hits } from "../../core/model/coverage.ts";
import { mergeHits } from "../../core/model/coverage.ts";
import { countersName } from "../protocol.ts";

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
    Object.defineProperty(globalThis, countersName, { value: Object.assign(this.#marks, { enter, leave }) });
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
