import { z } from "zod";
import type { DaemonStatus } from "../../core/review/answers.ts";
import type { SessionView } from "../../core/review/views.ts";
import { CatchUp } from "../../jobs/review/catch-up.ts";
import type { Service } from "../../jobs/service/service.ts";
import type { Routes } from "../server.ts";
import { auditRoutes } from "./audits.ts";
import { decisionRoutes } from "./decisions.ts";
import { goldenRoutes } from "./labels.ts";
import { overviewOf } from "./overview.ts";
import { pageRoutes } from "./page.ts";
import { sourceRoutes } from "./sources.ts";
import { evidenceRoutes } from "./sweeps.ts";

/** The review page, and the API that it needs besides the sweeps themselves. Only a daemon has a `status`. */
export function reviewRoutes(service: Service, status?: () => DaemonStatus): Routes {
  const isDaemon = status !== undefined;
  return async (app) => {
    const catchUp = new CatchUp(service);
    app.addHook("onClose", () => catchUp.close());

    const overview = { summary: "The promoted build, the service's state, and all that needs attention" };
    app.get("/api/overview", { schema: overview }, async ({ caller }) => {
      const checking = await catchUp.run();
      return overviewOf(service, { caller, checking, status: status?.() });
    });

    for (const routes of [
      sessionRoutes(service, isDaemon),
      pageRoutes(service),
      evidenceRoutes(service),
      decisionRoutes(service, isDaemon),
      sourceRoutes(service, catchUp),
      goldenRoutes(service, isDaemon),
      auditRoutes(service),
    ]) {
      await app.register(routes);
    }
  };
}

function sessionRoutes(service: Service, isDaemon: boolean): Routes {
  const config = { public: true };
  return async (app) => {
    const state = { summary: "The name and scope of the session's token, and whether a daemon answers", security: [] };
    app.get("/api/session", { config, schema: state }, async (request): Promise<SessionView> => {
      const caller = app.auth.callerOfSession(request) ?? null;
      return { signedIn: caller !== null, isDaemon, caller, timezone: caller ? service.config.timezone : "UTC" };
    });

    const body = z.strictObject({ token: z.string().trim() });
    const signIn = { summary: "Trade the token for a session cookie", security: [], body };
    app.post("/api/session", { config, schema: signIn }, async (request, reply) => {
      app.auth.requireOwnOrigin(request);
      app.auth.signIn(request, reply, request.body.token);
      return { signedIn: true };
    });

    const signOut = { summary: "End the session, so that its cookie is refused from now on" };
    app.post("/api/session/end", { config: { scope: "read" }, schema: signOut }, async (request, reply) => {
      app.auth.signOut(request, reply);
      return { signedIn: false };
    });
  };
}
