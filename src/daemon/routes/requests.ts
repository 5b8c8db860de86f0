import { z } from "zod";
import type { Sweep, SweepRequest } from "../../core/model/sweep.ts";
import type { Caller } from "../../core/model/token.ts";
import { scopeToRun } from "../../core/review/offers.ts";
import type { Context } from "../../jobs/context.ts";
import { sweepToDecide } from "../../jobs/review/sweeps.ts";
import type { JobQueue } from "../../jobs/service/queue.ts";
import {
  checkRequest,
  namedSweep,
  pinRequest,
  requestSweep,
  requireRoomInQueue,
  whyUnshielded,
} from "../../jobs/service/requests.ts";
import type { Service } from "../../jobs/service/service.ts";
import { requireScope } from "../auth.ts";
import type { Routes } from "../server.ts";

const word = z
  .string()
  .trim()
  .min(1)
  .max(250)
  .regex(/^\P{Cc}*$/u, "must be on one line");
const sources = z.array(word).min(1).max(1000);

const sweepBody = z.strictObject({
  name: word.optional().describe("An entry of `sweeps` in the config, in place of the two builds"),
  baseline: word.optional().describe("A revision of parser.repo, or promoted, which is the default"),
  candidate: word.optional().describe("A revision of parser.repo, or promoted"),
  sources: sources.optional().describe("Only these sources, as globs (partial)"),
  since: z.number().int().optional().describe("Only snapshots seen since then, in ms since 1970 (partial)"),
  latest: z.boolean().optional().describe("Only each source's newest capture (partial)"),
  affected: z.boolean().optional().describe("Only the snapshots that changed code runs on (partial)"),
  quarantined: sources.optional().describe("Add these sources' quarantined pages"),
  now: z.number().int().optional().describe("Freeze the clock here, in ms since 1970"),
  noCache: z.boolean().optional().describe("Parse every page again"),
});

export const sweepParams = z.object({ id: z.string().describe("The sweep's id, or the start of it") });

/** Whoever runs the sweeps that are asked for: a daemon's queue, or `sweepgate ui` itself. */
export interface Sweeper {
  /** Returns the sweep's id. */
  start(asked: z.output<typeof sweepBody>, caller: Caller): Promise<string>;
  cancel(sweep: Sweep, caller: Caller): void;
}

export function requestRoutes(context: Context, sweeper: Sweeper): Routes {
  const config = { scope: "sweep" } as const;
  return async (app) => {
    const answer = z.object({ id: z.string() });
    const start = { summary: "Start a sweep", body: sweepBody, response: { 202: answer } };
    app.post("/api/sweeps", { config, schema: start }, async ({ body, caller }, reply) => {
      const id = await sweeper.start(body, caller);
      return reply.code(202).header("location", `/api/sweeps/${id}`).send({ id });
    });

    const cancel = { summary: "Cancel a sweep", params: sweepParams, response: { 200: answer } };
    app.post("/api/sweeps/:id/cancel", { config, schema: cancel }, async ({ params, caller }) => {
      const sweep = sweepToDecide(context, params.id);
      sweeper.cancel(sweep, caller);
      return { id: sweep.id };
    });
  };
}

export function queueSweeper(service: Service, queue: JobQueue): Sweeper {
  return {
    async start(asked, caller) {
      const request: SweepRequest = { ...asked, trigger: "api", by: caller.name };
      if (request.name !== undefined) await service.refreshConfig?.({ briefly: true });
      checkRequest(service, request);
      if (request.name !== undefined) {
        const scope = scopeToRun(namedSweep(service.config, request.name));
        requireScope(caller, scope, `The sweep "${request.name}" releases what passes, so it`);
      }
      requireRoomInQueue(service);
      // Pinned now, so that a wrong revision is refused, and a branch that moves on does not change the question.
      const builds = request.name === undefined ? await pinRequest(service, request) : undefined;
      const risk = builds && (await whyUnshielded(service, Object.values(builds)));
      if (risk) requireScope(caller, "decide", `${risk}. So sweeping it`);
      const id = requestSweep(service, request, { builds });
      queue.wake();
      return id;
    },
    cancel(sweep, caller) {
      if (sweep.request.by !== caller.name) requireScope(caller, "decide", "Cancelling another's sweep");
      queue.cancel(sweep);
    },
  };
}
