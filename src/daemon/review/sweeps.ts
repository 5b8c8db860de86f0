import { z } from "zod";
import type { Page } from "../../core/model/page.ts";
import type { RecordedResponse } from "../../core/model/snapshot.ts";
import { whole } from "../../jobs/operations/operation.ts";
import { evidenceOf, madeUpBody } from "../../jobs/review/evidence.ts";
import { repairView } from "../../jobs/review/repair.ts";
import type { Service } from "../../jobs/service/service.ts";
import { findPage, finishedSweep } from "../../jobs/sweep/finished.ts";
import { findSweep } from "../../store/sweeps.ts";
import { sweepParams } from "../routes/requests.ts";
import type { Routes } from "../server.ts";
import { bodyAt, pageQuery, sendStoredPage, snapshotQuery } from "./sandbox.ts";

const snapshotParams = sweepParams.extend({ snapshot: z.string().min(1) });

/** The evidence for a sweep's changes. */
export function evidenceRoutes(service: Service): Routes {
  const { store } = service;
  return async (app) => {
    const evidence = {
      summary: "What both builds made of a snapshot. A change's two indexes pick its records.",
      params: snapshotParams,
      querystring: z.object({ baseline: whole.optional(), candidate: whole.optional() }),
    };
    app.get("/api/sweeps/:id/snapshots/:snapshot", { schema: evidence }, async ({ params, query }) =>
      evidenceOf(service, finishedSweep(service, params.id), params.snapshot, query),
    );

    const page = { summary: "A page of a sweep, in a sandbox", params: snapshotParams, querystring: snapshotQuery };
    app.get("/api/sweeps/:id/snapshots/:snapshot/page", { schema: page }, async ({ params, query }, reply) => {
      const { page } = findPage(service, findSweep(store, params.id).id, params.snapshot);
      const body = bodyAt<Page | RecordedResponse>(page, page.recorded, query.answer);
      return sendStoredPage(reply, { ...body, bytes: await store.blobs.get(body.blob) }, query);
    });

    const madeUp = {
      summary: "A made-up page with its edits, in a sandbox. `place` is its place in the report's `madeUp`.",
      params: sweepParams.extend({ place: whole }),
      querystring: pageQuery,
    };
    app.get("/api/sweeps/:id/made-up/:place/page", { schema: madeUp }, async ({ params, query }, reply) =>
      sendStoredPage(reply, await madeUpBody(service, finishedSweep(service, params.id), params.place), query),
    );

    const repair = { summary: "A repair's edits, and its sites before and after", params: sweepParams };
    app.get("/api/sweeps/:id/repair", { schema: repair }, async ({ params }) =>
      repairView(service, finishedSweep(service, params.id)),
    );
  };
}
