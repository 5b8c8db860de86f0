import { decidesLoading } from "../../code/changes.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { BuildError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import { concealed, isCacheable } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PageResult, RunResult } from "../../core/model/run.ts";
import { emptyTrace, type Trace } from "../../core/model/trace.ts";
import { stampIn } from "../../runner/build-stamps.ts";
import { stampOf } from "../../runner/inputs.ts";
import { adapterFiles } from "../../runner/setup.ts";
import {
  cachedOutcomes,
  type OutcomeRow,
  readRun,
  saveOutcome,
  saveRun,
  toRow,
  touchRun,
} from "../../store/outcomes.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { buildFiles, readyBuild } from "./builds.ts";
import { engine } from "./engine.ts";

export interface CacheOptions {
  instrument?: boolean;
  /** Keeps these outcomes apart from all others with another salt, or with none. */
  salt?: string;
}

/**
 * The outcomes that hold for one build. An outcome is stored under its page, with all that its source's run loaded,
 * read or looked for. It serves any build in which each of those is the same.
 */
export class OutcomeCache {
  readonly build: BuildRef;
  readonly instrument: boolean;
  /** The traces of the outcomes that were found or saved, by their runs. */
  readonly traces = new Map<number, Trace>();
  readonly #context: Context;
  readonly #salt: string;
  readonly #holds = new Map<number, Promise<boolean>>();
  readonly #stamps = new Map<string, string>();
  #key: Promise<string> | undefined;
  #prepared: Promise<Build | undefined> | undefined;

  constructor(context: Context, build: BuildRef, { instrument = true, salt = "" }: CacheOptions = {}) {
    this.#context = context;
    this.build = build;
    this.instrument = instrument;
    this.#salt = salt;
  }

  async find(page: Page): Promise<{ id: number; run: number } | undefined> {
    const found = cachedOutcomes(this.#context.store, await this.#keyOf(), pageKey(page), this.build.codeId);
    for (const outcome of found) if (await this.holds(outcome.run)) return outcome;
    return undefined;
  }

  holds(run: number): Promise<boolean> {
    return entryOf(this.#holds, run, () => this.#check(run));
  }

  /** Stores a batch's outcomes in one transaction, in which `take` gets the id of each. */
  async save(pages: readonly Page[], { results, runs }: RunResult, take: (place: number, id: number) => void) {
    const { store, config } = this.#context;
    const key = await this.#keyOf();
    const rows: OutcomeRow[] = [];
    for (const result of results) {
      rows.push(toRow({ ...result, outcome: concealed(result.outcome, config.variables) }));
      await yieldIfBusy();
    }
    const traced = new Set(runs.flatMap((run) => run.pages));
    const untraced = { trace: emptyTrace(), pages: [...pages.keys()].filter((place) => !traced.has(place)) };
    store.db.transaction(() => {
      for (const { trace, pages: places } of [...runs, untraced].filter((run) => run.pages.length > 0)) {
        const run = saveRun(store, { key, codeId: this.build.codeId, trace });
        this.traces.set(run, trace);
        for (const place of places) {
          const [page, row] = [pages[place] as Page, rows[place] as OutcomeRow];
          const cacheable = isCacheable((results[place] as PageResult).outcome) && !trace.incomplete;
          take(place, saveOutcome(store, run, { key: pageKey(page), blob: page.blob }, row, cacheable));
        }
      }
    });
  }

  /** All that can affect an outcome and that no trace shows. */
  #keyOf(): Promise<string> {
    this.#key ??= buildFiles(this.#context, this.build).then(({ files }) => {
      const { origin } = this.build;
      const loading = origin.kind === "npm" ? origin : Object.entries(files).filter(([path]) => decidesLoading(path));
      return idOf(conditionsOf(this.#context, this.build), loading, this.instrument, this.#salt);
    });
    return this.#key;
  }

  async #check(run: number): Promise<boolean> {
    const { store, environment } = this.#context;
    const stored = readRun(store, run);
    if (!stored || stored.key !== (await this.#keyOf())) return false;
    const { trace, codeId } = stored;
    const isAsItWas = (stamps: Record<string, string>, stampNow: (name: string) => string) =>
      Object.entries(stamps).every(([name, stamp]) => entryOf(this.#stamps, name, () => stampNow(name)) === stamp);
    if (!isAsItWas(trace.inputs, (input) => stampOf(input, environment))) return false;
    // What we installed or compiled follows from a build's files, but a folder's own packages can be edited.
    if (codeId !== this.build.codeId || this.build.origin.kind === "dir") {
      const build = await this.#prepare();
      if (!build || !isAsItWas(trace.used, (name) => stampIn(build, name))) return false;
    }
    touchRun(store, run);
    this.traces.set(run, trace);
    return true;
  }

  /** Whether a build is broken is for the one who parses with it to say. */
  #prepare(): Promise<Build | undefined> {
    this.#prepared ??= readyBuild(this.#context, this.build).catch((error) => {
      if (error instanceof BuildError) return undefined;
      throw error;
    });
    return this.#prepared;
  }
}

/** Equal while a build is called in the same way, by the same adapter. */
export function callingOf(context: Context, build: BuildRef): string {
  const adapters = build.adapter ? [] : adapterFiles(context.config.parser);
  return idOf(
    conditionsOf(context, build),
    build.codeId,
    adapters.map((file) => stampOf(file, {})),
  );
}

function conditionsOf({ config: { parser } }: Context, { adapter }: BuildRef): unknown[] {
  const { command, install, build, include, timeoutMs, memoryMb, hiddenVariables, namedVariables } = parser;
  const variables = [hiddenVariables, namedVariables ?? null];
  return [engine, adapter ?? parser.adapter, command, install, build, include, timeoutMs, memoryMb, variables];
}
