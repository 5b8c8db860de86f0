import { readFile } from "node:fs/promises";
import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import { displayName } from "../../config/yaml-file.ts";
import { defaultSource, type GoldenCase, isActive, labelId } from "../../core/golden/case.ts";
import { labelText } from "../../core/golden/typed.ts";
import { formatInstant } from "../../core/model/time.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import type { GoldenView, Labelling } from "../../core/review/views.ts";
import type { Context } from "../../jobs/context.ts";
import { configuredSet } from "../../jobs/golden/cases.ts";
import { repinGolden } from "../../jobs/golden/repin.ts";
import { undoPath } from "../../jobs/review/decisions.ts";
import { alreadyDecided } from "../../jobs/review/seen.ts";
import { standingAction } from "../../store/actions.ts";
import { goldenHistory, lastGoldenReport } from "../../store/golden-runs.ts";
import { onBehalfOf } from "../auth.ts";
import { HttpError } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendStoredPage } from "./sandbox.ts";

const mostRuns = 60;

export function goldenRoutes({ store }: Context): Routes {
  return async (app) => {
    const schema = { summary: "The golden set's accuracy over time, and the failing cases of its newest run" };
    app.get("/api/golden", { schema }, async (): Promise<GoldenView> => {
      const history = goldenHistory(store, mostRuns)
        .map((run) => ({ ...run, at: formatInstant(run.at), build: nameOfBuild(run.build) }))
        .reverse();
      const last = lastGoldenReport(store);
      if (!last) return { history, report: null };
      const build = history.at(-1)?.build ?? last.build;
      const { verdict, headline, byField, newlyBroken } = last;
      const cases = last.cases.filter(({ passed, knownFailure }) => !passed || knownFailure !== undefined);
      return { history, report: { verdict, headline, build, byField, newlyBroken, cases } };
    });
  };
}

/** These read and write the user's golden file, so only `sweepgate ui` has them. */
export function labelRoutes(context: Context): Routes {
  const { config } = context;
  const cases = () => configuredSet(context)?.cases ?? [];

  function labelling(isWanted: (golden: GoldenCase) => boolean): Labelling {
    const all = cases();
    return {
      file: displayName(config.golden.file),
      fields: [...new Set(all.flatMap(({ expect }) => Object.keys(expect)))],
      cases: all
        .filter((golden) => golden.retired === undefined && isWanted(golden))
        .map((golden) => {
          const { id, source = null, url = null, now, record = null, expect, absent, labelledBy } = golden;
          const label = isActive(golden) ? { expect, absent, labelledBy } : null;
          return { id, source, url, now: formatInstant(now), record, label, seen: labelId(golden) };
        }),
    };
  }

  return async (app) => {
    const all = { summary: "The golden cases, with their labels" };
    app.get("/api/golden/cases", { schema: all }, async () => labelling(() => true));

    const waiting = { summary: "The golden cases that have no label yet" };
    app.get("/api/golden/unlabelled", { schema: waiting }, async () => labelling((golden) => !isActive(golden)));

    const page = { summary: "A golden case's page, in a sandbox", querystring: pageQuery.extend({ case: z.string() }) };
    app.get("/api/golden/page", { schema: page }, async ({ query }, reply) => {
      const golden = cases().find(({ id }) => id === query.case);
      if (!golden) throw new HttpError(404, `There is no case ${query.case} in ${displayName(config.golden.file)}.`);
      const { encoding = sourceOf(config, golden.source ?? defaultSource).encoding, headers } = golden;
      const stored =
        golden.page === undefined
          ? { bytes: Buffer.from(golden.text ?? ""), encoding: "utf-8" }
          : { bytes: await readFile(golden.page), encoding };
      return sendStoredPage(reply, { ...stored, headers }, query);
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
      const golden = cases().find((each) => each.id === id);
      if (golden && seen !== undefined && seen !== labelId(golden)) {
        const last = standingAction(context.store, { case: id });
        throw alreadyDecided(last?.by, `labelled ${id} as ${labelText(golden)}`);
      }
      const { was, action } = repinGolden(onBehalfOf(request, context), id, repin);
      return { id, undo: was.labelledBy ? null : undoPath(action) };
    });
  };
}
