import type { BuildRef } from "../../core/model/build.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { OutcomeCache } from "../parsing/cache.ts";

/** For `--affected`: whether each page may tell the builds apart. It cannot if one cached outcome holds for both. */
export async function findAffected(context: Context, builds: Pair<BuildRef>, pages: readonly PlannedPage[]) {
  const [baseline, candidate] = [
    new OutcomeCache(context, builds.baseline),
    new OutcomeCache(context, builds.candidate),
  ];
  const affected: boolean[] = [];
  for (const { page, baselinePage, onlyBaseline, fixture } of pages) {
    // A page that only one build gets, or that each gets in another form, is affected whatever the code does.
    const shared = baselinePage || onlyBaseline || fixture ? undefined : await baseline.find(page);
    affected.push(!shared || !(await candidate.holds(shared.run)));
    await yieldIfBusy();
  }
  return affected;
}
