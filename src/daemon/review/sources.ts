import pLimit from "p-limit";
import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import { UserError } from "../../core/model/errors.ts";
import type { RecordedResponse } from "../../core/model/snapshot.ts";
import type { Context } from "../../jobs/context.ts";
import { updateHistories } from "../../jobs/history/update.ts";
import { explain } from "../../jobs/history/why.ts";
import type { CatchUp } from "../../jobs/review/catch-up.ts";
import { undoPath } from "../../jobs/review/decisions.ts";
import { ruleOnPage } from "../../jobs/review/quarantine.ts";
import { replayView } from "../../jobs/review/replay.ts";
import { alreadyDecided } from "../../jobs/review/seen.ts";
import { acceptSeenDrift, filesOf, snapshotView, sourceView } from "../../jobs/review/source.ts";
import { sourceList } from "../../jobs/review/sources.ts";
import { checkDrift } from "../../jobs/snapshots/drift.ts";
import { fixtureAt } from "../../jobs/snapshots/fixtures.ts";
import { standingAction } from "../../store/actions.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { findSnapshot } from "../../store/snapshots.ts";
import { onBehalfOf } from "../auth.ts";
import { HttpError, withStatus } from "../http-error.ts";
import type { Routes } from "../server.ts";
import { bodyAt, pageQuery, sendScreenshot, sendStoredPage, snapshotQuery } from "./sandbox.ts";

const params = z.object({ id: z.string().min(1) });

/** Sources and their snapshots. */
export function sourceRoutes(context: Context, catchUp: CatchUp): Routes {
  const { store } = context;
  const snapshotAt = (id: string) => withStatus(404, () => findSnapshot(store, id));
  // A program may start a browser, so reloading a page must not pile up runs.
  const inTurn = pLimit(1);

  return async (app) => {
    const all = {
      summary: "Sources, the troubled first, with their records per capture",
      querystring: z.object({
        search: z.string().max(200).optional().describe("A part of the id or the URL"),
        limit: z.coerce.number().int().min(1).optional(),
      }),
    };
    app.get("/api/sources", { schema: all }, async ({ query }) => {
      await catchUp.run();
      return sourceList(context, query.search, query.limit);
    });

    const why = {
      summary: "Items by key or by words, each with its history, as `sweepgate why --json` gives them",
      querystring: z.object({ text: z.string().describe("An item's key, or words that it holds") }),
    };
    app.get("/api/items", { schema: why }, async ({ query }) => {
      await updateHistories(context);
      return explain(context, query.text);
    });

    const check = {
      summary: "Check for drift, as `sweepgate drift` does",
      body: z.strictObject({ source: z.string().optional() }),
    };
    app.post("/api/sources/check", { config: { scope: "read" }, schema: check }, async ({ body: { source } }) => {
      if (!currentPromotion(store))
        throw new HttpError(400, "No build is promoted, so no records can be read. Promote a sweep first.");
      const drifts = await checkDrift(context, source === undefined ? undefined : [source]);
      return { drifting: new Set(drifts.map((drift) => drift.source)).size };
    });

    const one = { summary: "One source, with its fill rates and its newest and quarantined pages", params };
    app.get("/api/sources/:id", { schema: one }, async (request) => {
      await catchUp.run();
      return withStatus(404, () => sourceView(context, request.params.id));
    });

    const file = {
      summary: "One of a source's `files`, in a sandbox",
      params,
      querystring: pageQuery.extend({ path: z.string() }),
    };
    app.get("/api/sources/:id/file", { schema: file }, async ({ params, query }, reply) => {
      const source = sourceOf(context.config, params.id);
      const found = (await filesOf(context, source)).find(({ path }) => path === query.path);
      if (!found) throw new HttpError(404, `${params.id} has no such file among its \`files\`.`);
      const { blob, headers, encoding } = await fixtureAt(context, source, found.files, found.path);
      return sendStoredPage(
        reply,
        { headers, encoding: encoding ?? source.encoding, bytes: await store.blobs.get(blob) },
        query,
      );
    });

    const querystring = z.object({ capture: z.coerce.number().int().optional() });
    const drift = {
      summary: "Make a source's newest capture the new normal, if it is the named one",
      params,
      querystring,
    };
    app.post("/api/sources/:id/accept-drift", { schema: drift }, async (request) => {
      const { id } = request.params;
      const { capture, action } = acceptSeenDrift(onBehalfOf(request, context), id, request.query.capture);
      return { id, capture, undo: action && undoPath(action) };
    });

    const about = { summary: "Where and when a snapshot was taken, and the requests that it answers", params };
    app.get("/api/snapshots/:id", { schema: about }, async (request) =>
      snapshotView(context, snapshotAt(request.params.id)),
    );

    const replay = {
      summary: "What the build in service puts out on a recording",
      params,
      querystring: z.object({ console: z.stringbool().default(false).describe("Run it again, to hear its console") }),
    };
    app.get("/api/snapshots/:id/replay", { schema: replay }, async ({ params, query }, reply) => {
      const left = new AbortController();
      reply.raw.once("close", () => left.abort(new UserError("The caller has left.")));
      return inTurn(replayView, context, snapshotAt(params.id), { withConsole: query.console, signal: left.signal });
    });

    const release = {
      summary: "Release a snapshot from quarantine",
      params,
      body: z
        .strictObject({ seen: z.string().optional().describe("Refuse unless this is why it is quarantined") })
        .nullish(),
    };
    app.post("/api/snapshots/:id/release", { schema: release }, async (request) => {
      const snapshot = snapshotAt(request.params.id);
      const { id, quarantined } = snapshot;
      if (request.body?.seen !== undefined && request.body.seen !== quarantined) {
        const by = standingAction(store, { snapshot: id })?.by;
        throw alreadyDecided(by, quarantined === null ? "released this page" : "quarantined this page anew");
      }
      return { id, undo: undoPath(ruleOnPage(onBehalfOf(request, context), snapshot, null)) };
    });

    const page = { summary: "A snapshot, in a sandbox", params, querystring: snapshotQuery };
    app.get("/api/snapshots/:id/page", { schema: page }, async (request, reply) => {
      const snapshot = snapshotAt(request.params.id);
      const own = { ...snapshot, encoding: snapshot.encoding ?? sourceOf(context.config, snapshot.source).encoding };
      const body = bodyAt<typeof own | RecordedResponse>(own, snapshot.responses, request.query.answer);
      return sendStoredPage(reply, { ...body, bytes: await store.blobs.get(body.blob) }, request.query);
    });

    const picture = { summary: "A snapshot's screenshot, as PNG", params };
    app.get("/api/snapshots/:id/screenshot", { schema: picture }, async (request, reply) => {
      const { screenshot } = snapshotAt(request.params.id);
      if (!screenshot) throw new HttpError(404, "This snapshot has no screenshot. Give its source `render: true`.");
      return sendScreenshot(reply, await store.blobs.get(screenshot));
    });
  };
}
