import { Readable } from "node:stream";
import { z } from "zod";
import type { Progress, Sweep, SweepSummary } from "../../core/model/sweep.ts";
import { formatInstant } from "../../core/model/time.ts";
import { undoneIn } from "../../core/release/history.ts";
import { fits } from "../../core/review/filter.ts";
import type { SweepView } from "../../core/review/views.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { Context } from "../../jobs/context.ts";
import { stateOfSweep } from "../../jobs/review/seen.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { changeFiles } from "../../jobs/sweep/report-files.ts";
import { changesAsJsonLines } from "../../store/changes.ts";
import { listPromotions } from "../../store/decisions.ts";
import { lastStepOf, listJobs } from "../../store/jobs.ts";
import { endOrphanedSweeps, findSweep, listSweeps, requireId } from "../../store/sweeps.ts";
import { withStatus } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { progressSchema } from "../status.ts";

const build = z.object({ spec: z.string(), id: z.string(), commit: z.string().optional() }).nullable();
const filtered = z.string().default("");

const summary = z.object({
  id: z.string(),
  state: z.enum(["queued", "running", "done", "error", "cancelled", "skipped"]),
  name: z.string().nullable(),
  trigger: z.string(),
  by: z.string().nullable().describe("The token that asked for it"),
  createdAt: z.string(),
  finishedAt: z.string().nullable(),
  baseline: build,
  candidate: build,
  verdict: z.enum(["pass", "fail", "inconclusive"]).nullable(),
  headline: z.string().nullable(),
  error: z.string().nullable(),
  promoted: z.boolean(),
  undone: z.boolean().describe("It went out, and a later release took that back"),
  progress: progressSchema,
});

export const sweepParams = z.object({
  id: z.string().describe('Its id, or the start of it. A GET also takes "latest", for the newest.'),
});

export function sweepAt({ store }: Context, id: string): Sweep {
  return withStatus(404, () => findSweep(store, id));
}

export function sweepToDecide(context: Context, name: string): Sweep {
  return sweepAt(context, requireId(context.store, name));
}

/** Reads sweeps. It needs only a store. */
export function sweepRoutes(context: Context, progressOf: (sweep: string) => Progress | null = () => null): Routes {
  const { store } = context;
  function viewsOf(sweeps: SweepSummary[]): SweepView[] {
    const releases = listPromotions(store);
    const promoted = new Set(releases.map(({ sweep }) => sweep));
    const undone = new Set(undoneIn(releases).map(({ sweep }) => sweep));
    // Whoever waits for `done` must find its steps, its promotion and its alert there too.
    const pending = new Set(listJobs(store).map(({ sweep }) => sweep));
    return sweeps.map(({ request, createdAt, finishedAt, ...sweep }) => ({
      ...sweep,
      state: sweep.state === "done" && pending.has(sweep.id) ? "running" : sweep.state,
      name: request.name ?? null,
      trigger: request.trigger,
      by: request.by ?? null,
      baseline: sweep.baseline && reported(sweep.baseline),
      candidate: sweep.candidate && reported(sweep.candidate),
      createdAt: formatInstant(createdAt),
      finishedAt: finishedAt === null ? null : formatInstant(finishedAt),
      promoted: promoted.has(sweep.id),
      undone: undone.has(sweep.id),
      progress: sweep.state === "running" ? progressOf(sweep.id) : null,
    }));
  }

  return async (app) => {
    app.addHook("preHandler", async () => endOrphanedSweeps(store));

    const list = {
      summary: "List sweeps, newest first",
      querystring: z.object({ limit: z.coerce.number().int().min(1).max(1000).default(100) }),
      response: { 200: z.object({ sweeps: z.array(summary) }) },
    };
    app.get("/api/sweeps", { schema: list }, async ({ query }) => ({
      sweeps: viewsOf(listSweeps(store, query.limit)),
    }));

    const one = {
      summary: "One sweep, with its report once it is done",
      params: sweepParams,
      response: {
        200: summary.extend({
          report: z.unknown().optional().describe("As in report.json"),
          seen: z.string().optional().describe("Names this state of the sweep, for an accept or a promotion"),
          lastStep: z.string().optional().describe("If it was judged in steps, the sweep that has the last word"),
        }),
      },
    };
    app.get("/api/sweeps/:id", { schema: one }, async ({ params }) => {
      const { report, ...sweep } = sweepAt(context, params.id);
      const [view] = viewsOf([{ ...sweep, verdict: report?.verdict ?? null, headline: report?.headline ?? null }]);
      if (view?.state !== "done") return view as SweepView;
      return {
        ...view,
        report,
        seen: report ? stateOfSweep(context, report) : undefined,
        lastStep: lastStepOf(store, sweep.id),
      };
    });

    for (const [file, standing] of changeFiles) {
      const querystring = z.object({ source: filtered, field: filtered, kind: filtered });
      const schema = { summary: `A sweep's ${file}, a change a line`, params: sweepParams, querystring };
      app.get(`/api/sweeps/:id/${file}`, { schema }, async ({ params, query }, reply) => {
        const { id } = sweepAt(context, params.id);
        const { report } = withStatus(409, () => finishedSweep(context, id));
        const groups = report.groups.filter((group) => fits(group, query)).map((group) => group.id);
        const filter = { source: query.source || undefined, groups: query.field || query.kind ? groups : undefined };
        return reply
          .type("application/jsonl; charset=utf-8")
          .send(Readable.from(changesAsJsonLines(context.store, id, { ...filter, standing })));
      });
    }
  };
}
