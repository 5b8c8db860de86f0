import { z } from "zod";
import { rollbackTarget, undoerOf, undoneBy } from "../../core/release/history.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import { canRollBack } from "../../core/review/offers.ts";
import type { RollbackOffers, RollbackView, SweepDecisions } from "../../core/review/views.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { decisionsOn, listDecisions, undoPath } from "../../jobs/review/decisions.ts";
import { sweepToDecide } from "../../jobs/review/sweeps.ts";
import { undoAction } from "../../jobs/review/undo.ts";
import { dismissSweep } from "../../jobs/review/waiting.ts";
import { whyUnshielded } from "../../jobs/service/requests.ts";
import type { Service } from "../../jobs/service/service.ts";
import { finishedSweep } from "../../jobs/sweep/finished.ts";
import { readReleaseHistory } from "../../store/decisions.ts";
import { restoreRefusal } from "../../store/restored.ts";
import { onBehalfOf } from "../auth.ts";
import { HttpError } from "../http-error.ts";
import { sweepParams } from "../routes/requests.ts";
import type { Routes } from "../server.ts";

const number = z.coerce.number().int().min(1);

/** The history of all decisions, and those that only the review page makes or previews. */
export function decisionRoutes(service: Service, isDaemon: boolean): Routes {
  return async (app) => {
    const all = { summary: "Decisions, newest first", querystring: z.object({ limit: number.max(1000).default(200) }) };
    app.get("/api/decisions", { schema: all }, async ({ query }) => ({
      decisions: listDecisions(service, query.limit),
    }));

    const undo = {
      summary: "Undo a decision on a source, a page, a label or the overview",
      params: z.object({ id: number }),
    };
    app.post("/api/decisions/:id/undo", { schema: undo }, async (request) => {
      await undoAction(onBehalfOf(request, service), request.params.id);
      return { id: request.params.id };
    });

    const own = { summary: "A sweep's decisions, and the YAML of its approvals", params: sweepParams };
    app.get("/api/sweeps/:id/decisions", { schema: own }, async ({ params }): Promise<SweepDecisions> => {
      const sweep = finishedSweep(service, params.id);
      const decided = decisionsOn(service, sweep);
      const isUnnamed = sweep.request.name === undefined;
      const takesDecide =
        isDaemon && (isUnnamed ? await whyUnshielded(service, [sweep.builds.candidate]) : decided.releasesOnPass);
      return { ...decided, scopeToRepeat: takesDecide ? "decide" : "sweep" };
    });

    const file = { summary: "The approvals that the store keeps for a sweep, as an intents file", params: sweepParams };
    app.get("/api/sweeps/:id/intents.yaml", { schema: file }, async ({ params }, reply) => {
      const { yaml } = decisionsOn(service, finishedSweep(service, params.id));
      if (!yaml) throw new HttpError(404, "The store keeps no approval for this sweep.");
      return reply.type("application/yaml; charset=utf-8").send(yaml);
    });

    const dismissing = { summary: "Take a sweep off the overview", params: sweepParams };
    app.post("/api/sweeps/:id/dismiss", { schema: dismissing }, async (request) => ({
      undo: undoPath(dismissSweep(onBehalfOf(request, service), sweepToDecide(service, request.params.id))),
    }));

    const preview = { summary: "What a rollback would do", querystring: z.object({ to: number.optional() }) };
    app.get("/api/rollback", { schema: preview }, async ({ query }): Promise<RollbackView> => {
      const history = readReleaseHistory(service.store);
      const { number, build, release } = rollbackTarget(history, query.to);
      const undoer = release && undoerOf(history.releases, release);
      return {
        build: nameOfBuild(reported(build)),
        undoes: undoneBy(history.releases, number),
        undoneBy: undoer ? { number: undoer.number, by: undoer.by, reason: undoer.reason } : null,
      };
    });

    const offers = { summary: "The rollbacks that would be taken now" };
    app.get("/api/rollback/offers", { schema: offers }, async (): Promise<RollbackOffers> => {
      const held = restoreRefusal(service.store, "it makes and delivers no release");
      if (held) return { held, back: false, to: [] };
      const history = readReleaseHistory(service.store);
      const to = history.releases.flatMap(({ number, restores }) =>
        restores === null && canRollBack(history, number) ? number : [],
      );
      return { back: canRollBack(history), to };
    });
  };
}
