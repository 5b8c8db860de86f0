import { Readable } from "node:stream";
import { z } from "zod";
import type { BuildRef } from "../../core/model/build.ts";
import type { RunResult } from "../../core/model/run.ts";
import { engine } from "../../jobs/parsing/engine.ts";
import type { Batch } from "../../jobs/parsing/executor.ts";
import type { Service } from "../../jobs/service/service.ts";
import type { Dispatcher } from "../../jobs/workers/dispatcher.ts";
import { blobsOfPages } from "../../jobs/workers/protocol.ts";
import { HttpError } from "../http-error.ts";
import type { Routes } from "../server.ts";

const mostAnswerBytes = 256 * 1024 * 1024;

const caller = z.object({ worker: z.string().min(1).max(200), engine: z.string().max(200) });
const params = z.object({ id: z.string() });
const result = z.custom<RunResult>((value) => [Object(value).results, Object(value).runs].every(Array.isArray));
const answer = z.union([z.object({ result }), z.object({ gaveUp: z.string().max(5000) })]);

/** What `sweepgate worker` calls. It changes between versions, so it is not in the OpenAPI document. */
export function workerRoutes({ store }: Service, dispatcher: Dispatcher | undefined): Routes {
  function dispatcherFor(query: z.output<typeof caller>): Dispatcher {
    if (!dispatcher) throw new HttpError(409, "The daemon has no REDIS_URL, so it uses no workers. Give it one.");
    if (query.engine === engine) return dispatcher;
    throw new HttpError(
      409,
      `This worker is ${query.engine} and the daemon is ${engine}, so their outcomes could differ. Run the same version and Node major on both.`,
    );
  }

  async function* framedBlobs(id: string, { pages }: Batch): AsyncGenerator<Buffer> {
    for (const hash of blobsOfPages(pages)) {
      const bytes = await store.blobs.get(hash).catch((error) => {
        dispatcher?.fail(id, error);
        throw error;
      });
      yield Buffer.concat([Buffer.from(`${bytes.length}\n`), bytes]);
    }
  }

  return async (app) => {
    // Fastify's own parser refuses a field named __proto__, which a scraped record may have.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("application/json", { parseAs: "string" }, app.getDefaultJsonParser("ignore", "ignore"));
    app.addHook("onRoute", (route) => {
      route.config = { scope: "owner" };
    });
    const any = { hide: true, querystring: caller };
    const one = { ...any, params };

    app.post("/api/workers/join", { schema: any }, async ({ query }) => dispatcherFor(query).joined);

    app.post("/api/workers/batches/:id/take", { schema: one }, async ({ query, params }) =>
      stillWanted(await dispatcherFor(query).take(params.id, query.worker)),
    );

    app.get("/api/workers/batches/:id/blobs", { schema: one }, async ({ query, params: { id } }) =>
      Readable.from(framedBlobs(id, stillWanted(dispatcherFor(query).wanted(id)).batch), { highWaterMark: 2 }),
    );

    const source = { ...any, params: params.extend({ build: z.string() }) };
    app.get("/api/workers/batches/:id/sources/:build", { schema: source }, async ({ query, params }) => {
      const { sender, batch } = stillWanted(dispatcherFor(query).wanted(params.id));
      const { build, bundle } = await sender.prepare(batch);
      const ref: BuildRef = stillWanted([build, bundle.ref].find(({ id }) => id === params.build));
      return Buffer.from(await sender.pack(ref));
    });

    const answering = { schema: { ...one, body: answer }, bodyLimit: mostAnswerBytes };
    app.post("/api/workers/batches/:id/answer", answering, async ({ query, params, body }) => {
      dispatcherFor(query).answer(params.id, query.worker, body);
      return {};
    });
  };
}

function stillWanted<T>(value: T | undefined): T {
  if (value === undefined) throw new HttpError(404, "Nobody waits for this any more.");
  return value;
}
