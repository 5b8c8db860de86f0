import { isAbsolute, join, relative, resolve } from "node:path";
import { hasBuild, unpackBuild } from "../../builds/archive.ts";
import { cacheFolder, claimBuild, releaseClaims } from "../../builds/cache.ts";
import type { BuildContext } from "../../builds/context.ts";
import { prepareBuild } from "../../builds/prepare.ts";
import { pruneBuilds } from "../../builds/prune.ts";
import type { Build, BuildRef, ParserSettings } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import { idOf } from "../../core/model/hash.ts";
import type { RunResult } from "../../core/model/run.ts";
import type { Trace } from "../../core/model/trace.ts";
import { dayMs } from "../../core/snapshots/retention.ts";
import { Runner } from "../../runner/runner.ts";
import { pathInside } from "../../system/paths.ts";
import { Memo } from "../parsing/memo.ts";
import type { WorkerBatch } from "./protocol.ts";
import { reportedStamp } from "./stamps.ts";

const cacheDays = 7;

/** The bytes that a batch names by hash. */
export interface BatchInputs {
  blobs: Map<string, Uint8Array>;
  source(ref: BuildRef): Promise<Uint8Array>;
}

/** A worker's side of parsing: no config and no store, only what a batch brings. */
export class BatchParser {
  readonly #environment: Environment;
  readonly #runner: Runner;
  readonly #builds = new Memo<Build>();
  readonly #pruning = new Memo<unknown>(dayMs);
  readonly #inHand = new Set<BatchInputs>();

  constructor(environment: Environment, processes: number) {
    this.#environment = environment;
    this.#runner = new Runner({
      environment,
      shield: { hidden: [], readOnly: [cacheFolder({ environment })], writable: [] },
      processes,
      readBlob: async (hash) => this.#blob(hash),
    });
  }

  async parse(batch: WorkerBatch, inputs: BatchInputs, signal: AbortSignal): Promise<RunResult> {
    this.#inHand.add(inputs);
    try {
      return await this.#parse(batch, inputs, signal);
    } finally {
      this.#inHand.delete(inputs);
      if (this.#inHand.size === 0) releaseClaims();
    }
  }

  async #parse(batch: WorkerBatch, inputs: BatchInputs, signal: AbortSignal): Promise<RunResult> {
    const { bundle, roles, instrument, pages, fresh, keptAs, together, newProcess, stage, pagesToCome } = batch;
    // No config gives an empty build command, so the adapter never shares a folder with a build of the same files.
    const bundleSettings = { ...batch.parser, install: bundle.install, build: "", command: undefined };
    const [build, { top }] = await Promise.all([
      this.#prepare(batch.build, batch.parser, inputs),
      this.#prepare(bundle.ref, bundleSettings, inputs),
    ]);
    await this.#pruning.get("", () => pruneBuilds([], Date.now() - cacheDays * dayMs, this.#contextOf(batch.parser)));

    const here = (path: string) => {
      const inside = isAbsolute(path) ? pathInside(bundle.top, path) : undefined;
      return inside === undefined ? path : join(top, inside);
    };
    const { repo, adapter, configFolder } = batch.parser;
    const parser = {
      ...batch.parser,
      repo: here(repo),
      adapter: adapter && here(adapter),
      configFolder: here(configFolder),
    };
    const setup = { build: { ...build, ...roles }, parser, instrument };
    const placement = { fresh, keptAs, together, newProcess, stage, pagesToCome };
    const { results, runs } = await this.#runner.run(setup, pages, { ...placement, signal });
    return { results, runs: runs.map((run) => ({ ...run, trace: this.#forDaemon(run.trace, batch, top) })) };
  }

  close(): Promise<void> {
    return this.#runner.close();
  }

  #blob(hash: string): Uint8Array {
    const bytes = [...this.#inHand].find(({ blobs }) => blobs.has(hash))?.blobs.get(hash);
    if (!bytes) throw new Error(`The blob ${hash} came with no batch in hand.`);
    return bytes;
  }

  async #prepare(ref: BuildRef, parser: ParserSettings, inputs: BatchInputs): Promise<Build> {
    const context = this.#contextOf(parser);
    const key = idOf(ref.id, ref.codeId, parser.install, parser.build);
    const build = await this.#builds.get(key, async () => {
      if (!hasBuild(ref, context)) await unpackBuild(ref, await inputs.source(ref), context);
      return prepareBuild(ref, context);
    });
    if (claimBuild(build.top)) return build;
    this.#builds.forget(key);
    return this.#prepare(ref, parser, inputs);
  }

  #contextOf(parser: ParserSettings): BuildContext {
    return { parser, store: "", environment: this.#environment, variables: {} };
  }

  /** Names each input as the daemon knows it. */
  #forDaemon(trace: Trace, { bundle, parser }: WorkerBatch, bundleTop: string): Trace {
    const cache = cacheFolder(this.#contextOf(parser));
    const isIn = (folder: string, input: string) => isAbsolute(input) && pathInside(folder, input) !== undefined;
    const there = (input: string) =>
      isIn(cache, input) ? resolve(bundle.top, relative(bundleTop, input)) + (input.endsWith("/") ? "/" : "") : input;
    const inputs = Object.entries(trace.inputs).map(([input, seen]) => [
      there(input),
      reportedStamp(input, seen, this.#environment),
    ]);
    return { ...trace, inputs: Object.fromEntries(inputs), foreign: trace.foreign.map(there) };
  }
}
