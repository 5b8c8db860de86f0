import { readFileSync } from "node:fs";
import { join } from "node:path";
import { codeChanges } from "../../code/changes.ts";
import { type Build, type BuildRef, isScript } from "../../core/model/build.ts";
import type { Page } from "../../core/model/page.ts";
import { pageKey } from "../../core/model/page.ts";
import type { Side } from "../../core/model/side.ts";
import { affectedPages, type Baseline } from "../../core/proof/affected.ts";
import { cachedHits, readTrace } from "../../store/outcomes.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import { openRun } from "../parsing/parse.ts";

/** For each page, whether the change can affect it. A page that the baseline has not yet parsed can be. */
export async function findAffected(context: Context, builds: Record<Side, BuildRef>, pages: readonly Page[]) {
  const baseline = await buildFiles(context, builds.baseline);
  const candidate = await buildFiles(context, builds.candidate);
  const run = openRun(context, builds.baseline);
  const trace = readTrace(context.store, run.id);
  const code = await codeChanges(baseline, candidate, trace.alsoUsed);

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
  const hits = pages.map((page) => cachedHits(context.store, run.id, pageKey(page)));
  return affectedPages(code, known, hits);
}

function textOf(build: Build, file: string): string {
  return Object.hasOwn(build.files, file) ? readFileSync(join(build.root, file), "utf8") : "";
}
