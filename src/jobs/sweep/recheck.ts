import { compareOutcomes } from "../../core/compare/compare.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { SweptPage } from "../../core/model/planned-page.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { Context } from "../context.ts";
import type { CacheOptions } from "../parsing/cache.ts";
import type { Executor } from "../parsing/executor.ts";
import { type ParseOptions, parsePages } from "../parsing/parse.ts";
import type { FinishedSweep } from "./finished.ts";

/** How another build differs from a finished sweep's baseline, on a few of that sweep's pages. */
export async function recheck(
  context: Context,
  executor: Executor,
  { plan }: FinishedSweep,
  build: BuildRef,
  pages: readonly SweptPage[],
  options: CacheOptions & ParseOptions,
) {
  const { results } = await parsePages(
    context,
    executor,
    build,
    pages.map(({ page }) => page),
    options,
  );
  return pages.map((swept, index) => {
    const { outcome } = results[index] as PageResult;
    return { swept, differences: compareOutcomes(swept.baseline.outcome, outcome, plan.settings).differences };
  });
}
