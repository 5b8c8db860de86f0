import { z } from "zod";
import { changeKinds } from "../../core/model/change.ts";
import type { Page } from "../../core/model/page.ts";
import type { RecordedResponse } from "../../core/model/snapshot.ts";
import type { ChangePage } from "../../core/review/views.ts";
import { evidenceOf, madeUpBody } from "../../jobs/review/evidence.ts";
import { repairView } from "../../jobs/review/repair.ts";
import type { Service } from "../../jobs/service/service.ts";
import { findPage, finishedSweep } from "../../jobs/sweep/finished.ts";
import { listChanges } from "../../store/changes.ts";
import { withStatus } from "../http-error.ts";
import { sweepAt, sweepParams } from "../routes/sweeps.ts";
import type { Routes } from "../server.ts";
import { bodyAt, pageQuery, sendStoredPage, snapshotQuery } from "./sandbox.ts";

const whole = z.coerce.number().int().min(0);
const snapshotParams = sweepParams.extend({ snapshot: z.string().min(1) });

const changesQuery = z.object({
  group: z.string().optional(),
  snapshot: z.string().optional(),
  source: z.string().optional(),
  field: z.string().optional(),
  kind: z.enum(changeKinds).optional(),
  standing: z.enum(["intended", "sideEffect", "unstable"]).optional(),
  limit: whole.min(1).max(200).default(20),
  after: whole.optional().describe("The `next` of the page before"),
  skip: whole.default(0).describe("How many to leave out at the start"),
});

/** A sweep's changes and their evidence. */
export function changeRoutes(service: Service): Routes {
  const { store } = service;
  const finishedAt = (name: string) => withStatus(404, () => finishedSweep(service, name));
  return async (app) => {
    const changes = { summary: "A page of a sweep's changes", params: sweepParams, querystring: changesQuery };
    app.get("/api/sweeps/:id/changes", { schema: changes }, async ({ params, query }): Promise<ChangePage> => {
      const { limit, after, skip, ...filter } = query;
      const rows = listChanges(store, sweepAt(service, params.id).id, filter, limit + 1, after, skip);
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
    app.get("/api/sweeps/:id/snapshots/:snapshot", { schema: evidence }, async ({ params, query }) => {
      const sweep = finishedAt(params.id);
      return withStatus(404, () => evidenceOf(service, sweep, params.snapshot, query));
    });

    const page = { summary: "A page of a sweep, in a sandbox", params: snapshotParams, querystring: snapshotQuery };
    app.get("/api/sweeps/:id/snapshots/:snapshot/page", { schema: page }, async ({ params, query }, reply) => {
      const { page } = withStatus(404, () => findPage(service, sweepAt(service, params.id).id, params.snapshot));
      const body = bodyAt<Page | RecordedResponse>(page, page.recorded, query.answer);
      return sendStoredPage(reply, { ...body, bytes: await store.blobs.get(body.blob) }, query);
    });

    const madeUp = {
      summary: "A made-up page with its edits, in a sandbox. `place` is its place in the report's `madeUp`.",
      params: sweepParams.extend({ place: whole }),
      querystring: pageQuery,
    };
    app.get("/api/sweeps/:id/made-up/:place/page", { schema: madeUp }, async ({ params, query }, reply) =>
      sendStoredPage(
        reply,
        await withStatus(404, () => madeUpBody(service, finishedAt(params.id), params.place)),
        query,
      ),
    );

    const repair = { summary: "A repair's edits, and its sites before and after", params: sweepParams };
    app.get("/api/sweeps/:id/repair", { schema: repair }, async ({ params }) =>
      withStatus(404, () => repairView(service, finishedAt(params.id))),
    );
  };
}
