import { isDeepStrictEqual } from "node:util";
import { holdSame } from "../../builds/same-files.ts";
import { changedFiles } from "../../code/changed-files.ts";
import { changesLoading } from "../../code/changes.ts";
import type { Build } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { filesBehind, isMeasurable, mergeTraces, traceOf } from "../../core/model/trace.ts";
import { stemOf } from "../../core/proof/modules.ts";
import {
  cachedHits,
  cachedOutcome,
  copyOutcome,
  outcomeRow,
  readTrace,
  saveTrace,
  toResult,
} from "../../store/outcomes.ts";
import { setOutcome } from "../../store/sweep-pages.ts";
import { buildFiles, readyBuild } from "../parsing/builds.ts";
import type { OpenRun } from "../parsing/parse.ts";
import { mayAdapterKeepState } from "./affected.ts";
import { onBothSides } from "./both-sides.ts";
import type { Sweeping } from "./sweeping.ts";

/**
 * An outcome of the baseline is the candidate's too when all that its page loaded or read is byte for byte the same
 * there. This is the cache's own rule, page by page, so the sweep is still full, and confirming still samples it.
 */
export class Reuse {
  readonly #sweeping: Sweeping;
  readonly #runs: Pair<OpenRun>;
  readonly #builds: Pair<Build>;
  readonly #isSame = new Map<string, boolean>();
  /** An import may find a new file in place of the old one: `shop.ts` for `shop.js` or for `shop/index.js`. */
  readonly #newStems: Set<string>;

  private constructor(sweeping: Sweeping, runs: Pair<OpenRun>, builds: Pair<Build>) {
    this.#sweeping = sweeping;
    this.#runs = runs;
    this.#builds = builds;
    const added = Object.keys(builds.candidate.files).filter((file) => !Object.hasOwn(builds.baseline.files, file));
    this.#newStems = new Set(added.map(importedAs));
  }

  /** Undefined when no outcome can be reused, as when the adapter loads a changed file for every page. */
  static async open(sweeping: Sweeping, runs: Pair<OpenRun>): Promise<Reuse | undefined> {
    const { context, builds, request } = sweeping;
    const trace = readTrace(context.store, runs.baseline.id);
    if (request.noCache || !runs.baseline.instrument || !isWhole(trace)) return undefined;
    if (!isDeepStrictEqual(builds.baseline.adapter, builds.candidate.adapter)) return undefined;
    const files = await onBothSides((side) => buildFiles(context, builds[side]));
    const isEdited = (file: string) => files.baseline.files[file] !== files.candidate.files[file];
    if ([...filesBehind(trace, [])].some(isEdited) || changesLoading(files.baseline, files.candidate)) return undefined;
    const isSafe = trace.measures
      ? commandAllowsReuse(trace, files)
      : !(await mayAdapterKeepState(context, files.baseline));
    if (!isSafe) return undefined;
    return new Reuse(sweeping, runs, await onBothSides((side) => readyBuild(context, builds[side])));
  }

  /** Gives the candidate the outcomes that hold, and returns the pages that are left to parse. */
  take<Item extends PlannedPage>(pages: readonly Item[]): Item[] {
    const { store } = this.#sweeping.context;
    const { baseline, candidate } = this.#runs;
    const trace = readTrace(store, baseline.id);
    if (!isWhole(trace)) return [...pages];
    const behindReused = new Set<string>();
    const reusable = new Map<Item, number>();
    for (const planned of pages) {
      const key = pageKey(planned.page);
      const [outcome, hits] = [cachedOutcome(store, baseline.id, key), cachedHits(store, baseline.id, key)];
      const behind = hits ? [...filesBehind(trace, Object.keys(hits))] : [];
      if (outcome === undefined || !hits || !behind.every((name) => this.#holdsSame(name))) continue;
      // An adapter may find out that a build has no parser in ways that leave no trace, as the one for Scrapy does.
      if (trace.measures && toResult(outcomeRow(store, outcome)).outcome.kind === "unsupported") continue;
      reusable.set(planned, outcome);
      for (const name of behind) behindReused.add(name);
    }
    store.db.transaction(() => {
      for (const [{ position }, outcome] of reusable) {
        setOutcome(store, this.#sweeping.id, "candidate", position, copyOutcome(store, outcome, candidate.id));
      }
      if (reusable.size > 0)
        saveTrace(store, candidate.id, mergeTraces(readTrace(store, candidate.id), traceOf(trace, behindReused)));
    });
    return pages.filter((planned) => !reusable.has(planned));
  }

  #holdsSame(name: string): boolean {
    const { baseline, candidate } = this.#builds;
    return entryOf(
      this.#isSame,
      name,
      () => !this.#newStems.has(importedAs(name)) && holdSame(baseline, candidate, name),
    );
  }
}

function isWhole({ notMeasured, incomplete, foreign, ranBuild }: Trace): boolean {
  return ranBuild && notMeasured === null && incomplete === null && foreign.length === 0;
}

/**
 * Only while files of the command's language are edited or deleted. We do not know which imports a new one could take
 * over, and a library that is written in C may read a data file unseen.
 */
function commandAllowsReuse(trace: Trace, { baseline, candidate }: Pair<Build>): boolean {
  const isNew = (file: string) => isMeasurable(trace, file) && !Object.hasOwn(baseline.files, file);
  const onlyCode = changedFiles(baseline, candidate).every(({ path }) => isMeasurable(trace, path));
  return trace.hasStatelessAdapter === true && onlyCode && !Object.keys(candidate.files).some(isNew);
}

function importedAs(file: string): string {
  return stemOf(file).replace(/(^|\/)index$/, "");
}
