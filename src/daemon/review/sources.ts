import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import type { Context } from "../../jobs/context.ts";
import { pageView, sourceLines, sourceView } from "../../jobs/review/sources.ts";
import { acceptDrift } from "../../jobs/snapshots/drift.ts";
import { newestLiveCapture } from "../../store/review.ts";
import { findSnapshot, setQuarantine } from "../../store/snapshots.ts";
import { HttpError, withStatus } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { pageQuery, sendScreenshot, sendStoredPage } from "./sandbox.ts";

const params = z.object({ id: z.string().min(1) });

/** Sources and their snapshots. */
export function sourceRoutes(context: Context): Routes {
  const { store } = context;
  const snapshotAt = (id: string) => withStatus(404, () => findSnapshot(store, id));

  return async (app) => {
    const all = { summary: "Sources, with their records per capture and what is wrong with them" };
    app.get("/api/sources", { schema: all }, async () => ({ sources: sourceLines(context) }));

    const one = { summary: "One source, with its fill rates and its newest and quarantined pages", params };
    app.get("/api/sources/:id", { schema: one }, async (request) =>
      withStatus(404, () => sourceView(context, request.params.id)),
    );

    const querystring = z.object({ capture: z.coerce.number().int().optional() });
    const drift = {
      summary: "Make a source's newest capture the new normal, if it is the named one",
      params,
      querystring,
    };
    app.post("/api/sources/:id/accept-drift", { schema: drift }, async ({ params: { id }, query: { capture } }) => {
      if (capture !== undefined && capture !== newestLiveCapture(store, id)?.id) {
        throw new HttpError(409, "There is a newer capture than the one that you saw. Reload, and look at that one.");
      }
      return { id, capture: acceptDrift(context, [id], capture)[0]?.id };
    });

    const about = { summary: "Where and when a snapshot was taken", params };
    app.get("/api/snapshots/:id", { schema: about }, async (request) => pageView(snapshotAt(request.params.id)));

    const release = { summary: "Release a snapshot from quarantine", params };
    app.post("/api/snapshots/:id/release", { schema: release }, async (request) => {
      const { id } = snapshotAt(request.params.id);
      setQuarantine(store, id, null, true);
      return { id };
    });

    const page = { summary: "A snapshot, in a sandbox", params, querystring: pageQuery };
    app.get("/api/snapshots/:id/page", { schema: page }, async (request, reply) => {
      const { blob, headers, source, encoding } = snapshotAt(request.params.id);
      const stored = { headers, encoding: encoding ?? sourceOf(context.config, source).encoding };
      return sendStoredPage(reply, { ...stored, bytes: await store.blobs.get(blob) }, request.query);
    });

    const picture = { summary: "A snapshot's screenshot, as PNG", params };
    app.get("/api/snapshots/:id/screenshot", { schema: picture }, async (request, reply) => {
      const { screenshot } = snapshotAt(request.params.id);
      if (!screenshot) throw new HttpError(404, "This snapshot has no screenshot. Give its source `render: true`.");
      return sendScreenshot(reply, await store.blobs.get(screenshot));
    });
  };
}
