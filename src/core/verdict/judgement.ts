import { type CompareSettings, compareOutcomes, type Difference, recordsOf } from "../compare/compare.ts";
import { Distinct, fingerprint } from "../compare/distinct.ts";
import { Grouping } from "../compare/groups/grouping.ts";
import { identityOf } from "../compare/key.ts";
import { loosen } from "../compare/rules.ts";
import type { Intent } from "../intents/intent.ts";
import { Ledger } from "../intents/ledger.ts";
import type { ChangeLine, Standing } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Report } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import type { Confirmation } from "../proof/confirm.ts";
import { aspectOf } from "../proof/confirm.ts";
import { Survey } from "../proof/survey.ts";

export interface JudgementTerms {
  settings: CompareSettings;
  intents: readonly Intent[];
  spent: readonly string[];
  confirmation: Confirmation;
  /** Groups to split, from an earlier pass. */
  opposed: readonly string[];
}

export interface JudgedChange {
  standing: Standing;
  line: ChangeLine;
}

/** One pass over a sweep's pages: compares each, and gives every change its standing and its group. */
export class Judgement {
  readonly ledger: Ledger;
  readonly grouping: Grouping;
  readonly survey = new Survey();
  readonly #terms: JudgementTerms;
  readonly #unstable: Record<Side, Set<string>>;
  readonly #counts = { records: 0, intended: 0, sideEffect: 0, unstable: 0 };
  readonly #distinct = {
    records: new Distinct(),
    changed: new Distinct(),
    intended: new Distinct(),
    sideEffect: new Distinct(),
  };

  constructor(terms: JudgementTerms) {
    this.#terms = terms;
    this.ledger = new Ledger(terms.intents, terms.spent);
    this.grouping = new Grouping(terms.opposed);
    const { baseline, candidate } = terms.confirmation.instability;
    this.#unstable = { baseline: new Set(baseline.map(String)), candidate: new Set(candidate.map(String)) };
  }

  add(swept: SweptPage): JudgedChange[] {
    const comparison = compareOutcomes(swept.baseline.outcome, swept.candidate.outcome, this.#terms.settings);
    this.survey.add(swept, comparison);
    for (const record of recordsOf(swept.candidate.outcome)) {
      this.#counts.records++;
      if (!comparison.notCompared) this.#distinct.records.add(this.#identityOf(swept, record));
    }
    const identities = new Map<Json | undefined, number>();
    return [...comparison.differences, ...this.#erraticOnly(swept, comparison.differences)].map((difference) => {
      const record = isAboutRecord(difference) ? difference.records[0] : undefined;
      const identity = entryOf(identities, record, () => this.#identityOf(swept, record));
      return this.#judge(difference, swept, identity);
    });
  }

  counts(): Report["counts"] {
    const { sideEffect, ...counts } = this.#counts;
    const { records, changed, intended, sideEffect: harmed } = this.#distinct;
    return {
      records: counts.records,
      intended: counts.intended,
      sideEffects: sideEffect,
      unstable: counts.unstable,
      distinct: {
        records: records.count(),
        changed: changed.count(),
        intended: intended.count(),
        sideEffects: harmed.count(),
      },
    };
  }

  #judge(difference: Difference, swept: SweptPage, identity: number): JudgedChange {
    const { source } = swept.page;
    const unstable = this.#isUnstable("baseline", source, difference);
    const erratic = !unstable && this.#isUnstable("candidate", source, difference);
    const occurrence = { source, capturedAt: swept.capturedAt, identity };
    const intent = unstable || erratic ? null : this.ledger.cover(difference, occurrence);
    const standing: Standing = unstable ? "unstable" : intent === null ? "sideEffect" : "intended";

    this.#counts[standing]++;
    if (standing !== "unstable") this.#distinct[standing].add(identity);
    if (standing !== "unstable" && isAboutRecord(difference)) this.#distinct.changed.add(identity);
    if (difference.kind === "removed") this.#distinct.records.add(identity);

    const tally = this.grouping.tallyFor(difference, { standing, intent, erratic });
    const { key, kind, field, before, after, at, path, baselineIndex, candidateIndex } = difference;
    const where = { snapshot: swept.snapshot, source, url: swept.url };
    const line = {
      ...where,
      key,
      kind,
      field,
      before,
      after,
      intent,
      group: tally.id,
      at,
      path,
      baselineIndex,
      candidateIndex,
    };
    tally.add(line, identity, swept.position);
    return { standing, line };
  }

  /** Where the candidate's first run happened to agree with the baseline, its disagreement with itself is the change. */
  #erraticOnly(swept: SweptPage, differences: readonly Difference[]): Difference[] {
    const own = this.#terms.confirmation.selfDifferences.filter(({ position }) => position === swept.position);
    if (own.length === 0) return [];
    const shown = new Set(differences.map(aspectOf));
    return own
      .map(({ difference }) => difference)
      .filter((one) => !shown.has(aspectOf(one)) && !this.#isUnstable("baseline", swept.page.source, one));
  }

  #isUnstable(side: Side, source: string, difference: Difference): boolean {
    return this.#unstable[side].size > 0 && this.#unstable[side].has(String([source, aspectOf(difference)]));
  }

  /** A change to a whole page counts as one record: the page. */
  #identityOf({ page, url }: SweptPage, record: Json | undefined): number {
    const { key, rules } = this.#terms.settings;
    if (record === undefined) return fingerprint(`${page.source} ${url}`);
    return identityOf(page.source, loosen(record, rules), key);
  }
}

function isAboutRecord({ kind }: Difference): boolean {
  return kind === "changed" || kind === "added" || kind === "removed";
}
