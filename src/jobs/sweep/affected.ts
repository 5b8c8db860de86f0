import { readFileSync } from "node:fs";
import { join } from "node:path";
import { codeChanges } from "../../code/changes.ts";
import { type Build, type BuildRef, isScript } from "../../core/model/build.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Side } from "../../core/model/side.ts";
import { affectedPages, type Baseline } from "../../core/proof/affected.ts";
import { settingsFor } from "../../runner/setup.ts";
import { cachedHits, readTrace } from "../../store/outcomes.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import { openRun } from "../parsing/parse.ts";

/** For each page, whether the change can affect it. A page that the baseline has not yet parsed can be. */
export async function findAffected(context: Context, builds: Record<Side, BuildRef>, pages: readonly PlannedPage[]) {
  const baseline = await buildFiles(context, builds.baseline);
  const candidate = await buildFiles(context, builds.candidate);
  const run = openRun(context, builds.baseline);
  const trace = readTrace(context.store, run.id);
  const code = await codeChanges(baseline, candidate, [trace]);
  // What an adapter remembers of one page may reach any other.
  if (await mayAdapterKeepState(context, baseline)) return pages.map(() => true);

  const { functionsIn } = await import("../../code/scripts.ts");
  const { keepsState, memoizes } = await import("../../code/state.ts");
  const { prepareToParse } = await import("../../code/syntax.ts");
  for (const file of Object.keys(trace.loaded).filter(isScript)) await prepareToParse(file, textOf(baseline, file));
  const known: Baseline = {
    trace,
    functionsIn: (file) => functionsIn(file, textOf(baseline, file)),
    keepsState: (file) =>
      [...new Set([baseline, candidate].map((build) => textOf(build, file)))].some((text) => keepsState(file, text)),
    memoizes: (file) => memoizes(file, textOf(baseline, file)),
  };
  // A page that only one build gets, or that each gets in another form, is affected whatever the code does.
  const hits = pages.map(({ page, baselinePage, onlyBaseline, fixture }) =>
    baselinePage || onlyBaseline || fixture ? null : cachedHits(context.store, run.id, pageKey(page)),
  );
  return affectedPages(code, known, hits);
}

function textOf(build: Build, file: string): string {
  return Object.hasOwn(build.files, file) ? readFileSync(join(build.root, file), "utf8") : "";
}

export async function mayAdapterKeepState({ config }: Context, build: Build): Promise<boolean> {
  const { adapter } = settingsFor(build, config.parser);
  if (!adapter) return true;
  const { adapterKeepsState } = await import("../../code/state.ts");
  return adapterKeepsState(adapter, readFileSync(adapter, "utf8"));
}
