import pLimit from "p-limit";
import { z } from "zod";
import { sourceOf } from "../../config/config.ts";
import type { RecordedResponse } from "../../core/model/snapshot.ts";
import type { Context } from "../../jobs/context.ts";
import type { CatchUp } from "../../jobs/review/catch-up.ts";
import { replayView } from "../../jobs/review/replay.ts";
import { filesOf, snapshotView, sourceView } from "../../jobs/review/source.ts";
import { sourceList } from "../../jobs/review/sources.ts";
import { fixtureAt } from "../../jobs/snapshots/fixtures.ts";
import { findSnapshot } from "../../store/snapshots.ts";
import { HttpError } from "../http-error.ts";
import { type Routes, untilClosed } from "../server.ts";
import { bodyAt, pageQuery, sendScreenshot, sendStoredPage, snapshotQuery } from "./sandbox.ts";

const params = z.object({ id: z.string().min(1) });

/** Sources and their snapshots. */
export function sourceRoutes(context: Context, catchUp: CatchUp): Routes {
  const { store } = context;
  const snapshotAt = (id: string) => findSnapshot(store, id);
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

    const one = { summary: "One source, with its fill rates and its newest and quarantined pages", params };
    app.get("/api/sources/:id", { schema: one }, async (request) => {
      await catchUp.run();
      return sourceView(context, request.params.id);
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

    const about = { summary: "Where and when a snapshot was taken, and the requests that it answers", params };
    app.get("/api/snapshots/:id", { schema: about }, async (request) =>
      snapshotView(context, snapshotAt(request.params.id)),
    );

    const replay = {
      summary: "What the build in service puts out on a recording",
      params,
      querystring: z.object({ console: z.stringbool().default(false).describe("Run it again, to hear its console") }),
    };
    app.get("/api/snapshots/:id/replay", { schema: replay }, async ({ params, query }, reply) =>
      inTurn(replayView, context, snapshotAt(params.id), { withConsole: query.console, signal: untilClosed(reply) }),
    );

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
