import { codeChanges } from "../../code/changes.ts";
import { affectedPages } from "../../core/affected.ts";
import type { BuildRef } from "../../core/build.ts";
import type { Side } from "../../core/coverage.ts";
import { pageKey } from "../../core/page.ts";
import type { Page } from "../../core/run.ts";
import { cachedHits, readTrace } from "../../store/outcomes.ts";
import { buildFiles } from "../builds.ts";
import type { Context } from "../context.ts";
import { openRun } from "../parse.ts";

/** For each page, whether the change can affect it. A page that the baseline has not yet parsed can be. */
export async function findAffected(context: Context, builds: Record<Side, BuildRef>, pages: readonly Page[]) {
  const baseline = await buildFiles(context, builds.baseline);
  const run = openRun(context, builds.baseline);
  const trace = readTrace(context.store, run.id);
  const code = await codeChanges(baseline, await buildFiles(context, builds.candidate), trace.alsoUsed);
  const { functionsIn, keepsState } = await import("../../code/outline.ts");
  const known = {
    trace,
    functionsIn: (file: string) => functionsIn(baseline, file),
    keepsState: (file: string) => keepsState(baseline, file),
  };
  return affectedPages(
    code,
    known,
    pages.map((page) => cachedHits(context.store, run.id, pageKey(page))),
  );
}
