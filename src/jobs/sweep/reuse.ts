import { isDeepStrictEqual } from "node:util";
import { entryOf, groupBy } from "../../core/model/collections.ts";
import type { Hits } from "../../core/model/coverage.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { everyPage, filesBehind, mergeTraces, traceOf, usesOf } from "../../core/model/trace.ts";
import type { Edit } from "../../core/proof/edits.ts";
import { cachedOutcome, copyOutcome, outcomeRow, readTrace, saveTrace, toResult } from "../../store/outcomes.ts";
import { setOutcome } from "../../store/sweep-pages.ts";
import type { OpenRun } from "../parsing/parse.ts";
import type { Unaffected } from "./affected.ts";
import type { Sweeping } from "./sweeping.ts";

/**
 * The baseline's outcome of an unaffected page is the candidate's too. This is the cache's own rule, made finer, so the
 * sweep is still full, and confirming still samples it.
 */
export class Reuse {
  readonly #sweeping: Sweeping;
  readonly #runs: Pair<OpenRun>;
  readonly #pages: Map<PlannedPage, Unaffected>;

  constructor(sweeping: Sweeping, runs: Pair<OpenRun>, pages: Map<PlannedPage, Unaffected>) {
    this.#sweeping = sweeping;
    this.#runs = runs;
    this.#pages = pages;
  }

  /**
   * An edit beyond a source's reach can still keep a file from loading. So one page is parsed of each source that needs
   * a file which the candidate has not yet been seen to load.
   */
  trialPages(): PlannedPage[] {
    const isLoadable = loadingTest(this.#traces());
    const unproven = [...this.#pages].filter(([, unaffected]) => !isLoadable(unaffected));
    return [...groupBy(unproven, ([{ page }]) => page.source).values()].flatMap(([first]) => first?.[0] ?? []);
  }

  /** Gives the candidate the outcomes that hold, and returns the pages that are left to parse. */
  take<Item extends PlannedPage>(pages: readonly Item[]): Item[] {
    const { context, id } = this.#sweeping;
    const { store } = context;
    const traces = this.#traces();
    const [isLoadable, move] = [loadingTest(traces), hitsMover(traces)];
    const unchangedFiles = new Set<string>();
    return store.db.transaction(() => {
      const left = pages.filter((planned) => {
        const unaffected = this.#pages.get(planned);
        const outcome = unaffected && isLoadable(unaffected) ? this.#outcomeOf(planned, unaffected, traces) : undefined;
        const hits = unaffected && outcome !== undefined ? move(unaffected) : undefined;
        if (!unaffected || outcome === undefined || !hits) return true;
        setOutcome(
          store,
          id,
          "candidate",
          planned.position,
          copyOutcome(store, outcome, this.#runs.candidate.id, hits),
        );
        for (const file of unaffected.files) if (!unaffected.edits.has(file)) unchangedFiles.add(file);
        return false;
      });
      if (left.length < pages.length)
        saveTrace(
          store,
          this.#runs.candidate.id,
          mergeTraces(traces.candidate, traceOf(traces.baseline, unchangedFiles)),
        );
      return left;
    });
  }

  #outcomeOf({ page }: PlannedPage, { edits }: Unaffected, traces: Pair<Trace>): number | undefined {
    const { store } = this.#sweeping.context;
    const id = cachedOutcome(store, this.#runs.baseline.id, pageKey(page));
    if (id === undefined || (edits.size === 0 && !traces.baseline.measures)) return id;
    const { kind } = toResult(outcomeRow(store, id)).outcome;
    // A command's adapter may find out that a build has no parser in ways that leave no trace, as the one for Scrapy
    // does. And a failure names its line, which an edit may have moved.
    return kind === (traces.baseline.measures ? "unsupported" : "failure") ? undefined : id;
  }

  #traces(): Pair<Trace> {
    const { store } = this.#sweeping.context;
    return { baseline: readTrace(store, this.#runs.baseline.id), candidate: readTrace(store, this.#runs.candidate.id) };
  }
}

/** Whether the candidate has loaded, to their ends, a page's edited scripts and all of its scripts that import them. */
function loadingTest({ baseline, candidate }: Pair<Trace>): (page: Unaffected) => boolean {
  const evaluated = new Set(candidate.evaluated);
  const behind = new Map<string, Set<string>>();
  const dependsOn = (file: string, edited: string) =>
    entryOf(behind, file, () => filesBehind({ uses: { ...baseline.uses, [everyPage]: [] } }, [file])).has(edited);
  // TypeScript drops an import that no code uses, so an edit anywhere in a file can change what it loads.
  const loadsTheSame = (file: string) =>
    isDeepStrictEqual(new Set(usesOf(baseline, file)), new Set(usesOf(candidate, file)));
  return ({ files, edits }) => {
    const unproven = files.filter((file) => !evaluated.has(file) && Object.hasOwn(baseline.loaded, file));
    return [...edits.keys()].every(
      (edited) => loadsTheSame(edited) && !unproven.some((file) => dependsOn(file, edited)),
    );
  };
}

/** Gives what a page ran by the candidate's points, which an edit may have renumbered. */
function hitsMover(traces: Pair<Trace>): (page: Unaffected) => Hits | undefined {
  const known = new Map<Edit, Map<number, number>>();
  return ({ hits, edits }) => {
    const moved = { ...hits };
    for (const [file, edit] of edits) {
      if (!Object.hasOwn(hits, file)) continue;
      const [baseline = [], candidate = []] = sides.map((side) => traces[side].loaded[file]);
      const indexes = entryOf(known, edit, () => edit.movedPoints({ baseline, candidate }));
      const points = (hits[file] ?? []).flatMap((point) => indexes.get(point) ?? []);
      if (points.length !== hits[file]?.length) return undefined;
      moved[file] = points;
    }
    return moved;
  };
}
