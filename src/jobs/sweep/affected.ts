import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { holdSame } from "../../builds/same-files.ts";
import { changedFiles } from "../../code/changed-files.ts";
import { changesLoading } from "../../code/changes.ts";
import { type Build, type BuildRef, isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { addHits, type Hits } from "../../core/model/coverage.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import { filesBehind, isMeasurable, type Trace } from "../../core/model/trace.ts";
import type { Edit } from "../../core/proof/edits.ts";
import { stemOf } from "../../core/proof/modules.ts";
import { settingsFor } from "../../runner/setup.ts";
import { cachedHits, readTrace } from "../../store/outcomes.ts";
import type { Context } from "../context.ts";
import { buildFiles, readyBuild } from "../parsing/builds.ts";
import { type OpenRun, openRun } from "../parsing/parse.ts";
import { BrokenBuild, onBothSides } from "./both-sides.ts";
import { codeOfBuild, type Outlines } from "./build-code.ts";

/** What a page that the change cannot affect did on the baseline. */
export interface Unaffected {
  hits: Hits;
  /** All that it loaded or read. */
  files: string[];
  /** The scripts among them that differ, though only beyond its source's reach. */
  edits: Map<string, Edit>;
}

/** For `--affected`: whether the change can affect each page. One that the baseline has not yet parsed can be. */
export async function findAffected(context: Context, builds: Pair<BuildRef>, pages: readonly PlannedPage[]) {
  try {
    const change = await ParserChange.open(context, builds, openRun(context, builds.baseline), new Map());
    // A page that only one build gets, or that each gets in another form, is affected whatever the code does.
    const alike = pages.filter(({ baselinePage, onlyBaseline, fixture }) => !baselinePage && !onlyBaseline && !fixture);
    const unaffected = await change?.unaffectedAmong(alike);
    return pages.map((page) => !unaffected?.has(page));
  } catch (error) {
    if (error instanceof BrokenBuild) return pages.map(() => true);
    throw error;
  }
}

/** Tells the pages for which everything in their source's reach is byte for byte the same in both builds. */
export class ParserChange {
  readonly #context: Context;
  readonly #run: OpenRun;
  readonly #builds: Pair<Build>;
  readonly #outlines: Outlines;
  readonly #isSame = new Map<string, boolean>();
  /** An import may find a new file in place of the old one: `shop.ts` for `shop.js` or for `shop/index.js`. */
  readonly #newStems: Set<string>;

  private constructor(context: Context, run: OpenRun, builds: Pair<Build>, outlines: Outlines) {
    this.#context = context;
    this.#run = run;
    this.#builds = builds;
    this.#outlines = outlines;
    const added = Object.keys(builds.candidate.files).filter((file) => !Object.hasOwn(builds.baseline.files, file));
    this.#newStems = new Set(added.map(importedAs));
  }

  /** Undefined when it may affect any page. `run` is the baseline's. */
  static async open(context: Context, builds: Pair<BuildRef>, run: OpenRun, outlines: Outlines) {
    const trace = readTrace(context.store, run.id);
    if (!isWhole(trace) || !isDeepStrictEqual(builds.baseline.adapter, builds.candidate.adapter)) return undefined;
    const files = await onBothSides((side) => buildFiles(context, builds[side]));
    if (changesLoading(files.baseline, files.candidate)) return undefined;
    const isSafe = trace.measures ? isSafeForCommand(trace, files) : await isAdapterStateless(context, files.baseline);
    if (!isSafe) return undefined;
    return new ParserChange(context, run, await onBothSides((side) => readyBuild(context, builds[side])), outlines);
  }

  /** A guess from a few pages, which needs no reach: whether any of them ran none of the files that differ. */
  seemsToSpare(pages: readonly PlannedPage[]): boolean {
    const ran = pages.map((planned) => this.#hitsOf(planned));
    return ran.some((hits) => hits && Object.keys(hits).every((file) => this.#holdsSame(file)));
  }

  async unaffectedAmong<Item extends PlannedPage>(pages: readonly Item[]): Promise<Map<Item, Unaffected>> {
    const trace = readTrace(this.#context.store, this.#run.id);
    const hitsOfSources = new Map<string, Hits>();
    const behind = new Map<string, string[]>();
    const parsed = (isWhole(trace) ? pages : []).flatMap((planned) => {
      const hits = this.#hitsOf(planned);
      if (!hits) return [];
      addHits(
        entryOf(hitsOfSources, planned.page.source, () => ({})),
        hits,
      );
      const files = entryOf(behind, JSON.stringify(Object.keys(hits)), () => [
        ...filesBehind(trace, Object.keys(hits)),
      ]);
      return { planned, hits, files, differing: files.filter((name) => !this.#holdsSame(name)) };
    });

    const { edits, beyond } = await this.#reachOfEdits(
      trace,
      parsed.flatMap(({ differing }) => differing),
      hitsOfSources,
    );
    const unaffected = new Map<Item, Unaffected>();
    for (const { planned, hits, files, differing } of parsed) {
      const own = new Map([...edits].filter(([file]) => differing.includes(file)));
      const isBeyond = own.size === differing.length && beyond.has(planned.page.source);
      if (differing.length === 0 || isBeyond) unaffected.set(planned, { hits, files, edits: own });
    }
    return unaffected;
  }

  /** The edited scripts among the files that differ, and the sources that reach none of the edits. */
  async #reachOfEdits(trace: Trace, differing: string[], hits: Map<string, Hits>) {
    const edits = new Map<string, Edit>();
    const scripts = [...new Set(differing)].filter(
      (file) => isScript(file) && Object.hasOwn(trace.loaded, file) && !this.#newStems.has(importedAs(file)),
    );
    if (scripts.length === 0 || trace.measures) return { edits, beyond: new Set<string>() };
    const { Edit, sourcesBeyond } = await import("../../core/proof/edits.ts");
    const code = await onBothSides((side) => codeOfBuild(this.#context, this.#builds[side], trace, this.#outlines));
    for (const file of scripts) {
      const [baseline, candidate] = [code.baseline.outlineOf(file), code.candidate.outlineOf(file)];
      const texts = { baseline: code.baseline.textOf(file), candidate: code.candidate.textOf(file) };
      if (baseline && candidate) edits.set(file, new Edit({ baseline, candidate }, texts));
    }
    return { edits, beyond: sourcesBeyond(edits, code, hits) };
  }

  #hitsOf({ page }: PlannedPage): Hits | null {
    return cachedHits(this.#context.store, this.#run.id, pageKey(page));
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

/** What an adapter remembers of one page may reach any other. */
async function isAdapterStateless({ config }: Context, build: Build): Promise<boolean> {
  const { adapter } = settingsFor(build, config.parser);
  if (!adapter) return false;
  const { adapterKeepsState } = await import("../../code/adapter-state.ts");
  return !adapterKeepsState(adapter, readFileSync(adapter, "utf8"));
}

/**
 * Only while files of the command's language are edited or deleted. We do not know which imports a new one could take
 * over, and a library that is written in C may read a data file unseen.
 */
function isSafeForCommand(trace: Trace, { baseline, candidate }: Pair<Build>): boolean {
  const isNew = (file: string) => isMeasurable(trace, file) && !Object.hasOwn(baseline.files, file);
  const onlyCode = changedFiles(baseline, candidate).every(({ path }) => isMeasurable(trace, path));
  return trace.hasStatelessAdapter === true && onlyCode && !Object.keys(candidate.files).some(isNew);
}

function importedAs(file: string): string {
  return stemOf(file).replace(/(^|\/)index$/, "");
}
