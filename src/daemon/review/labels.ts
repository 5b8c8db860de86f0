import { readFile } from "node:fs/promises";
import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import { displayName } from "../../config/yaml-file.ts";
import { defaultSource, type GoldenCase, type GoldenSet, isActive, labelId, labelsOf } from "../../core/golden/case.ts";
import { labelText } from "../../core/golden/typed.ts";
import { InvalidFileError } from "../../core/model/errors.ts";
import { formatInstant } from "../../core/model/time.ts";
import { marksOf } from "../../core/review/marks.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import type { CaseView, GoldenView, Labelling } from "../../core/review/views.ts";
import type { Context } from "../../jobs/context.ts";
import { configuredSet } from "../../jobs/golden/cases.ts";
import { evalGolden } from "../../jobs/golden/eval.ts";
import { repinGolden } from "../../jobs/golden/repin.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { undoPath } from "../../jobs/review/decisions.ts";
import { alreadyDecided } from "../../jobs/review/seen.ts";
import { inStoreFolder } from "../../jobs/service/scheduled-checks.ts";
import { actionInForce } from "../../store/actions.ts";
import { goldenHistory, lastGoldenReport } from "../../store/golden-runs.ts";
import { onBehalfOf } from "../auth.ts";
import { HttpError } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendStoredPage } from "./sandbox.ts";

const mostRuns = 60;

/** Undefined also for a file with a fault, which the list of cases names, and which must take no other view with it. */
export function readableSet(context: Context): GoldenSet | undefined {
  try {
    return configuredSet(context);
  } catch (error) {
    if (error instanceof InvalidFileError) return undefined;
    throw error;
  }
}

export function isScoreOld({ store }: Context, set: GoldenSet | undefined): boolean {
  const last = set && lastGoldenReport(store);
  if (!set || !last) return false;
  if (last.labels !== undefined) return last.labels !== labelsOf(set);
  const labels = new Map(set.cases.map((golden) => [golden.id, labelId(golden)]));
  return last.cases.some(({ id, label }) => labels.get(id) !== label);
}

/** A daemon scores the build in service by that build's own labels, so its score does not age with the file. */
export function goldenRoutes(context: Context, isDaemon: boolean): Routes {
  const { store } = context;
  const cases = () => configuredSet(context)?.cases ?? [];

  return async (app) => {
    const schema = { summary: "The golden set's accuracy over time, and the failing cases of its newest run" };
    app.get("/api/golden", { schema }, async (): Promise<GoldenView> => {
      const history = goldenHistory(store, mostRuns)
        .map((run) => ({ ...run, at: formatInstant(run.at), build: nameOfBuild(run.build) }))
        .reverse();
      const last = lastGoldenReport(store);
      if (!last) return { history, report: null, isOld: false };
      const build = history.at(-1)?.build ?? last.build;
      const { verdict, headline, byField, newlyBroken } = last;
      const cases = last.cases.filter(({ passed, knownFailure }) => !passed || knownFailure !== undefined);
      const isOld = !isDaemon && isScoreOld(context, readableSet(context));
      return { history, report: { verdict, headline, build, byField, newlyBroken, cases }, isOld };
    });

    const all = { summary: "The golden cases, with their labels" };
    app.get("/api/golden/cases", { schema: all }, async (): Promise<Labelling> => {
      const known = cases();
      return {
        file: displayName(context.config.golden.file),
        fields: [...new Set(known.flatMap(({ expect }) => Object.keys(expect)))],
        cases: known.filter((golden) => golden.retired === undefined).map(caseView),
      };
    });

    const page = { summary: "A golden case's page, in a sandbox", querystring: pageQuery.extend({ case: z.string() }) };
    app.get("/api/golden/page", { schema: page }, async ({ query }, reply) => {
      const { config } = context;
      const golden = cases().find(({ id }) => id === query.case);
      if (!golden) throw new HttpError(404, `There is no case ${query.case} in ${displayName(config.golden.file)}.`);
      const { encoding = sourceOf(config, golden.source ?? defaultSource).encoding, headers } = golden;
      const stored =
        golden.page === undefined
          ? { bytes: Buffer.from(golden.text ?? ""), encoding: "utf-8" }
          : { bytes: await readFile(golden.page), encoding };
      return sendStoredPage(reply, { ...stored, headers }, query);
    });
  };
}

function caseView(golden: GoldenCase): CaseView {
  const { id, source = null, url = null, now, record = null, expect, absent, labelledBy } = golden;
  const label = isActive(golden) ? { expect, absent, labelledBy } : null;
  const marks = marksOf(record, Object.keys(record ?? {}));
  return { id, source, url, now: formatInstant(now), record, marks, label, seen: labelId(golden) };
}

/** These write the user's golden file and run the working tree, so only `sweepgate ui` has them. */
export function labelRoutes(context: Context): Routes {
  return async (app) => {
    const scoring = { summary: "Score the golden set, as `sweepgate golden eval` does" };
    app.post("/api/golden/eval", { schema: scoring }, async () => {
      const { report } = await inStoreFolder(context, "eval-", (out) =>
        withLocalExecutor(context, (executor) => evalGolden(context, executor, { out })),
      );
      return { verdict: report.verdict, headline: report.headline };
    });

    const body = z
      .strictObject({
        case: z.string(),
        set: z.record(z.string().min(1), z.json()).optional(),
        unset: z.array(z.string()).optional(),
        absent: z.boolean().optional(),
        reason: z.string().max(2000),
        seen: z.string().optional().describe("The case's `seen`. It is refused if the label has changed since."),
      })
      .refine(
        ({ set = {}, unset = [], absent = false }) => Object.keys(set).length + unset.length > 0 !== absent,
        "must give either values or `absent`",
      );
    app.post("/api/golden/label", { schema: { summary: "Label a golden case", body } }, async (request) => {
      const { case: id, seen, ...repin } = request.body;
      const golden = configuredSet(context)?.cases.find((each) => each.id === id);
      if (golden && seen !== undefined && seen !== labelId(golden)) {
        const last = actionInForce(context.store, { case: id });
        throw alreadyDecided(last?.by, `labelled ${id} as ${labelText(golden)}`);
      }
      const { was, action } = repinGolden(onBehalfOf(request, context), id, repin);
      return { id, undo: was.labelledBy ? null : undoPath(action) };
    });
  };
}
