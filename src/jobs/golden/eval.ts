import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { GoldenCase } from "../../core/golden/case.ts";
import { type GoldenSet, isActive } from "../../core/golden/case.ts";
import { evaluate, type GoldenReport } from "../../core/golden/evaluation.ts";
import type { Score } from "../../core/golden/score.ts";
import { setAsideBy } from "../../core/intents/approval.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { idOf } from "../../core/model/hash.ts";
import { goldenMarkdown, goldenProblems } from "../../report/golden-evaluation.ts";
import { lastGoldenReport, saveGoldenRun } from "../../store/golden-runs.ts";
import type { Context } from "../context.ts";
import { buildInService, resolveSpecOrDefault } from "../parsing/builds.ts";
import { type Executor, requireAdapter } from "../parsing/executor.ts";
import { type CheckSummary, inStoreFolder, reportFolder } from "../service/scheduled-checks.ts";
import { spentBy } from "../sweep/intents.ts";
import { configuredSet, noGoldenFile, scoreCases, setInBuild, stageCases } from "./cases.ts";

export interface EvalOptions {
  /** A build spec. Without one, the working tree. */
  build?: string;
  out?: string;
  signal?: AbortSignal;
}

export interface Evaluated {
  report: GoldenReport;
  folder: string;
}

/** Scores a build against today's labels, or against its own where the config's folder has none. */
export async function evalGolden(context: Context, executor: Executor, options: EvalOptions = {}): Promise<Evaluated> {
  const configured = configuredSet(context);
  const build = await resolveSpecOrDefault(context, options.build);
  return evalSet(context, executor, build, configured ?? (await setInBuild(context, build)), options);
}

/** The daemon's run: the promoted build against the labels that it was promoted with. */
export async function scheduledGolden(
  context: Context,
  executor: Executor,
  signal?: AbortSignal,
): Promise<CheckSummary> {
  const build = await buildInService(context);
  const set = (await setInBuild(context, build)) ?? configuredSet(context);
  const { report, folder } = await inStoreFolder(context, "eval-", (out) =>
    evalSet(context, executor, build, set, { out, signal }),
  );
  const { verdict, headline, failed, staleKnownFailures } = report;
  return {
    verdict,
    headline,
    lines: goldenProblems(report),
    fingerprint: idOf(verdict, failed, staleKnownFailures),
    folder,
  };
}

async function evalSet(
  context: Context,
  executor: Executor,
  build: BuildRef,
  set: GoldenSet | undefined,
  { out, signal }: EvalOptions,
): Promise<Evaluated> {
  const { store } = context;
  if (!set) throw noGoldenFile(context);
  requireAdapter(context);
  const setAside = setAsideBy((await spentBy(context, build)).approvals);
  const isSetAside = ({ source = "", now }: GoldenCase) => now < (setAside.get(source) ?? Number.NEGATIVE_INFINITY);
  const staged = await stageCases(
    context,
    set.cases.filter((golden) => isActive(golden) && !isSetAside(golden)),
  );
  const scores = await scoreCases(context, executor, build, staged, { signal });
  const scored = staged.map(({ golden }, index) => ({ golden, score: scores[index] as Score }));
  const report = evaluate(set, scored, build.spec, lastGoldenReport(store)?.cases ?? []);

  const folder = await reportFolder(context, "eval/", out);
  await writeFile(join(folder, "REPORT.md"), goldenMarkdown(report));
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  saveGoldenRun(store, report, build, Date.now());
  return { report, folder };
}
