import { setImmediate } from "node:timers/promises";
import type { Choice } from "../../core/intents/approval-draft.ts";
import { ApprovalDraft } from "../../core/intents/approval-draft.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import { type JudgedChange, Judgement } from "../../core/verdict/judgement.ts";
import { reportOf } from "../../core/verdict/report-of.ts";
import { createJudgement, saveChanges } from "../../store/changes.ts";
import { sweptPage } from "../../store/sweep-pages.ts";
import type { Sweeping } from "./sweeping.ts";

/** Changes are written, and other work gets a turn, after this many pages or changes. */
const pagesPerTurn = 64;
const changesPerTurn = 500;

export type Judging = Omit<Sweeping, "executor">;

/** A split of groups, a redesign and a limit can each follow from the one before. */
const mostPasses = 4;

export interface Judged {
  /** Names its changes in the store. */
  id: number;
  judgement: Judgement;
  /** With the rulings that it was judged by. */
  evidence: Evidence;
}

/** Compares every page's stored outcomes, applies the intents, and stores the changes. It parses nothing. */
export async function judge(judging: Judging, given: Evidence, choice?: Choice): Promise<Judged> {
  let evidence = given;
  for (let passes = 1; passes <= mostPasses; passes++) {
    const judgement = new Judgement(judging.plan, evidence, choice && new ApprovalDraft(choice));
    const id = await pass(judging, judgement);
    const rulings = judgement.rulings();
    if (JSON.stringify(rulings) === JSON.stringify(evidence.rulings)) return { id, judgement, evidence };
    evidence = { ...evidence, rulings };
  }
  throw new Error(`The judgement of ${judging.id} does not settle.`);
}

/** The report of a judgement, and the doubts in it that a person may waive. */
export function reportOn(judging: Judging, { evidence, judgement }: Judged) {
  const { store } = judging.context;
  const readPages = (positions: readonly number[]) =>
    positions.flatMap((position) => sweptPage(store, judging.id, position) ?? []);
  return reportOf(judging, evidence, judgement, readPages);
}

async function pass(judging: Judging, judgement: Judgement): Promise<number> {
  const { store } = judging.context;
  const total = judging.plan.snapshots.planned;
  const id = createJudgement(store, judging.id);
  let saved = 0;
  let unsaved: JudgedChange[] = [];
  for (let position = 0; position < total; position++) {
    const swept = sweptPage(store, judging.id, position);
    if (swept) unsaved = unsaved.concat(judgement.add(swept));
    const done = position + 1;
    if (done === total) unsaved = unsaved.concat(judgement.madeUp.sideEffects());
    if (done < total && done % pagesPerTurn !== 0 && unsaved.length < changesPerTurn) continue;
    saveChanges(store, id, saved, unsaved);
    saved += unsaved.length;
    unsaved = [];
    judging.onProgress?.({ step: "compare", done, total });
    await setImmediate();
    judging.signal?.throwIfAborted();
  }
  return id;
}
