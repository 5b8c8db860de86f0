import type { Difference } from "../compare/compare.ts";
import type { Grouping } from "../compare/groups/grouping.ts";
import type { ApprovalDraft } from "../intents/approval-draft.ts";
import type { Ledger } from "../intents/ledger.ts";
import type { ChangeLine, Occurrence } from "../model/change.ts";
import type { MadeUpCase } from "../model/report.ts";
import { Precedents } from "../what-if/precedents.ts";
import { Specimens } from "../what-if/specimens.ts";
import type { MomentDifference, WhatIf } from "../what-if/what-if.ts";
import type { Counts } from "./counts.ts";

/** What the judgement of the real pages shares with that of the made-up ones. */
interface Shared {
  ledger: Ledger;
  grouping: Grouping;
  counts: Counts;
  draft: ApprovalDraft | undefined;
}

/** What-if's part of a judgement: what it learns from the real pages, and the standing of what it then finds. */
export class MadeUpJudgement {
  readonly specimens = new Specimens();
  readonly precedents = new Precedents();
  /** The first made-up page of each group of side effects at other moments. */
  readonly cases = new Map<string, MadeUpCase>();
  /** The intents and approvals that covered a difference on a made-up page. */
  readonly covering: Set<string>;
  readonly #shared: Shared;
  readonly #atMoments: MomentDifference[];

  constructor(shared: Shared, whatIf: WhatIf | undefined) {
    this.covering = new Set(whatIf?.coveredBy);
    this.#shared = shared;
    this.#atMoments = whatIf?.atMoments ?? [];
  }

  isCovered(difference: Difference, source: string, occurrence?: Occurrence): boolean {
    const id = this.#shared.ledger.coverMadeUp(difference, source, occurrence);
    if (id) this.covering.add(id);
    return id !== undefined;
  }

  /** Called after the last page. What is covered is dropped, so that nothing made up can enter a change set. */
  sideEffects(): { standing: "sideEffect"; line: ChangeLine }[] {
    const { grouping, counts, draft } = this.#shared;
    return this.#atMoments.flatMap(({ position, occurrence, difference, shown }) => {
      const { snapshot, source, url, now } = shown;
      const family = grouping.familyOf(difference, source);
      const then = { ...occurrence, url: `${url} ${now}` };
      if (this.isCovered(difference, source, then) || draft?.takes(family, difference, then)) return [];

      const tally = grouping.tallyFor(family, { standing: "sideEffect", intent: null, erratic: false });
      const { key, kind, field, before, after, at, path } = difference;
      const what = { key, kind, field, before, after };
      const line = { snapshot, source, url, now, ...what, intent: null, group: tally.id, at, path };
      counts.addAtOtherMoment(occurrence);
      tally.add(line, occurrence.identity, position);
      if (!this.cases.has(tally.id)) this.cases.set(tally.id, { ...shown, group: tally.id });
      return { standing: "sideEffect", line };
    });
  }
}
