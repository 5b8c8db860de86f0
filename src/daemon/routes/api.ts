import { once } from "node:events";
import { PassThrough, type Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { type ListedPage, type Listing, recordLines } from "../../core/release/listing.ts";
import { sweepLine, sweepView } from "../../core/review/answers.ts";
import { acceptChanges, promoteSweep, rollBack, withdrawAccepted } from "../../jobs/operations/decisions.ts";
import type { AnyOperation, Server } from "../../jobs/operations/operation.ts";
import { deliverOwed, readReleases, streamPatch, streamRecords } from "../../jobs/operations/releases.ts";
import { ruleOnSnapshots } from "../../jobs/operations/snapshots.ts";
import { acceptCaptures, askWhy, readDrift } from "../../jobs/operations/sources.ts";
import { readChanges, readSweepState, readSweeps, streamChanges } from "../../jobs/operations/sweeps.ts";
import type { Emit } from "../../jobs/release/read-patch.ts";
import type { Service } from "../../jobs/service/service.ts";
import { changeFiles } from "../../jobs/sweep/report-files.ts";
import { type Routes, untilClosed } from "../server.ts";
import { admit } from "./operations.ts";

/** An operation at a path of its own. */
interface Route {
  method: "GET" | "POST";
  path: string;
  operation: AnyOperation;
  summary: string;
  /** Where the input is, but for the path's parameters. */
  takes: "querystring" | "body";
  /** The part of the input that the route itself gives. */
  fixed?: object;
  /** What it takes where the caller gives none. */
  defaults?: object;
  answer?: z.ZodType;
  /** With it, the answer is JSON Lines: this text for each item that the operation emits. */
  linesOf?(item: never, reply: FastifyReply): string;
}

function routeOf(method: Route["method"]) {
  return (path: string, operation: AnyOperation, summary: string, more?: Partial<Route>): Route => ({
    method,
    path,
    operation,
    summary,
    takes: method === "GET" ? "querystring" : "body",
    ...more,
  });
}

const get = routeOf("GET");
const post = routeOf("POST");
const asItIs = (text: string) => text;

const routes = [
  get("/sweeps", readSweeps, "List sweeps, newest first", { answer: z.object({ sweeps: z.array(sweepLine) }) }),
  get("/sweeps/:id", readSweepState, "One sweep, with its report once it is done", { answer: sweepView }),
  get("/sweeps/:id/changes", readChanges, "A page of a sweep's changes", { defaults: { limit: 20 } }),
  ...changeFiles.map(([file, standing]) =>
    get(`/sweeps/:id/${file}`, streamChanges, `A sweep's ${file}, a change a line`, {
      fixed: { standing },
      linesOf: asItIs,
    }),
  ),
  post("/sweeps/:id/accept", acceptChanges, "Accept groups or findings, or all that can be, and judge the sweep again"),
  post("/sweeps/:id/approvals/:approval/undo", withdrawAccepted, "Withdraw an approval that is not released"),
  post("/sweeps/:id/promote", promoteSweep, "Put the candidate in service, as a new release"),
  post("/rollback", rollBack, "Put an earlier release's build back in service, as a new release"),
  get("/releases", readReleases, "List releases, oldest first", { defaults: { limit: 1000 } }),
  get("/releases/:number/patch.jsonl", streamPatch, "A release's patch, a record a line", { linesOf: asItIs }),
  post("/releases/deliver", deliverOwed, "Try now to deliver all that releases owe"),
  get(
    "/records",
    streamRecords,
    "The promoted build's records for the newest good captures. " +
      "The header Sweepgate-Unread counts the sources that are left out, and Sweepgate-Unread-Sources names the first.",
    { linesOf: listedLines },
  ),
  get("/items", askWhy, "Items by key or by words, each with its history, as `sweepgate why --json` gives them"),
  post("/sources/check", readDrift, "Check for drift"),
  post("/sources/:source/accept-drift", acceptCaptures, "Make a source's newest capture the new normal", {
    fixed: { isSeen: true },
    takes: "querystring",
  }),
  post("/snapshots/:id/release", ruleOnSnapshots, "Release a snapshot from quarantine", { fixed: { reason: null } }),
];

function listedLines(item: Listing | ListedPage, reply: FastifyReply): string {
  if ("records" in item) return recordLines(item);
  const named = item.unread.slice(0, 10).map(({ source }) => encodeURIComponent(source));
  reply.header("sweepgate-unread", item.unread.length);
  if (named.length > 0) reply.header("sweepgate-unread-sources", named.join(","));
  return "";
}

/** The operations that scripts and the review page call. A daemon and `sweepgate ui` both serve them. */
export function apiRoutes(service: Service, server: Server): Routes {
  return async (app) => {
    for (const route of routes) {
      const { method, path, operation, fixed, defaults, linesOf } = route;
      const schema = schemaOf(route);
      app.route({
        method,
        url: `/api${path}`,
        config: { scope: operation.scope },
        schema,
        async preValidation(request) {
          if (schema.body) request.body ??= {};
        },
        async handler(request, reply) {
          const asked = (schema.body ? request.body : schema.querystring && request.query) as object;
          const input = { ...defaults, ...asked, ...(request.params as object), ...fixed };
          const run = await admit(service, request, operation, input);
          const call = { server, signal: untilClosed(reply), emit() {}, onProgress() {} };
          if (!linesOf) return run(call);
          const lines = await streamOf((emit) => run({ ...call, emit: (item) => emit(linesOf(item as never, reply)) }));
          return reply.type("application/jsonl; charset=utf-8").send(lines);
        },
      });
    }
  };
}

function schemaOf({ takes, path, operation, summary, fixed = {}, answer }: Route) {
  const isInPath = (name: string) => path.split("/").includes(`:${name}`);
  const shapeOf = (isWanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(operation.input.shape).filter(([name]) => isWanted(name)));
  const rest = shapeOf((name) => !isInPath(name) && !(name in fixed));
  const hasBody = takes === "body" && Object.keys(rest).length > 0;
  return {
    summary,
    params: z.object(shapeOf(isInPath)),
    ...(takes === "querystring" && { querystring: z.object(rest) }),
    ...(hasBody && { body: z.strictObject(rest) }),
    ...(answer && { response: { 200: answer } }),
  };
}

/** What `work` emits, no faster than it is read. A fault before its first piece is thrown, and so gets its own status. */
function streamOf(work: (emit: Emit) => Promise<unknown>): Promise<Readable> {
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
