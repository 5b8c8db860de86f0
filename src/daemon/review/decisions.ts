import pLimit from "p-limit";
import { z } from "zod";
import { addNotSwept } from "../../config/not-swept.ts";
import { displayName } from "../../config/yaml-file.ts";
import { choose, entriesToAdd } from "../../core/intents/choice.ts";
import { messageOf, StaleError, UserError } from "../../core/model/errors.ts";
import { rollbackTarget, undoerOf, undoneBy } from "../../core/release/history.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import { canRollBack } from "../../core/review/offers.ts";
import type { RollbackOffers, RollbackView } from "../../core/review/views.ts";
import { reported } from "../../core/verdict/report-of.ts";
import type { Context } from "../../jobs/context.ts";
import { deliverNow } from "../../jobs/release/hand-over.ts";
import { releaseView } from "../../jobs/release/list.ts";
import { promote } from "../../jobs/release/promote.ts";
import { accept } from "../../jobs/review/accept.ts";
import { decisionsOn, listDecisions, undoPath, withdrawalPath } from "../../jobs/review/decisions.ts";
import { requireAsSeen } from "../../jobs/review/seen.ts";
import { undoAction } from "../../jobs/review/undo.ts";
import { dismissSweep } from "../../jobs/review/waiting.ts";
import { withdrawApproval } from "../../jobs/review/withdraw.ts";
import type { Service } from "../../jobs/service/service.ts";
import { type FinishedSweep, finishedSweep } from "../../jobs/sweep/finished.ts";
import { readHistory } from "../../store/decisions.ts";
import { restoredFrom } from "../../store/restored.ts";
import { requireId } from "../../store/sweeps.ts";
import { onBehalfOf } from "../auth.ts";
import { HttpError, withStatus } from "../http-error.ts";
import { sweepAt, sweepParams, sweepToDecide } from "../routes/sweeps.ts";
import type { Routes } from "../server.ts";

const number = z.coerce.number().int().min(1);
const reason = z.string().max(2000);
const seen = z
  .string()
  .optional()
  .describe("The sweep's `seen`. It is refused if the sweep or the release has moved since.");

const acceptBody = z
  .strictObject({
    group: z.string().min(1).optional(),
    groups: z.array(z.string().min(1)).min(1).optional(),
    all: z.literal(true).optional(),
    source: z.string().min(1).optional().describe("Only what concerns this source"),
    always: z
      .boolean()
      .optional()
      .describe("Also approve the entries of `parser.notSwept` that would cover the untested code"),
    release: z.boolean().optional().describe("Then promote the sweep"),
    reason,
    seen,
  })
  .refine(
    ({ group, groups, all }) => [group, groups, all].filter(Boolean).length === 1,
    "must give one of `group`, `groups` and `all`",
  );

const promoteBody = z.strictObject({
  override: reason.optional(),
  replace: z
    .int()
    .min(1)
    .optional()
    .describe("The release in service. An override of a sweep from another baseline needs it."),
  seen,
});

/** Accept, promote and undo, and the history of them all. */
export function decisionRoutes(service: Service, isDaemon: boolean): Routes {
  const finished = (name: string, state?: string) => {
    const { id } = sweepAt(service, name);
    const sweep = withStatus(409, () => finishedSweep(service, id));
    requireAsSeen(service, sweep.report, state);
    return sweep;
  };
  const toDecide = (name: string, state?: string) => finished(requireId(service.store, name), state);
  // Each decision starts from the verdict that the one before it left.
  const inTurn = pLimit(1);

  /** Only `sweepgate ui` has the user's own config at hand. On a daemon's page, the user adds the entries. */
  function listAsNotSwept({ report }: FinishedSweep, ids: string[], sources?: string[]): string | null {
    const { file, commit, parser } = service.config;
    if (isDaemon || commit !== undefined) return null;
    const entries = entriesToAdd(report, choose(report, ids, sources).doubts);
    addNotSwept(file, entries);
    // The config was read at the start, and the next sweep from this page must know of them too.
    service.config = { ...service.config, parser: { ...parser, notSwept: [...parser.notSwept, ...entries] } };
    return displayName(file);
  }

  function promoteAccepted(context: Context, id: string) {
    return promote(context, toDecide(id)).catch((error) => {
      throw error instanceof UserError
        ? new StaleError(`It is accepted, but not released. ${messageOf(error)}`)
        : error;
    });
  }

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
    app.get("/api/sweeps/:id/decisions", { schema: own }, async ({ params }) =>
      decisionsOn(service, finished(params.id)),
    );

    const file = { summary: "The approvals that the store keeps for a sweep, as an intents file", params: sweepParams };
    app.get("/api/sweeps/:id/intents.yaml", { schema: file }, async ({ params }, reply) => {
      const { yaml } = decisionsOn(service, finished(params.id));
      if (!yaml) throw new HttpError(404, "The store keeps no approval for this sweep.");
      return reply.type("application/yaml; charset=utf-8").send(yaml);
    });

    const accepting = {
      summary: "Accept groups of side effects or findings, or all that can be, and judge the sweep again",
      params: sweepParams,
      body: acceptBody,
    };
    app.post("/api/sweeps/:id/accept", { schema: accepting }, async (request) => {
      const { group, groups = group === undefined ? [] : [group], source, reason, seen, always } = request.body;
      const asked = { ids: groups, sources: source === undefined ? undefined : [source], reason, always };
      const context = onBehalfOf(request, service);
      return inTurn(async () => {
        const sweep = toDecide(request.params.id, seen);
        const { report, approval, release: due } = await accept(context, sweep, asked);
        service.log.info({ sweep: report.id, groups, verdict: report.verdict }, "Accepted");
        const listedIn = always ? listAsNotSwept(sweep, groups, asked.sources) : null;
        const release = due ?? (request.body.release ? (await promoteAccepted(context, report.id)).number : null);
        const undo = release === null ? withdrawalPath(report.id, approval.id) : null;
        return { verdict: report.verdict, intents: [approval.id], release, undo, listedIn };
      });
    });

    const withdrawing = {
      summary: "Withdraw an approval that is not released, and judge again the sweeps that rest on it",
      params: sweepParams.extend({ approval: z.string() }),
    };
    app.post("/api/sweeps/:id/approvals/:approval/undo", { schema: withdrawing }, async (request) => {
      const { id, approval } = request.params;
      const withdrawal = await inTurn(() => withdrawApproval(onBehalfOf(request, service), toDecide(id), approval));
      return { ...withdrawal, files: withdrawal.files.map(displayName), verdict: toDecide(id).report.verdict };
    });

    const dismissing = { summary: "Take a sweep off the overview", params: sweepParams };
    app.post("/api/sweeps/:id/dismiss", { schema: dismissing }, async (request) => ({
      undo: undoPath(dismissSweep(onBehalfOf(request, service), sweepToDecide(service, request.params.id))),
    }));

    const promoting = {
      summary: "Make the candidate the baseline. `override` is the reason to promote a sweep that would be refused.",
      params: sweepParams,
      body: promoteBody,
    };
    app.post("/api/sweeps/:id/promote", { schema: promoting }, async (request) => {
      const { params, body } = request;
      const release = await inTurn(() => promote(onBehalfOf(request, service), toDecide(params.id, body.seen), body));
      const { sweep, number, reason, build } = release;
      service.log.info({ sweep, release: number, override: reason }, "Sweep promoted");
      return { id: sweep, build: build.id, release: releaseView(service, release) };
    });

    const preview = { summary: "What a rollback would do", querystring: z.object({ to: number.optional() }) };
    app.get("/api/rollback", { schema: preview }, async ({ query }): Promise<RollbackView> => {
      const history = readHistory(service.store);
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
      if (restoredFrom(service.store) !== undefined) return { back: false, to: [] };
      const history = readHistory(service.store);
      const to = history.releases.flatMap(({ number, restores }) =>
        restores === null && canRollBack(history, number) ? number : [],
      );
      return { back: canRollBack(history), to };
    });

    const delivering = { summary: "Try now to deliver all that releases owe" };
    app.post("/api/releases/deliver", { schema: delivering }, async () => {
      const owing = await deliverNow(service);
      const errors = owing.flatMap(({ deliveries }) => deliveries.flatMap(({ done, error }) => (!done && error) || []));
      return { owed: owing.map(({ number }) => number), error: errors[0] ?? null };
    });
  };
}
