import { z } from "zod";
import { changeKinds } from "../../core/model/change.ts";
import type { ChangePage } from "../../core/review/views.ts";
import { evidenceOf } from "../../jobs/review/evidence.ts";
import type { Service } from "../../jobs/service/service.ts";
import { findPage } from "../../jobs/sweep/finished.ts";
import { listChanges } from "../../store/changes.ts";
import { withStatus } from "../http-error.ts";
import { sweepAt, sweepParams } from "../routes/sweeps.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendStoredPage } from "./sandbox.ts";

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
