import { once } from "node:events";
import { constants, createBrotliCompress } from "node:zlib";
import type { FastifyReply } from "fastify";
import { conceal } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import type { AnswerLine, Call, Operation } from "../../jobs/operations/operation.ts";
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
import { ownFault, type Routes } from "../server.ts";

type AnyOperation = Operation<unknown, unknown, unknown>;

/** Well within the minute after which a proxy drops a silent connection. */
const keepAliveMs = 15_000;
const progressEveryMs = 200;

const operations = [pull, releases, setting, snapshots, sources, sweeps, tokens]
  .flatMap((module): unknown[] => Object.values(module))
  .filter((exported): exported is AnyOperation => "run" in Object(exported));

/** What commands call with `--remote`. It changes between versions, so it is not in the OpenAPI document. */
export function operationRoutes(service: Service): Routes {
  return async (app) => {
    for (const { name, scope, input, checkRemote, buildsRun, run } of operations) {
      const options = { config: { scope }, schema: { hide: true, body: input } };
      app.post(`/api/operations/${name}`, options, async (request, reply) => {
        checkRemote?.(request.body);
        const builds = await Promise.all((buildsRun?.(request.body) ?? []).map((spec) => resolveSpec(service, spec)));
        const risk = await whyUnshielded(service, builds);
        if (risk) requireScope(request.caller, "decide", `${risk}. So running it`);
        const { call, end } = startAnswer(reply);
        try {
          // Someone may have pushed the source a moment ago.
          if (name === sources.captureNow.name) await service.refreshConfig?.({ briefly: true });
          end({ result: (await run(onBehalfOf(request, service), request.body, call)) ?? null });
          if (scope !== "read") service.log.info({ by: request.caller.name }, `Ran ${name}`);
        } catch (error) {
          end(call.signal.aborted ? undefined : errorLine(service, name, explainFullDisk(error)));
        }
        return reply;
      });
    }
  };
}

/** The answer is JSON Lines, sent as it is made. Pages of one site are much alike, so a wide window packs them well. */
function startAnswer(reply: FastifyReply) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 22 };
  const stream = createBrotliCompress({ params, flush: constants.BROTLI_OPERATION_FLUSH });
  const send = (line: AnswerLine) => stream.write(`${JSON.stringify(line)}\n`);
  const keepAlive = setInterval(() => stream.write("\n"), keepAliveMs);
  const left = new AbortController();
  reply.raw.once("close", () => left.abort());
  reply
    .headers({ "content-type": "application/jsonl", "content-encoding": "br", "x-accel-buffering": "no" })
    .send(stream);

  let toldAt = 0;
  const { signal } = left;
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
