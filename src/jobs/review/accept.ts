import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { readIntents } from "../../config/intents.ts";
import { appendIntents } from "../../config/write-intents.ts";
import { defaultIntentsFile, type Intent } from "../../core/intents/intent.ts";
import { narrowestIntents } from "../../core/intents/narrowest.ts";
import type { ChangeLine } from "../../core/model/change.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Group, Report } from "../../core/model/report.ts";
import { reportOf } from "../../core/verdict/report-of.ts";
import { changeBatches } from "../../store/changes.ts";
import { saveAcceptance } from "../../store/decisions.ts";
import { concludeSweep, readEvidence, readPlan, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import { type FinishedSweep, findGroup } from "../sweep/finished.ts";
import { intentsFilesOf } from "../sweep/intents.ts";
import { judge } from "../sweep/judge.ts";
import { pairId } from "../sweep/plan.ts";

export interface AcceptRequest {
  group: string;
  reason: string;
  /** The intents file to write to. Without one, the store keeps the intents for this pair of builds. */
  file?: string;
}

/** Declares a group of side effects as wanted, with the narrowest intents that cover it, and judges the sweep again. */
export async function accept(
  context: Context,
  sweep: FinishedSweep,
  request: AcceptRequest,
): Promise<{ report: Report; intents: Intent[] }> {
  const { store } = context;
  const group = acceptableGroup(sweep.report, request);
  const evidence = readEvidence(store, sweep.id);
  if (!evidence) throw new UserError(`The outcomes of ${sweep.id} are no longer stored. Sweep again.`);

  const intents = draftIntents(context, sweep, group, request);
  const plan = { ...sweep.plan, intents: [...sweep.plan.intents, ...intents] };
  const judged = await judge({ ...sweep, plan, context }, evidence);
  for (const { id, matched } of judged.judgement.ledger.results(false)) {
    const intent = intents.find((one) => one.id === id);
    if (intent) intent.count = { min: matched, max: matched };
  }
  const report = reportOf({ ...sweep, plan }, evidence, judged.judgement, judged.causes);
  refuseWiderCover(sweep.report, report, group);

  if (request.file) await appendIntents(request.file, intents);
  store.db.transaction(() => {
    if (readPlan(store, sweep.id)?.intents.length !== sweep.plan.intents.length) {
      throw new UserError(`Another group of ${sweep.id} was accepted meanwhile. Look at the sweep again.`);
    }
    const pair = request.file ? null : pairId(sweep.builds);
    saveAcceptance(store, { sweep: sweep.id, group: group.id, pair, intents, at: Date.now() });
    savePlan(store, sweep.id, plan);
    concludeSweep(store, { report, judgement: judged.id, evidence });
  });
  return { report, intents };
}

/** Where a user keeps this sweep's intents, and whether the next sweep finds them there without `--intents`. */
export async function intentsFileFor(context: Context, { request, builds }: FinishedSweep) {
  if (request.intents) return { file: request.intents, isFound: false };
  const { origin } = builds.candidate;
  const { repo } = context.config.parser;
  const localRepo = origin.kind === "git" && isAbsolute(repo) ? repo : undefined;
  const folder = origin.kind === "dir" ? join(origin.path, origin.subfolder) : localRepo;
  if (!folder) return { file: join(context.config.folder, defaultIntentsFile), isFound: false };
  const [only, other] = intentsFilesOf(await buildFiles(context, builds.candidate));
  const isThere = only && !other && existsSync(join(folder, only));
  return { file: join(folder, isThere ? only : defaultIntentsFile), isFound: true };
}

function acceptableGroup(report: Report, request: AcceptRequest): Group {
  const group = findGroup(report, request.group);
  if (request.reason.trim() === "") throw new UserError("The reason is empty. Say why these changes are wanted.");
  if (group.standing === "intended") throw new UserError(`The intent \`${group.intent}\` covers ${group.id} already.`);
  if (group.standing === "sideEffect" && !group.erratic) return group;
  throw new UserError(
    `The group ${group.id} differs from run to run, so no intent can cover it. ` +
      "Make the parser give the same value each time, or list the field under `compare.ignore`.",
  );
}

/** No side effect may slip into the change set beside the group that the user looked at. */
function refuseWiderCover(before: Report, after: Report, group: Group): void {
  if (before.counts.sideEffects - after.counts.sideEffects <= group.changes) return;
  throw new UserError(
    `No intent covers ${group.id} without covering other side effects too, so nothing was written. ` +
      `If all changes to ${group.fields.join(" and ") || "these records"} are wanted, write that intent by hand.`,
  );
}

function draftIntents(context: Context, { id, plan }: FinishedSweep, group: Group, { reason, file }: AcceptRequest) {
  function* lines(): Generator<ChangeLine> {
    for (const batch of changeBatches(context.store, id, { group: group.id })) {
      for (const { line } of batch) yield JSON.parse(line);
    }
  }
  const inFile = file && existsSync(file) ? readIntents([{ path: file }], context.config.timezone).intents : [];
  const takenIds = [...plan.spent, ...[...plan.intents, ...inFile].map((intent) => intent.id)];
  return narrowestIntents(group, lines(), {
    reason: reason.trim(),
    keyFields: plan.settings.key,
    takenIds,
    asOf: plan.asOf,
  });
}
