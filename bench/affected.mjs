// Checks `sweep --affected` against parsing everything, for each mutant of the example's parser: no page that differs
// may be left out. Usage: npm run build && node bench/affected.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { BuildError } from "../dist/core/model/errors.js";
import { openContext } from "../dist/jobs/context.js";
import { buildFiles, resolveSpec } from "../dist/jobs/parsing/builds.js";
import { withLocalExecutor } from "../dist/jobs/parsing/executor.js";
import { pagesOf } from "../dist/jobs/parsing/pages.js";
import { parsePages } from "../dist/jobs/parsing/parse.js";
import { findAffected } from "../dist/jobs/sweep/affected.js";
import { listMutants, mutatedText } from "../dist/probe/mutants/mutate.js";
import { listSnapshots } from "../dist/store/snapshots.js";
import { openStage } from "./stage.mjs";

const stage = await openStage({ shops: 12, pages: 2, itemsPerPage: 12 });
const environment = { ...process.env, SWEEPGATE_CACHE: join(stage.home, "cache") };
const context = await openContext(join(stage.home, "sweepgate.yaml"), environment);
const counts = { mutants: 0, runEverything: 0, narrowed: 0, narrowedAndDiffering: 0, missed: 0 };

/** In one process, since starting it is most of the cost. */
async function outcomesOf(build, pages, instrument) {
  const parse = (executor) => parsePages(context, executor, build, pages, { instrument, fresh: true });
  return (await withLocalExecutor(context, parse)).results.map(({ outcome }) => outcome);
}

try {
  const pages = await pagesOf(context, listSnapshots(context.store));
  const baseline = await resolveSpec(context, "v3");
  const before = await outcomesOf(baseline, pages, true);
  const { root, code } = await buildFiles(context, baseline);

  for (const mutant of (await listMutants(root, code)).mutants) {
    const path = join(stage.repo, mutant.file);
    writeFileSync(path, mutatedText(root, mutant));
    const candidate = await resolveSpec(context);
    writeFileSync(path, readFileSync(join(root, mutant.file)));

    const affected = await findAffected(
      context,
      { baseline, candidate },
      pages.map((page) => ({ page })),
    );
    counts.mutants++;
    counts[affected.includes(false) ? "narrowed" : "runEverything"]++;
    if (!affected.includes(false)) continue;
    const after = await outcomesOf(candidate, pages, false).catch((error) => {
      if (error instanceof BuildError) return [];
      throw error;
    });
    const differs = pages.map((_, index) => !isDeepStrictEqual(before[index], after[index]));
    if (differs.includes(true)) counts.narrowedAndDiffering++;
    if (!differs.some((differing, index) => differing && !affected[index])) continue;
    counts.missed++;
    console.error(`Missed: ${mutant.file}:${mutant.line} (${mutant.mutator})`);
  }
  console.log(`${pages.length} simulated pages:`, counts);
  process.exitCode = counts.missed > 0 || counts.narrowedAndDiffering === 0 ? 1 : 0;
} finally {
  context.store.db.close();
  await stage.close();
}
