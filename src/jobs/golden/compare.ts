import { isActive } from "../../core/golden/case.ts";
import { casesInForce, compareCases, type ScoredCase } from "../../core/golden/comparison.ts";
import type { Score } from "../../core/golden/score.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { pageKey } from "../../core/model/page.ts";
import type { GoldenComparison } from "../../core/model/report.ts";
import type { Side } from "../../core/model/side.ts";
import type { Context } from "../context.ts";
import type { CacheOptions } from "../parsing/cache.ts";
import type { Executor } from "../parsing/executor.ts";
import type { ParseOptions } from "../parsing/parse.ts";
import { onBothSides } from "../sweep/both-sides.ts";
import { configuredSet, noGoldenFile, scoreCases, setInBuild, stageCases } from "./cases.ts";

/** A sweep's run of the golden set on both builds. Null when there is no set. Outcomes come from the cache. */
export async function compareGolden(
  context: Context,
  executor: Executor,
  builds: Record<Side, BuildRef>,
  options: ParseOptions & Pick<CacheOptions, "salt"> = {},
): Promise<GoldenComparison | null> {
  const notes: string[] = [];
  const [configured, ofCandidate] = [configuredSet(context), await setInBuild(context, builds.candidate)];
  // No one can mend an old commit, so a fault in its file must not stop every later sweep.
  const ofBaseline = await setInBuild(context, builds.baseline).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    notes.push("The baseline's golden file cannot be read, so what the candidate changed in it is not known.");
    return undefined;
  });
  if (!configured && !ofCandidate && !ofBaseline) {
    if (context.config.golden.declared) throw noGoldenFile(context);
    return null;
  }

  const former = ofBaseline?.cases ?? [];
  const { active, retired } = casesInForce(ofCandidate?.cases ?? [], former, configured?.cases ?? []);
  const staged = await stageCases(context, [...active, ...former.filter(isActive)]);
  const { baseline, candidate } = await onBothSides((side) =>
    scoreCases(context, executor, builds[side], staged, options),
  );
  const trials = staged.map(
    ({ golden, page }, index): ScoredCase => ({
      golden,
      input: pageKey(page),
      baseline: baseline[index] as Score,
      candidate: candidate[index] as Score,
    }),
  );
  const comparison = compareCases(trials.slice(0, active.length), trials.slice(active.length), retired);
  return { ...comparison, notes: [...notes, ...comparison.notes] };
}
