import { idOf } from "../../../core/model/hash.ts";
import { isCacheable } from "../../../core/model/outcome.ts";
import type { PageResult } from "../../../core/model/run.ts";
import type { MadeUpPage, MadeUpRun } from "../../../core/what-if/made-up.ts";
import { madeUpFor } from "../../../core/what-if/made-up.ts";
import { parsePages } from "../../parsing/parse.ts";
import { onBothSides } from "../both-sides.ts";
import { cacheSalt, type Sweeping } from "../sweeping.ts";

/** After this many made-up pages that hang or crash a build, no more are tried. */
const mostLost = 2;

/** Runs made-up pages on both builds, with modules that no real page gets. So what a parser remembers of them stays with them. */
export class MadeUpRuns {
  readonly #sweeping: Sweeping;
  readonly #instrument: boolean;
  #lost = 0;

  constructor(sweeping: Sweeping, instrument: boolean) {
    this.#sweeping = sweeping;
    this.#instrument = instrument;
  }

  async run(pages: readonly MadeUpPage[]): Promise<MadeUpRun[]> {
    if (pages.length === 0 || this.#lost >= mostLost) return [];
    const { context, executor, id, builds, signal } = this.#sweeping;
    const { baseline, candidate } = await onBothSides((side) => {
      const own = pages.map((page) => madeUpFor(side, page));
      const options = {
        // Each page may shape the next, so these outcomes hold for this list alone. The next candidate often has the same.
        salt: idOf("what if", side, own, cacheSalt(this.#sweeping)),
        instrument: this.#instrument,
        fresh: true,
        keptAs: `what if ${side} ${id}`,
        signal,
      };
      return parsePages(context, executor, builds[side], own, options);
    });
    const { origin, spec } = builds.candidate;
    const runs = pages.map((page, index) => ({
      ...page,
      build: origin.kind === "git" ? origin.commit.slice(0, 12) : spec,
      baseline: baseline.results[index] as PageResult,
      candidate: candidate.results[index] as PageResult,
    }));
    const lost = runs.findIndex((run) => !isCacheable(run.baseline.outcome) || !isCacheable(run.candidate.outcome));
    if (lost < 0) return runs;
    // The runner did not try those that came after it.
    this.#lost++;
    return [...runs.slice(0, lost + 1), ...(await this.run(pages.slice(lost + 1)))];
  }
}
