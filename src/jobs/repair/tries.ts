import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ScratchClone } from "../../builds/scratch-clone.ts";
import { sourceOf } from "../../config/config.ts";
import { openYaml, yamlValue } from "../../config/yaml-file.ts";
import { isIntentsFile } from "../../core/intents/intent.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import { conceal } from "../../core/model/environment.ts";
import { BuildError, InvalidFileError } from "../../core/model/errors.ts";
import type { Json } from "../../core/model/json.ts";
import { forbiddenKeys } from "../../core/repair/edits.ts";
import type { ComparedItems, TryResult } from "../../core/repair/repair.ts";
import { unseenStates } from "../../core/repair/states.ts";
import { listSome, shortId } from "../../core/text/words.ts";
import { createSweep, deleteSweep, saveBuilds } from "../../store/sweeps.ts";
import { isUnder } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import { buildFiles, resolveSpec } from "../parsing/builds.ts";
import type { Executor } from "../parsing/executor.ts";
import { type Reader, readerOf } from "../release/reader.ts";
import { runSweep } from "../sweep/sweep.ts";
import { type Breakage, nameIn, writeRecords } from "./breakage.ts";
import { type ProvenSource, proveSource, selectorFindings, sweepFindings } from "./prove.ts";

/** What stands in the clone, judged. */
export type Try =
  | { kind: "unchanged" }
  | { kind: "forbidden"; edits: string }
  /** It cannot even be swept. */
  | { kind: "broken"; proof: TryResult }
  | { kind: "swept"; proof: TryResult; branch: string; commit: string; sweep: string; compared: ComparedItems[] };

export interface Setting {
  context: Context;
  executor: Executor;
  clone: ScratchClone;
  released: Reader;
  files: Build;
  breakages: Breakage[];
}

/** Judges the agent's edits, each state of them once. */
export class Tries {
  readonly #setting: Setting;
  readonly #judged = new Map<string, Try>();
  readonly #sweeps: string[] = [];

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  /** The same object, for as long as the clone is the same. */
  async judge(signal?: AbortSignal): Promise<Try> {
    const { tree, changed } = await this.#setting.clone.read();
    const judged = this.#judged.get(tree) ?? (await this.#judgeTree(tree, changed, signal).catch(asBroken));
    this.#judged.set(tree, judged);
    return judged;
  }

  /** The tries on the way are no part of the history. */
  dropSweeps(but?: string): void {
    for (const id of this.#sweeps) if (id !== but) deleteSweep(this.#setting.context.store, id);
  }

  async #judgeTree(tree: string, changed: string[], signal?: AbortSignal): Promise<Try> {
    const { context, executor, clone, released, files, breakages } = this.#setting;
    if (changed.length === 0) return { kind: "unchanged" };
    const sources = breakages.map(({ source }) => source);
    const commit = await clone.commit(
      tree,
      `Repair the parser for ${listSome(sources)}\n\nWritten by a coding agent, which sweepgate repair ran.\n`,
    );
    const branch = `sweepgate/repair-${shortId(commit)}`;
    const build = { ...(await resolveSpec(context, commit)), spec: branch };
    const written = await this.#forbiddenEdits(changed, build);
    if (written.length > 0) return { kind: "forbidden", edits: listSome(written) };
    const reader = await readerOf(context, build);
    // A module may list the sources.
    const [before, after] = [released, reader].map(({ context }) => ({
      sources: context.config.sources.map(({ files, responses, ...source }) => source),
    }));
    if (forbiddenKeys(asJson(before), asJson(after)).length > 0)
      return { kind: "forbidden", edits: "the sources' settings" };

    const holdsConfig = nameIn(context, files, context.config.file) !== undefined;
    const request = {
      baseline: released.build.spec,
      candidate: branch,
      quarantined: holdsConfig ? undefined : sources,
    };
    const sweep = createSweep(context.store, { trigger: "repair", ...request });
    this.#sweeps.push(sweep);
    saveBuilds(context.store, sweep, released.build, build);
    const report = await runSweep(context, executor, sweep, { signal });
    const stop = report.findings.find(({ code }) => code === "candidateBroken");
    if (stop) return asBroken(new BuildError(stop.message));

    const proven: ProvenSource[] = [];
    const findings: string[] = [];
    for (const breakage of breakages) {
      const own = await proveSource(reader.context, { build, executor, signal }, breakage);
      const former = sourceOf(released.context.config, breakage.source);
      proven.push(own);
      findings.push(...(holdsConfig ? await selectorFindings(reader.context, former, breakage) : []), ...own.findings);
      writeRecords(clone.root, own.source, "new", own.records);
    }
    // Until the new pages are let in and read, the sweep takes the repair for a parser that has lost a site.
    const isRead =
      proven.every(({ items }) => items.inBoth > 0) &&
      !report.gaps.some(({ kind, source }) => kind === "quarantined" && sources.includes(source));
    if (isRead || findings.length === 0) findings.push(...sweepFindings(context, report, breakages, proven));
    const items = proven.reduce(
      (sum, { items }) => ({ inBoth: sum.inBoth + items.inBoth, same: sum.same + items.same }),
      { inBoth: 0, same: 0 },
    );
    const concealed = (lines: string[]) => lines.map((line) => conceal(line, context.config.variables));
    const added = proven.flatMap(({ added = [] }) => added);
    const unseen = unseenStates(
      breakages.flatMap(({ earlier }) => earlier),
      proven.flatMap(({ records }) => records),
    );
    const proof = { items, added: concealed(added), unseen: concealed(unseen), findings: concealed(findings) };
    return { kind: "swept", proof, branch, commit, sweep, compared: proven.map(({ compared }) => compared) };
  }

  /** A repair may not move what it is measured by. */
  async #forbiddenEdits(changed: string[], build: BuildRef): Promise<string[]> {
    const { context, files } = this.#setting;
    const { config } = context;
    const golden = nameIn(context, files, config.golden.file);
    const isLabel = (path: string) =>
      /(^|\/)golden\.ya?ml$/.test(path) ||
      (golden !== undefined && (path === golden || isUnder(path, join(dirname(golden), "pages"))));
    const edits = changed.filter((path) => isIntentsFile(path) || isLabel(path));
    const name = nameIn(context, files, config.file);
    if (name === undefined || !changed.includes(name)) return edits;
    const roots = [files.root, (await buildFiles(context, build)).root];
    const [before, after] = roots.map((root) =>
      existsSync(join(root, name)) ? asJson(yamlValue(openYaml(join(root, name), name))) : null,
    );
    return [...edits, ...forbiddenKeys(before ?? null, after ?? null).map((key) => `\`${key}\` in ${name}`)];
  }
}

function asJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value ?? null));
}

/** A config or a build that the agent has broken is its to mend. */
function asBroken(error: unknown): Try {
  if (!(error instanceof BuildError || error instanceof InvalidFileError)) throw error;
  return { kind: "broken", proof: { items: { inBoth: 0, same: 0 }, findings: [error.message] } };
}
