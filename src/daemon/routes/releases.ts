import { once } from "node:events";
import { PassThrough, type Readable } from "node:stream";
import { z } from "zod";
import { recordLines } from "../../core/release/listing.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { releaseView, releaseViews } from "../../jobs/release/list.ts";
import { type Emit, emitPatch } from "../../jobs/release/read-patch.ts";
import { currentRecords } from "../../jobs/release/records.ts";
import { rollback } from "../../jobs/release/rollback.ts";
import type { Service } from "../../jobs/service/service.ts";
import { findRelease } from "../../store/decisions.ts";
import { onBehalfOf } from "../auth.ts";
import { withStatus } from "../http-error.ts";
import type { Routes } from "../server.ts";

const whole = z.coerce.number().int().min(0);
const jsonLines = "application/jsonl; charset=utf-8";

/** Releases, their patches, rolling back, and the promoted build's records. */
export function releaseRoutes(service: Service): Routes {
  return async (app) => {
    const list = {
      summary: "List releases, oldest first",
      querystring: z.object({
        after: whole.optional().describe("Only the later ones. Without it, the newest are listed."),
        limit: whole.min(1).max(1000).default(1000),
      }),
    };
    app.get("/api/releases", { schema: list }, async ({ query }) => ({ releases: releaseViews(service, query) }));

    const patch = {
      summary: "A release's patch, a record a line",
      params: z.object({ number: whole }),
      querystring: z.object({
        delisted: z.stringbool().default(false).describe("Also mend items that are no longer listed"),
      }),
    };
    app.get("/api/releases/:number/patch.jsonl", { schema: patch }, async ({ params: { number }, query }, reply) => {
      withStatus(404, () => findRelease(service.store, number));
      return reply.type(jsonLines).send(await streamOf((emit) => emitPatch(service, number, query.delisted, emit)));
    });

    const rollingBack = {
      summary: "Put an earlier release's build back in service, as a new release",
      body: z.strictObject({
        reason: z.string().max(2000),
        to: z.int().min(1).optional().describe("The release to go back to. Default: the one before."),
        replace: z.int().min(1).optional().describe("Refuse unless this release is still the one in service"),
      }),
    };
    app.post("/api/rollback", { schema: rollingBack }, async (request) => {
      const release = await rollback(onBehalfOf(request, service), request.body);
      service.log.info({ release: release.number, reason: release.reason }, "Rolled back");
      return { release: releaseView(service, release) };
    });

    const records = {
      summary:
        "The promoted build's records for the newest good captures. " +
        "The header Sweepgate-Unread counts the sources that are left out, and Sweepgate-Unread-Sources names the first.",
      querystring: z.object({ source: z.union([z.string(), z.array(z.string())]).optional() }),
    };
    app.get("/api/records", { schema: records }, async ({ query: { source } }, reply) => {
      const sources = source === undefined ? undefined : [source].flat();
      const { key, pages, unread } = await withLocalExecutor(service, (executor) =>
        currentRecords(service, executor, { sources }),
      );
      const named = unread.slice(0, 10).map((each) => encodeURIComponent(each.source));
      return reply
        .type(jsonLines)
        .headers({
          "sweepgate-unread": unread.length,
          ...(named.length > 0 && { "sweepgate-unread-sources": named.join(",") }),
        })
        .send(
          await streamOf(async (emit) => {
            for (const page of pages) await emit(recordLines(page, key));
          }),
        );
    });
  };
}

/** What `work` emits, no faster than it is read. A fault before its first piece is thrown, and so gets its own status. */
function streamOf(work: (emit: Emit) => Promise<void>): Promise<Readable> {
  const stream = new PassThrough();
  const closed = new AbortController();
  return new Promise((resolve, reject) => {
    const emit: Emit = async (piece) => {
      resolve(stream);
      if (!stream.write(piece)) await once(stream, "drain", { signal: closed.signal });
    };
    stream.on("error", reject).once("close", () => closed.abort());
    work(emit).then(
      () => resolve(stream.end()),
      (error) => stream.destroy(error),
    );
  });
}
