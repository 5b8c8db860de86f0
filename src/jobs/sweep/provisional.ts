import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claimBuild, releaseClaims } from "../../builds/cache.ts";
import { type Build, type BuildRef, differingFiles } from "../../core/model/build.ts";
import { BuildError } from "../../core/model/errors.ts";
import { concealed } from "../../core/model/outcome.ts";
import { type PlannedPage, pageFor } from "../../core/model/planned-page.ts";
import type { Report } from "../../core/model/report.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { Confirmation } from "../../core/proof/confirm.ts";
import {
  differsOnlyInScripts,
  type KnownPage,
  nearestPages,
  type ProvisionalVerdict,
  provisionalVerdict,
} from "../../core/verdict/provisional.ts";
import { Runner } from "../../runner/runner.ts";
import { outcomeRow, readResult } from "../../store/outcomes.ts";
import { readEvidence } from "../../store/sweeps.ts";
import { allEnded, yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { buildFiles, processOptions, readyBuild } from "../parsing/builds.ts";
import { OutcomeCache } from "../parsing/cache.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { storeOutcomes } from "../parsing/parse.ts";
import { type PlannedSweep, pinBuilds } from "./plan.ts";

/** Parses the pages that are nearest to a save, in a process that stays warm between saves. It stores nothing of the candidate's. */
export class Provisional {
  readonly context: Context;
  /** The newest sweep that was planned, with the pages that it left out as unaffected. */
  #planned: { sweep: PlannedSweep; pages: PlannedPage[] } | undefined;
  /** The newest that reached its verdict. */
  #finished: { files: Build; differing: Set<string>; confirmation: Confirmation | undefined } | undefined;
  /** By snapshot. */
  readonly #ofBaseline = new Map<string, Pick<KnownPage, "ran" | "used">>();
  #warm: { build: Build; runner: Runner } | undefined;

  constructor(context: Context) {
    this.context = context;
  }

  notePlan(sweep: PlannedSweep, pages: PlannedPage[]): void {
    if (sweep.builds.baseline.codeId !== this.#planned?.sweep.builds.baseline.codeId) this.#ofBaseline.clear();
    // A program's replay takes too long to be done twice.
    this.#planned = { sweep, pages: pages.filter(({ page, onlyBaseline }) => !page.program && !onlyBaseline) };
  }

  /** Uses the wait for the next save. */
  async getReady({ id, groups }: Report, signal: AbortSignal): Promise<void> {
    if (!this.#planned) return;
    const { context } = this;
    const { baseline, candidate } = this.#planned.sweep.builds;
    // Each save makes a copy of the build, which the cache can drop only once we let go of it.
    releaseClaims(this.#warm?.build.root);
    const files = await buildFiles(context, candidate);
    const examples = groups.flatMap(({ standing, examples }) => (standing === "sideEffect" ? examples : []));
    const differing = new Set(examples.map(({ snapshot }) => snapshot));
    this.#finished = { files, differing, confirmation: readEvidence(context.store, id)?.confirmation };
    // Before the first edit, no sweep has had a reason to parse anything.
    if (baseline.id === candidate.id) await this.#parseOnBaseline(baseline, this.#planned.pages, signal);
    const known = await this.#knownPages(baseline, this.#planned.pages);
    // The next save is likeliest in a file that was edited already.
    const [first = known[0]?.planned] = nearestPages(known, differingFiles(await buildFiles(context, baseline), files));
    if (first) await this.#parse(files, [first], signal);
  }

  /** Undefined where only the sweep can say something. */
  async verdict(signal: AbortSignal): Promise<ProvisionalVerdict | undefined> {
    if (!this.#planned) return undefined;
    const { context } = this;
    const { request, builds, plan } = this.#planned.sweep;
    const pinned = await pinBuilds(context, { request });
    // A commit may have moved the baseline.
    if (pinned.baseline.codeId !== builds.baseline.codeId) return undefined;
    const [old, files] = [await buildFiles(context, builds.baseline), await buildFiles(context, pinned.candidate)];
    const known = await this.#knownPages(builds.baseline, this.#planned.pages);
    const nearSave = nearestPages(known, differingFiles(this.#finished?.files ?? old, files));
    // The baseline knows nothing of a new file, but it ran the one that now imports it.
    const near = nearSave.length > 0 ? nearSave : nearestPages(known, differingFiles(old, files));
    if (near.length === 0) return undefined;
    const [candidate, baseline] = await allEnded([
      this.#parse(files, near, signal),
      this.#parseOnBaseline(builds.baseline, near, signal),
    ]);
    const swept = candidate.map((result, place) => ({
      ...(near[place] as PlannedPage),
      baseline: readResult(context.store, baseline[place] as number),
      candidate: { ...result, outcome: concealed(result.outcome, context.config.variables) },
    }));
    return provisionalVerdict(plan, swept, this.#finished?.confirmation);
  }

  async close(): Promise<void> {
    await this.#warm?.runner.close();
  }

  /** Those of the pages for which the baseline has a cached outcome. */
  async #knownPages(baseline: BuildRef, pages: readonly PlannedPage[]): Promise<KnownPage[]> {
    const cache = new OutcomeCache(this.context, baseline);
    for (const planned of pages.filter(({ snapshot }) => !this.#ofBaseline.has(snapshot))) {
      await yieldIfBusy();
      const found = await cache.find(pageFor("baseline", planned));
      if (!found) continue;
      const ran = Object.keys(JSON.parse(outcomeRow(this.context.store, found.id).hits) ?? {});
      this.#ofBaseline.set(planned.snapshot, { ran, used: cache.traces.get(found.run)?.used ?? {} });
    }
    return pages.flatMap((planned) => {
      const known = this.#ofBaseline.get(planned.snapshot);
      return known ? { ...known, planned, differed: this.#finished?.differing.has(planned.snapshot) ?? false } : [];
    });
  }

  /** Gives the ids of the outcomes. */
  async #parseOnBaseline(baseline: BuildRef, pages: readonly PlannedPage[], signal: AbortSignal): Promise<number[]> {
    const { context } = this;
    const given = pages.map((planned) => pageFor("baseline", planned));
    const { outcomes } = await withLocalExecutor(context, (executor) =>
      storeOutcomes(context, executor, baseline, given, { signal }),
    );
    return outcomes;
  }

  /** A build that does not load gives no results. The sweep will say why. */
  async #parse(files: Build, near: PlannedPage[], signal: AbortSignal): Promise<PageResult[]> {
    try {
      const { build, runner } = await this.#warmFor(files);
      const edited = differingFiles(build, files).map((name) => [name, readFileSync(join(files.root, name), "utf8")]);
      const setup = { build, parser: this.context.config.parser, instrument: false };
      const options = { fresh: true, keptAs: "provisional", newTexts: Object.fromEntries(edited), signal };
      const pages = near.map(({ page }) => page);
      return (await runner.run(setup, pages, options)).results;
    } catch (error) {
      if (error instanceof BuildError) return [];
      throw error;
    }
  }

  /** Only our own child takes edits, and only of code that no build step compiles. */
  async #warmFor(files: Build) {
    const { context } = this;
    const { command, build: step } = context.config.parser;
    const warm = this.#warm;
    const serves = (build: Build) =>
      build.ref.codeId === files.ref.codeId || (!command && !step && differsOnlyInScripts(build, files));
    if (warm && serves(warm.build) && claimBuild(warm.build.top)) return warm;
    await this.close();
    const readBlob = (hash: string) => context.store.blobs.get(hash);
    this.#warm = {
      build: await readyBuild(context, files.ref),
      runner: new Runner({ ...processOptions(context), readBlob, processes: 1, staysWarm: true }),
    };
    return this.#warm;
  }
}
