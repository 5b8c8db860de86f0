import type { AddressInfo } from "node:net";
import swagger from "@fastify/swagger";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import {
  type FastifyPluginAsyncZod,
  jsonSchemaTransform,
  serializerCompiler,
  validatorCompiler,
} from "fastify-type-provider-zod";
import { conceal } from "../core/model/environment.ts";
import { messageOf, NotFoundError, StaleError, UserError } from "../core/model/errors.ts";
import { QueueFullError } from "../jobs/service/requests.ts";
import type { Service } from "../jobs/service/service.ts";
import { version } from "../system/package.ts";
import { type Owner, requireToken } from "./auth.ts";
import { HttpError } from "./http-error.ts";

const mostBodyBytes = 64 * 1024;

export const ownFault = "Sweepgate hit a fault of its own. Its log has the details.";

/** Some routes. Their schemas are zod's, and go into the OpenAPI document. */
export type Routes = FastifyPluginAsyncZod;

/** The HTTP server, not yet listening: the token, errors as `{error}`, the OpenAPI document, and these routes. */
export async function createServer(service: Service, owner: Owner, routes: Routes[]): Promise<FastifyInstance> {
  const app = Fastify({ bodyLimit: mostBodyBytes, requestTimeout: 120_000, forceCloseConnections: true });
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler((error: FastifyError, request, reply) => answerError(service, error, request, reply));
  app.setNotFoundHandler(() => {
    throw new HttpError(404, `Sweepgate ${version} has no such route. /api/openapi.json lists them.`);
  });
  requireToken(app, owner, service);

  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: "3.1.0",
      info: { title: "Sweepgate", version },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
  });
  app.get("/api/openapi.json", { schema: { summary: "This document" } }, async () => app.swagger());
  const alive = { config: { public: true }, schema: { summary: "Whether the process answers", security: [] } };
  app.get("/healthz", alive, async () => ({ ok: true }));
  for (const plugin of routes) await app.register(plugin);
  return app;
}

/** Returns the URL at which this machine reaches it. */
export async function listen(app: FastifyInstance, { host, port }: { host: string; port: number }): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((error) => {
    throw new UserError(`Cannot listen on ${host}:${port}: ${messageOf(error)}. Choose another host or port.`);
  });
  const near = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${near.includes(":") ? `[${near}]` : near}:${(app.server.address() as AddressInfo).port}`;
}

/** Aborts once nobody waits for this answer. */
export function untilClosed(reply: FastifyReply): AbortSignal {
  const left = new AbortController();
  reply.raw.once("close", () => left.abort(new UserError("The caller has left.")));
  return left.signal;
}

function answerError({ config, log }: Service, error: FastifyError, request: FastifyRequest, reply: FastifyReply) {
  const status = error.statusCode ?? statusOf(error);
  const facts = { method: request.method, route: request.routeOptions.url, address: request.ip, status };
  if (status === 500) log.error({ ...facts, err: error }, "A request failed");
  else log.debug(facts, error.message);
  const message = status === 500 ? ownFault : (error.validation?.map(inWords).join(" ") ?? error.message);
  return reply
    .code(status)
    .headers(error instanceof HttpError ? error.headers : {})
    .send({ error: conceal(message, config.variables) });
}

function statusOf(error: Error): number {
  if (error instanceof QueueFullError) return 429;
  if (error instanceof StaleError) return 409;
  if (error instanceof NotFoundError) return 404;
  return error instanceof UserError ? 400 : 500;
}

/** What a schema found, for someone who typed the value into a form. */
function inWords({ keyword, instancePath, params, message = "" }: NonNullable<FastifyError["validation"]>[number]) {
  const name = instancePath.length > 1 ? `\`${instancePath.slice(1).replaceAll("/", ".")}\`` : "The request";
  if (keyword === "too_big" && params.origin === "string")
    return `${name} is longer than ${params.maximum} characters.`;
  if (keyword === "too_small" && params.origin === "string") return `${name} is empty.`;
  return `${name}${/^must /.test(message) ? "" : " is not valid:"} ${message.replace(/\.?$/, ".")}`;
}
