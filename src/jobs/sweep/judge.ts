import { setImmediate } from "node:timers/promises";
import { Causes } from "../../core/compare/groups/causes.ts";
import { traceLines } from "../../core/proof/changed-code.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import { type JudgedChange, Judgement, type JudgementTerms } from "../../core/verdict/judgement.ts";
import { createJudgement, saveChanges } from "../../store/changes.ts";
import { sweptPage } from "../../store/sweep-pages.ts";
import type { Sweeping } from "./sweeping.ts";

/** Changes are written, and other work gets a turn, after this many pages or changes. */
const pagesPerTurn = 64;
const changesPerTurn = 500;

export type Judging = Omit<Sweeping, "executor">;

export interface Judged {
  /** Names its changes in the store. */
  id: number;
  judgement: Judgement;
  causes: Causes;
}

/** Compares every page's stored outcomes, applies the intents, and stores the changes. It parses nothing. */
export async function judge(judging: Judging, evidence: Evidence): Promise<Judged> {
  const { settings, intents, spent } = judging.plan;
  const terms: JudgementTerms = { settings, intents, spent, confirmation: evidence.confirmation, opposed: [] };
  const first = await pass(judging, evidence, terms);
  const opposed = first.judgement.grouping.opposed();
  return opposed.length === 0 ? first : pass(judging, evidence, { ...terms, opposed });
}

async function pass(judging: Judging, { code, traces }: Evidence, terms: JudgementTerms): Promise<Judged> {
  const { store } = judging.context;
  const total = judging.plan.snapshots.planned;
  const id = createJudgement(store, judging.id);
  const judgement = new Judgement(terms);
  const causes = new Causes(traceLines(code.lines, traces));

  let saved = 0;
  let unsaved: JudgedChange[] = [];
  for (let position = 0; position < total; position++) {
    const swept = sweptPage(store, judging.id, position);
    if (swept) {
      unsaved = unsaved.concat(judgement.add(swept));
      causes.add(swept);
    }
    const done = position + 1;
    if (done < total && done % pagesPerTurn !== 0 && unsaved.length < changesPerTurn) continue;
    saveChanges(store, id, saved, unsaved);
    saved += unsaved.length;
    unsaved = [];
    judging.onProgress?.({ step: "compare", done, total });
    await setImmediate();
    judging.signal?.throwIfAborted();
  }
  return { id, judgement, causes };
}
