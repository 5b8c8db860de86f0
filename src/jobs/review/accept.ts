import type { Approval } from "../../core/intents/approval.ts";
import { approvalId, approvalOf, choose, entriesToAdd } from "../../core/intents/choice.ts";
import { UserError } from "../../core/model/errors.ts";
import { entryText } from "../../core/proof/not-swept.ts";
import { type Doubt, doubtId } from "../../core/proof/waivers.ts";
import { releaseOfSweep, saveAcceptance } from "../../store/decisions.ts";
import { concludeSweep, hasApprovals, readEvidence, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { promoteIfDue } from "../release/promote.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { pairId } from "../sweep/intents.ts";
import { judge, reportOn } from "../sweep/judge.ts";
import { judgeLaterSweeps } from "./judge-again.ts";

export interface AcceptRequest {
  /** Ids of groups and findings, or their starts. With none, all that a person may waive. */
  ids: readonly string[];
  /** Globs. Only what concerns these sources. */
  sources?: readonly string[];
  reason: string;
  /** The untested code is being added to `parser.notSwept`, and the approval covers those entries too. */
  always?: boolean;
}

/** Writes the approval down. It is called last, within the transaction that records the decision. */
export type FileApproval = (approval: Approval) => void;

/**
 * Approves what was chosen, and judges the sweep again. Without `file`, the store keeps the approval for later sweeps.
 * When it is refused, nothing is written. A named sweep that now passes is released, if its entry says `promote: auto`.
 */
export async function accept(context: Context, sweep: FinishedSweep, request: AcceptRequest, file?: FileApproval) {
  const { store } = context;
  const reason = request.reason.trim();
  if (reason === "") throw new UserError("The reason is empty. Say why these changes are wanted.");
  requireUnreleased(context, sweep.id);
  const chosen = choose(sweep.report, request.ids, request.sources);
  const evidence = readEvidence(store, sweep.id);
  if (!evidence) throw new UserError(`The outcomes of ${sweep.id} are no longer stored. Sweep again.`);

  const ids = [...chosen.groups.map(({ id }) => id), ...chosen.doubts];
  const id = approvalId(reason, [sweep.id, ids, chosen.sources]);
  const judged = await judge({ ...sweep, context }, evidence, { id, reason, ...chosen });
  const doubts = reportOn({ ...sweep, context }, judged).doubts.filter((doubt) =>
    chosen.doubts.includes(doubtId(doubt)),
  );
  const entries = request.always ? entriesToAdd(sweep.report, chosen.doubts) : [];
  const listed = entries.map((entry): Doubt => ({ code: "notSwept", subject: entryText(entry), stamps: [] }));
  const approval = approvalOf(judged.judgement, sweep.plan, judged.evidence, [...doubts, ...listed]);
  const plan = { ...sweep.plan, approvals: [...sweep.plan.approvals, approval] };
  const { report } = reportOn({ ...sweep, plan, context }, judged);

  store.db.transaction(() => {
    requireUnreleased(context, sweep.id);
    if (!hasApprovals(store, sweep.id, sweep.plan)) {
      throw new UserError(
        `Something else in ${sweep.id} was decided meanwhile, so nothing was written. Look at the sweep again.`,
      );
    }
    const pair = file ? null : pairId(sweep.builds);
    saveAcceptance(store, { sweep: sweep.id, pair, approval, at: Date.now(), by: context.by ?? null });
    savePlan(store, sweep.id, plan);
    concludeSweep(store, { report, judgement: judged.id, evidence: judged.evidence });
    file?.(approval);
  });
  const accepted = { ...sweep, plan, report };
  if (report.verdict === "pass") await judgeLaterSweeps(context, accepted);
  const release = await promoteIfDue(context, accepted);
  return { report, approval, entries, release: release?.number ?? null };
}

/** Its change set and its patch have gone out, and must stay what its report says. */
function requireUnreleased({ store }: Context, id: string): void {
  const release = releaseOfSweep(store, id);
  if (release)
    throw new UserError(`The sweep ${id} went out as release ${release.number}, so it takes no more accepts.`);
}
