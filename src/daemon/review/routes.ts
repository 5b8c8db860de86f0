import { z } from "zod";
import { isActive } from "../../core/golden/case.ts";
import { InvalidFileError } from "../../core/model/errors.ts";
import { isWatched } from "../../core/model/source.ts";
import { inboxOf } from "../../core/review/inbox.ts";
import type { Overview, ServiceView, SessionView } from "../../core/review/views.ts";
import { configuredSet } from "../../jobs/golden/cases.ts";
import { releaseViews } from "../../jobs/release/list.ts";
import { promoted } from "../../jobs/review/decisions.ts";
import { knownSources, sourceStates } from "../../jobs/review/sources.ts";
import { waitingSweeps } from "../../jobs/review/waiting.ts";
import type { Service } from "../../jobs/service/service.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { goldenHistory } from "../../store/golden-runs.ts";
import { listIncidents } from "../../store/incidents.ts";
import { releaseRoutes } from "../routes/releases.ts";
import type { Routes } from "../server.ts";
import { auditLines, auditRoutes } from "./audits.ts";
import { decisionRoutes } from "./decisions.ts";
import { goldenRoutes } from "./labels.ts";
import { pageRoutes } from "./page.ts";
import { sourceRoutes } from "./sources.ts";
import { changeRoutes } from "./sweeps.ts";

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
  const states = sourceStates(service, sources.filter(isWatched));
  const troubled = states.flatMap(({ id, trouble }) =>
    trouble ? { id, trouble: { kind: trouble.kind, sentence: trouble.sentence } } : [],
  );
  const unproven = states.filter((state) => !state.trouble && (!state.isRead || state.shortHistory !== null)).length;
  const facts = {
    service: status ?? null,
    sources: { total: sources.length, unproven, troubled },
    golden: goldenHistory(service.store, 1)[0] ?? null,
    audit: auditLines(service, 1)[0] ?? null,
  };
  const [sweeps, releases] = [waitingSweeps(service), releaseViews(service)];
  const incidents = listIncidents(service.store, "single").map(({ subject }) => subject);
  return {
    ...facts,
    inbox: inboxOf({ ...facts, sweeps, releases, incidents, unlabelled: status ? 0 : countUnlabelled(service) }),
    promoted: promotion ? promoted(promotion) : null,
    namedSweeps: status ? service.config.sweeps.map(({ name }) => name) : [],
  };
}

function countUnlabelled(service: Service): number {
  try {
    return (
      configuredSet(service)?.cases.filter((golden) => !isActive(golden) && golden.retired === undefined).length ?? 0
    );
  } catch (error) {
    // The Golden view names the fault, which must not take the overview with it.
    if (error instanceof InvalidFileError) return 0;
    throw error;
  }
}
