import { once } from "node:events";
import { constants, createBrotliCompress } from "node:zlib";
import type { FastifyReply, FastifyRequest } from "fastify";
import { conceal } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import * as decisions from "../../jobs/operations/decisions.ts";
import type { AnswerLine, AnyOperation, Call, Server } from "../../jobs/operations/operation.ts";
import * as pull from "../../jobs/operations/pull.ts";
import * as releases from "../../jobs/operations/releases.ts";
import * as setting from "../../jobs/operations/setting.ts";
import * as snapshots from "../../jobs/operations/snapshots.ts";
import * as sources from "../../jobs/operations/sources.ts";
import * as sweeps from "../../jobs/operations/sweeps.ts";
import * as tokens from "../../jobs/operations/tokens.ts";
import { resolveSpec } from "../../jobs/parsing/builds.ts";
import { whyUnshielded } from "../../jobs/service/requests.ts";
import type { Service } from "../../jobs/service/service.ts";
import { explainFullDisk } from "../../store/disk.ts";
import { onBehalfOf, requireScope } from "../auth.ts";
import { ownFault, type Routes, untilClosed } from "../server.ts";

/** Well within the minute after which a proxy drops a silent connection. */
const keepAliveMs = 15_000;
const progressEveryMs = 200;

const operations = [decisions, pull, releases, setting, snapshots, sources, sweeps, tokens]
  .flatMap((module): unknown[] => Object.values(module))
  .filter((exported): exported is AnyOperation => "scope" in Object(exported));

/** What commands call with `--remote`. It changes between versions, so it is not in the OpenAPI document. */
export function operationRoutes(service: Service, server: Server): Routes {
  return async (app) => {
    for (const operation of operations) {
      const { name, scope, input } = operation;
      app.post(
        `/api/operations/${name}`,
        { config: { scope }, schema: { hide: true, body: input } },
        async (request, reply) => {
          const run = await admit(service, request, operation, request.body);
          const { call, end } = startAnswer(reply);
          try {
            end({ result: (await run({ ...call, server })) ?? null });
          } catch (error) {
            end(call.signal.aborted ? undefined : errorLine(service, name, explainFullDisk(error)));
          }
          return reply;
        },
      );
    }
  };
}

/** Refuses what this caller may not ask of a server. Returns what runs it in their name. */
export async function admit(service: Service, request: FastifyRequest, operation: AnyOperation, input: unknown) {
  operation.checkRemote?.(input);
  const builds = await Promise.all((operation.buildsRun?.(input) ?? []).map((spec) => resolveSpec(service, spec)));
  const risk = await whyUnshielded(service, builds);
  if (risk) requireScope(request.caller, "decide", `${risk}. So running it`);
  return async (call: Call<unknown>) => {
    if (operation.needsNewestConfig) await service.refreshConfig?.({ briefly: true });
    const result = await operation.run(onBehalfOf(request, service), input, call);
    if (operation.scope !== "read") service.log.info({ by: request.caller.name, input }, `Ran ${operation.name}`);
    return result;
  };
}

/** The answer is JSON Lines, sent as it is made. Pages of one site are much alike, so a wide window packs them well. */
function startAnswer(reply: FastifyReply) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 22 };
  const stream = createBrotliCompress({ params, flush: constants.BROTLI_OPERATION_FLUSH });
  const send = (line: AnswerLine) => stream.write(`${JSON.stringify(line)}\n`);
  const keepAlive = setInterval(() => stream.write("\n"), keepAliveMs);
  const signal = untilClosed(reply);
  reply
    .headers({ "content-type": "application/jsonl", "content-encoding": "br", "x-accel-buffering": "no" })
    .send(stream);

  let toldAt = 0;
  const call = {
    signal,
    emit(item) {
      signal.throwIfAborted();
      if (send({ item })) return undefined;
      // A caller that has left is noticed at the next item.
      return once(stream, "drain", { signal }).then(
        () => {},
        () => {},
      );
    },
    onProgress(done, total) {
      if (Date.now() - toldAt < progressEveryMs) return;
      toldAt = Date.now();
      send({ progress: [done, total] });
    },
  } satisfies Call<unknown>;
  const end = (line: AnswerLine | undefined) => {
    clearInterval(keepAlive);
    if (line) send(line);
    stream.end();
  };
  return { call, end };
}

function errorLine({ config, log }: Service, operation: string, error: unknown): AnswerLine {
  if (error instanceof UserError) return { error: conceal(error.message, config.variables), code: error.errorCode };
  log.error({ operation, err: error }, "A request failed");
  return { error: ownFault, code: "internal" };
}
