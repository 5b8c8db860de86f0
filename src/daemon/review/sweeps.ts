import pLimit from "p-limit";
import { z } from "zod";
import { changeKinds } from "../../core/model/change.ts";
import type { ChangePage } from "../../core/review/views.ts";
import { releaseView } from "../../jobs/release/list.ts";
import { promote } from "../../jobs/release/promote.ts";
import { accept } from "../../jobs/review/accept.ts";
import { decisionsOn, listDecisions } from "../../jobs/review/decisions.ts";
import { evidenceOf } from "../../jobs/review/evidence.ts";
import type { Service } from "../../jobs/service/service.ts";
import { findPage, finishedSweep } from "../../jobs/sweep/finished.ts";
import { listChanges } from "../../store/changes.ts";
import { onBehalfOf } from "../auth.ts";
import { withStatus } from "../http-error.ts";
import { sweepAt, sweepParams } from "../routes/sweeps.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendStoredPage } from "./sandbox.ts";

const whole = z.coerce.number().int().min(0);
const reason = z.string().max(2000);
const snapshotParams = sweepParams.extend({ snapshot: z.string().min(1) });

const changesQuery = z.object({
  group: z.string().optional(),
  source: z.string().optional(),
  field: z.string().optional(),
  kind: z.enum(changeKinds).optional(),
  standing: z.enum(["intended", "sideEffect", "unstable"]).optional(),
  limit: whole.min(1).max(200).default(20),
  after: whole.optional().describe("The `next` of the page before"),
});

/** A sweep's changes and their evidence. */
export function changeRoutes(service: Service): Routes {
  const { store } = service;
  return async (app) => {
    const changes = { summary: "A page of a sweep's changes", params: sweepParams, querystring: changesQuery };
    app.get("/api/sweeps/:id/changes", { schema: changes }, async ({ params, query }): Promise<ChangePage> => {
      const { limit, after, ...filter } = query;
      const rows = listChanges(store, sweepAt(service, params.id).id, filter, limit + 1, after);
      return {
        changes: rows.slice(0, limit).map(({ standing, line }) => ({ ...JSON.parse(line), standing })),
        next: rows.length > limit ? (rows[limit - 1]?.position ?? null) : null,
      };
    });

    const evidence = {
      summary: "What both builds made of a snapshot. A change's two indexes pick its records.",
      params: snapshotParams,
      querystring: z.object({ baseline: whole.optional(), candidate: whole.optional() }),
    };
    app.get("/api/sweeps/:id/snapshots/:snapshot", { schema: evidence }, async ({ params, query }) =>
      withStatus(404, () => evidenceOf(service, sweepAt(service, params.id).id, params.snapshot, query)),
    );

    const page = { summary: "A page of a sweep, in a sandbox", params: snapshotParams, querystring: pageQuery };
    app.get("/api/sweeps/:id/snapshots/:snapshot/page", { schema: page }, async ({ params, query }, reply) => {
      const swept = withStatus(404, () => findPage(service, sweepAt(service, params.id).id, params.snapshot));
      return sendStoredPage(reply, { ...swept.page, bytes: await store.blobs.get(swept.page.blob) }, query);
    });
  };
}

/** Accept, promote, and the history of both. */
export function decisionRoutes(service: Service): Routes {
  const finished = (name: string) => {
    const { id } = sweepAt(service, name);
    return withStatus(409, () => finishedSweep(service, id));
  };
  // Each decision starts from the verdict that the one before it left.
  const inTurn = pLimit(1);

  return async (app) => {
    const all = {
      summary: "Accepts and promotions, newest first",
      querystring: z.object({ limit: whole.min(1).max(1000).default(200) }),
    };
    app.get("/api/decisions", { schema: all }, async ({ query }) => ({
      decisions: listDecisions(service, query.limit),
    }));

    const own = { summary: "A sweep's decisions, and the YAML of its accepted intents", params: sweepParams };
    app.get("/api/sweeps/:id/decisions", { schema: own }, async ({ params }) =>
      decisionsOn(service, finished(params.id)),
    );

    const accepting = {
      summary: "Accept a group of side effects or a finding, or all that can be, and judge the sweep again",
      params: sweepParams,
      body: z
        .strictObject({ group: z.string().min(1).optional(), all: z.literal(true).optional(), reason })
        .refine(({ group, all }) => (group === undefined) !== (all === undefined), "Give either `group` or `all`."),
    };
    app.post("/api/sweeps/:id/accept", { schema: accepting }, async (request) => {
      const { params, body } = request;
      const asked = { ids: body.group === undefined ? [] : [body.group], reason: body.reason };
      const { report, approval, release } = await inTurn(() =>
        accept(onBehalfOf(request, service), finished(params.id), asked),
      );
      service.log.info({ sweep: report.id, group: body.group, verdict: report.verdict }, "Accepted");
      return { verdict: report.verdict, intents: [approval.id], release };
    });

    const promoting = {
      summary: "Make the candidate the baseline. `override` is the reason to promote a sweep that would be refused.",
      params: sweepParams,
      body: z.strictObject({
        override: reason.optional(),
        replace: z
          .int()
          .min(1)
          .optional()
          .describe("The release in service. An override of a sweep from another baseline needs it."),
      }),
    };
    app.post("/api/sweeps/:id/promote", { schema: promoting }, async (request) => {
      const { params, body } = request;
      const release = await inTurn(() => promote(onBehalfOf(request, service), finished(params.id), body));
      const { sweep, number, reason, build } = release;
      service.log.info({ sweep, release: number, override: reason }, "Sweep promoted");
      return { id: sweep, build: build.id, release: releaseView(service, release) };
    });
  };
}
