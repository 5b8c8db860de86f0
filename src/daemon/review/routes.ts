import { z } from "zod";
import { isWatched } from "../../core/model/source.ts";
import type { Overview, ServiceView, SessionView } from "../../core/review/views.ts";
import { promoted } from "../../jobs/review/decisions.ts";
import { knownSources, sourceLines } from "../../jobs/review/sources.ts";
import type { Service } from "../../jobs/service/service.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { goldenHistory } from "../../store/golden-runs.ts";
import { releaseRoutes } from "../routes/releases.ts";
import type { Routes } from "../server.ts";
import { auditLines, auditRoutes } from "./audits.ts";
import { goldenRoutes } from "./labels.ts";
import { pageRoutes } from "./page.ts";
import { sourceRoutes } from "./sources.ts";
import { changeRoutes, decisionRoutes } from "./sweeps.ts";

/** The review page, and the API that it needs besides the sweeps themselves. Only a daemon has a `status`. */
export function reviewRoutes(service: Service, status?: () => ServiceView): Routes {
  return async (app) => {
    const overview = { summary: "The promoted build, the service's state, and all that needs attention" };
    app.get("/api/overview", { schema: overview }, async () => overviewOf(service, status?.()));

    await app.register(sessionRoutes(status !== undefined));
    await app.register(pageRoutes(service));
    for (const routes of [changeRoutes, decisionRoutes, releaseRoutes, sourceRoutes, goldenRoutes, auditRoutes]) {
      await app.register(routes(service));
    }
  };
}

function sessionRoutes(isDaemon: boolean): Routes {
  const config = { public: true };
  return async (app) => {
    const state = { summary: "The name and scope of the session's token, and whether a daemon answers", security: [] };
    app.get("/api/session", { config, schema: state }, async (request): Promise<SessionView> => {
      const caller = app.auth.sessionOf(request) ?? null;
      return { signedIn: caller !== null, isDaemon, caller };
    });

    const body = z.strictObject({ token: z.string().trim() });
    const signIn = { summary: "Trade the token for a session cookie", security: [], body };
    app.post("/api/session", { config, schema: signIn }, async (request, reply) => {
      app.auth.requireOwnOrigin(request);
      app.auth.signIn(request, reply, request.body.token);
      return { signedIn: true };
    });

    const signOut = { summary: "Drop the session cookie" };
    app.post("/api/session/end", { config: { scope: "read" }, schema: signOut }, async (request, reply) => {
      app.auth.signOut(request, reply);
      return { signedIn: false };
    });
  };
}

function overviewOf(service: Service, status: ServiceView | undefined): Overview {
  const promotion = currentPromotion(service.store);
  const sources = knownSources(service);
  const lines = sourceLines(service, sources.filter(isWatched));
  const troubled = lines.flatMap(({ id, trouble }) => (trouble ? [{ id, trouble }] : []));
  const unproven = lines.filter((line) => !line.trouble && (!line.isRead || line.shortHistory !== null)).length;
  return {
    promoted: promotion ? promoted(promotion) : null,
    service: status ?? null,
    namedSweeps: status ? service.config.sweeps.map(({ name }) => name) : [],
    sources: { total: sources.length, unproven, troubled },
    golden: goldenHistory(service.store, 1)[0] ?? null,
    audit: auditLines(service, 1)[0] ?? null,
  };
}
