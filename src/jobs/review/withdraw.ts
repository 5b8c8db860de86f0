import type { Approval } from "../../core/intents/approval.ts";
import { StaleError, UserError } from "../../core/model/errors.ts";
import type { Verdict } from "../../core/model/report.ts";
import { describeApproval } from "../../core/review/names.ts";
import { releaseOn } from "../../core/review/offers.ts";
import type { Withdrawal } from "../../core/review/views.ts";
import { noRulings } from "../../core/verdict/rulings.ts";
import { listActions, markUndone, saveAction } from "../../store/actions.ts";
import { type Acceptance, deleteAcceptance, listAcceptances, listReleases } from "../../store/decisions.ts";
import { listSweeps, readEvidence } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";
import { approvalPlaceOf, removeApproval } from "./approval-files.ts";
import { acceptancesIn } from "./decisions.ts";
import { judgeWith } from "./judge-again.ts";
import { alreadyDecided } from "./seen.ts";

type Given = Acceptance & { approval: Approval };

/**
 * Takes back an approval that a sweep rests on, unless it has been released. From then on it covers nothing in this store,
 * even where a commit holds its file. `id` may be left out where the sweep has just one.
 */
export async function withdrawApproval(context: Context, sweep: FinishedSweep, id?: string): Promise<Withdrawal> {
  const { store } = context;
  // This alone stops every release that would rest on it. Judging again only makes that plain to see.
  const { approval, pair, title, holders } = store.db.transaction(() => {
    const given = withdrawable(context, sweep, id);
    const { approval, at, by } = given;
    const [title, holders] = [describeApproval(approval), holdersOf(context, given)];
    deleteAcceptance(store, approval.id);
    const action = { kind: "accepted", sweep: given.sweep, approval: approval.id, title, holders } as const;
    markUndone(store, saveAction(store, action, { at, by, reason: approval.reason }), context.by);
    return { ...given, title, holders };
  });
  const sweeps: Withdrawal["sweeps"] = [];
  for (const holder of holders) {
    sweeps.push({ id: holder, verdict: await judgeWithout(context, finishedSweep(context, holder), approval.id) });
  }
  const files = pair === null ? removeApproval(approvalPlaceOf(context, sweep), approval.id) : [];
  return { approval: approval.id, title, sweeps, files };
}

function withdrawable(context: Context, sweep: FinishedSweep, id: string | undefined): Given {
  const { store } = context;
  const all = acceptancesIn(context, sweep.report).filter((one): one is Given => one.approval !== null);
  const [given, other] = all.filter(({ approval }) => id === undefined || approval.id === id);
  if (!given || other) {
    const last = listActions(store, -1).find(({ action }) => action.kind === "accepted" && action.approval === id);
    if (last && !listAcceptances(store).some(({ approval }) => approval?.id === id))
      throw alreadyDecided(last.undoneBy, "withdrew this approval");
    const known = all.map(({ approval }) => `\n  ${approval.id}: ${describeApproval(approval)}`).join("");
    throw new UserError(
      known
        ? `Name one of the approvals of ${sweep.id}:${known}`
        : `The sweep ${sweep.id} rests on no approval that was given in this store. To withdraw another, delete its file.`,
    );
  }
  const release = releaseOn(listReleases(store), given.sweep, given.approval.id);
  if (!release) return given;
  throw new StaleError(
    `The approval went out with release ${release.number}. To take it back, run \`sweepgate rollback --reason "REASON"\`.`,
  );
}

function holdersOf(context: Context, given: Given): string[] {
  const sweeps = listSweeps(context.store, -1);
  const since = sweeps.find(({ id }) => id === given.sweep)?.createdAt ?? 0;
  const restsOnIt = (id: string) =>
    id === given.sweep || finishedSweep(context, id).report.intents.some((intent) => intent.id === given.approval.id);
  return sweeps.flatMap(({ id, state, finishedAt }) =>
    state === "done" && (finishedAt ?? 0) >= since && restsOnIt(id) ? id : [],
  );
}

/** Null where its outcomes are no longer stored, or something else was decided on it meanwhile. */
async function judgeWithout(context: Context, sweep: FinishedSweep, approval: string): Promise<Verdict | null> {
  const evidence = readEvidence(context.store, sweep.id);
  const others = sweep.plan.approvals.filter(({ id }) => id !== approval);
  return evidence && judgeWith(context, sweep, others, { ...evidence, rulings: noRulings });
}
