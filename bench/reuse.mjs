// Checks reuse and `--affected` against parsing everything, for each mutant of the example's parser: a page that is not
// parsed must have had the same outcome, and run the same code. Usage: npm run build && node bench/reuse.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openContext } from "../build/jobs/context.js";
import { buildFiles, resolveSpec } from "../build/jobs/parsing/builds.js";
import { withLocalExecutor } from "../build/jobs/parsing/executor.js";
import { parsePages } from "../build/jobs/parsing/parse.js";
import { findAffected } from "../build/jobs/sweep/affected.js";
import { BrokenBuild } from "../build/jobs/sweep/both-sides.js";
import { planSweep } from "../build/jobs/sweep/plan.js";
import { runBuilds } from "../build/jobs/sweep/run-builds.js";
import { listMutants, mutatedText } from "../build/probe/mutants/mutate.js";
import { plannedPage, sweptPage } from "../build/store/sweep-pages.js";
import { createSweep, findSweep } from "../build/store/sweeps.js";
import { openStage } from "./stage.mjs";

const stage = await openStage({ shops: 12, pages: 2, itemsPerPage: 12 });
const environment = { ...process.env, SWEEPGATE_CACHE: join(stage.home, "cache") };
const context = await openContext(join(stage.home, "sweepgate.yaml"), environment);
const { store } = context;
const counts = { mutants: 0, narrowed: 0, narrowedAndDiffering: 0, pagesReused: 0, wrong: 0 };

async function planned() {
  const sweep = await planSweep(context, findSweep(store, createSweep(store, { trigger: "cli", baseline: "v3" })));
  const pages = Array.from({ length: sweep.plan.snapshots.planned }, (_, place) => plannedPage(store, sweep.id, place));
  return { sweep, pages };
}

/** Whether each page's outcome, as the sweep has it, is what parsing it gives. */
async function check({ sweep, pages }, affected, executor) {
  let parsed = 0;
  const counting = {
    width: executor.width,
    run(batch, options) {
      parsed += batch.pages.length;
      return executor.run(batch, options);
    },
  };
  await runBuilds({ ...sweep, context, executor: counting, outlines: new Map() }, true);
  const everything = pages.map(({ page }) => page);
  const { results } = await parsePages(context, executor, sweep.builds.candidate, everything, { salt: "everything" });
  const swept = pages.map((_, place) => sweptPage(store, sweep.id, place));
  const sorted = (hits) =>
    hits &&
    Object.entries(hits)
      .map(([file, points]) => [file, points.toSorted()])
      .sort();
  const differs = swept.map(({ baseline }, place) => !isDeepStrictEqual(baseline.outcome, results[place].outcome));
  counts.pagesReused += pages.length - parsed;
  if (differs.includes(true)) counts.narrowedAndDiffering++;
  return swept.every(
    ({ candidate }, place) =>
      isDeepStrictEqual(candidate.outcome, results[place].outcome) &&
      isDeepStrictEqual(sorted(candidate.hits), sorted(results[place].hits)) &&
      (affected[place] || !differs[place]),
  );
}

try {
  const baseline = await resolveSpec(context, "v3");
  const { root, code } = await buildFiles(context, baseline);
  await stage.edit("src/status.ts", '"active"', '"open"');
  await stage.verdict("fail", ["sweep", "--baseline", "v3"]);
  await stage.edit("src/status.ts", '"active"', '"active"');

  for (const mutant of (await listMutants(root, code)).mutants) {
    const path = join(stage.repo, mutant.file);
    writeFileSync(path, mutatedText(root, mutant));
    const plan = await planned();
    writeFileSync(path, readFileSync(join(root, mutant.file)));

    const affected = await findAffected(context, plan.sweep.builds, plan.pages);
    counts.mutants++;
    if (!affected.includes(false)) continue;
    counts.narrowed++;
    const isRight = await withLocalExecutor(context, (executor) => check(plan, affected, executor)).catch((error) => {
      // A full sweep stops on that, whatever it might have reused.
      if (error instanceof BrokenBuild) return affected.includes(true);
      throw error;
    });
    if (isRight) continue;
    counts.wrong++;
    console.error(`Wrong: ${mutant.file}:${mutant.line} (${mutant.mutator})`);
  }
  console.log(counts);
  process.exitCode = counts.wrong > 0 || counts.narrowedAndDiffering === 0 ? 1 : 0;
} finally {
  store.db.close();
  await stage.close();
}
