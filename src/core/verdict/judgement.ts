import type { CompareSettings, Comparison, Difference } from "../compare/compare.ts";
import { compareOutcomes, describeOutcome, identitiesIn, recordsOf } from "../compare/compare.ts";
import { fingerprint } from "../compare/distinct.ts";
import { Causes } from "../compare/groups/causes.ts";
import type { Family } from "../compare/groups/grouping.ts";
import { Grouping } from "../compare/groups/grouping.ts";
import type { Likeness } from "../compare/groups/tally.ts";
import type { Sort } from "../intents/approval.ts";
import type { ApprovalDraft } from "../intents/approval-draft.ts";
import { Ledger } from "../intents/ledger.ts";
import { seenPage } from "../intents/reviewed.ts";
import type { ChangeLine, Occurrence, Standing } from "../model/change.ts";
import type { Plan } from "../model/plan.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { PageResult } from "../model/run.ts";
import { type Pair, type Side, sides } from "../model/side.ts";
import { traceLines } from "../proof/changed-code.ts";
import { aspectOf } from "../proof/confirm.ts";
import type { Evidence } from "../proof/evidence.ts";
import { stampsOf } from "../proof/stamps.ts";
import { Survey } from "../proof/survey.ts";
import type { Terms } from "../what-if/made-up.ts";
import { Counts } from "./counts.ts";
import type { LifeEvent } from "./lives.ts";
import { ageOf, Lives, sideOfRedesign } from "./lives.ts";
import { MadeUpJudgement } from "./made-up.ts";
import type { Rulings } from "./rulings.ts";

export interface JudgedChange {
  standing: Standing;
  line: ChangeLine;
}

/** One pass over a sweep's pages: compares each, and gives every change its standing and its group. */
export class Judgement {
  readonly ledger: Ledger;
  readonly grouping: Grouping;
  readonly survey: Survey;
  readonly causes: Causes;
  readonly lives = new Lives();
  readonly counts = new Counts();
  readonly madeUp: MadeUpJudgement;
  /** What is being accepted in this pass. */
  readonly draft: ApprovalDraft | undefined;
  readonly #plan: Plan;
  readonly #evidence: Evidence;
  readonly #settings: CompareSettings;
  readonly #events: Map<string, LifeEvent>;
  readonly #unlisted: Set<string>;
  readonly #unstable: Pair<Set<string>>;

  constructor(plan: Plan, evidence: Evidence, draft?: ApprovalDraft) {
    const { code, traces, confirmation, rulings } = evidence;
    this.#plan = plan;
    this.#evidence = evidence;
    this.#settings = { ...plan.settings, hunks: code.hunks };
    this.#events = new Map(Object.entries(rulings.events));
    this.#unlisted = new Set(plan.sources.flatMap(({ source, onlyIn }) => (onlyIn === "candidate" ? source : [])));
    this.draft = draft;
    this.ledger = new Ledger({ ...plan, code: stampsOf(evidence.code), limits: rulings.limits });
    this.grouping = new Grouping(rulings.opposed);
    this.madeUp = new MadeUpJudgement(this, evidence.whatIf);
    const lines = traceLines(code.lines, traces);
    this.survey = new Survey(plan.settings.key, lines);
    this.causes = new Causes(lines);
    const { baseline, candidate } = confirmation.instability;
    this.#unstable = { baseline: new Set(baseline.map(String)), candidate: new Set(candidate.map(String)) };
  }

  add(given: SweptPage): JudgedChange[] {
    const swept = this.#withNewSource(given);
    const { source } = swept.page;
    const { differences, notCompared } = this.#compare(swept);
    const age = ageOf(swept, differences.length);
    const event = this.#events.get(source);
    const side = sideOfRedesign(event, swept, age);
    this.lives.add(swept, age);
    this.causes.add(swept);

    if (event?.kind === "removed" || side === "older") {
      this.survey.addSetAside(swept);
      return this.#judgeWhole(swept, event?.kind === "removed" ? "sourceRemoved" : "redesigned");
    }
    this.survey.add(swept, { differences, notCompared });
    const whole = side === "newer" ? "redesigned" : this.#plan.reverts && "reverted";
    const all = whole ? differences.map((one): Difference => ({ ...one, [whole]: true })) : [...differences];
    if (!notCompared && !event && !whole) this.madeUp.specimens.add(swept, differences.length > 0);
    if (notCompared === "newSource") {
      const { outcome } = swept.candidate;
      all.push({ kind: "sourceAdded", key: {}, after: describeOutcome(outcome), records: recordsOf(outcome) });
    }
    return this.#judgePage(swept, [...all, ...this.#erraticOnly(swept, differences)], !notCompared);
  }

  /** What made-up pages are judged by, now that the real ones are. A new `compare` rule hides nothing there either. */
  terms(): Terms {
    return {
      settings: { ...this.#settings, rules: this.#plan.commonRules ?? this.#settings.rules },
      isExcused: (difference, source) =>
        sides.some((side) => this.#isUnstable(side, source, difference)) || this.madeUp.isCovered(difference, source),
      hasPrecedent: (difference, source) => this.madeUp.precedents.has(difference, source),
    };
  }

  /** What the next pass would need. When they are the rulings that this one had, it is the last. */
  rulings(): Rulings {
    return { opposed: this.grouping.opposed(), events: this.lives.events(), limits: this.ledger.limits() };
  }

  /** A baseline that fails on a source which its own config does not list has no parser for it. */
  #withNewSource(swept: SweptPage): SweptPage {
    const isNew = swept.baseline.outcome.kind === "failure" && this.#unlisted.has(swept.page.source);
    return isNew ? { ...swept, baseline: { ...swept.baseline, outcome: { kind: "unsupported" } } } : swept;
  }

  #compare({ baseline, candidate }: SweptPage): Comparison {
    const loose = compareOutcomes(baseline.outcome, candidate.outcome, this.#settings);
    const rules = this.#plan.commonRules;
    if (!rules) return loose;
    const placeOf = ({ kind, path, baselineIndex, candidateIndex }: Difference) =>
      JSON.stringify([kind, path, baselineIndex ?? candidateIndex]);
    const shown = new Set(loose.differences.map(placeOf));
    const strict = compareOutcomes(baseline.outcome, candidate.outcome, { ...this.#settings, rules });
    const hidden = strict.differences.filter((one) => !shown.has(placeOf(one)));
    return {
      ...loose,
      differences: [...loose.differences, ...hidden.map((one): Difference => ({ ...one, loosened: true }))],
    };
  }

  /** A page that leaves the sweeps is one change. Of an older page nothing is left once the redesign is accepted. */
  #judgeWhole(swept: SweptPage, kind: "sourceRemoved" | "redesigned"): JudgedChange[] {
    const { outcome } = swept.baseline;
    const whole: Difference = { kind, key: {}, before: describeOutcome(outcome), records: recordsOf(outcome) };
    if (outcome.kind === "unsupported") return [];
    return this.#judgePage(swept, [kind === "redesigned" ? { ...whole, redesigned: true } : whole], false);
  }

  #judgePage(swept: SweptPage, differences: readonly Difference[], isCompared: boolean): JudgedChange[] {
    const { url, capturedAt, page, baseline, candidate } = swept;
    const { source } = page;
    const identities = ({ outcome }: PageResult) => identitiesIn(source, outcome, this.#settings);
    const after = isCompared ? identities(candidate) : [];
    const before = differences.some(({ baselineIndex }) => baselineIndex !== undefined) ? identities(baseline) : [];
    const ofPage = fingerprint(`${source} ${url}`);
    this.counts.addPage(source, ofPage, after, recordsOf(candidate.outcome).length);
    const seen = seenPage(swept, this.#settings.rules);
    this.ledger.addPage(seen, Math.max(before.length, after.length));
    // Nobody reviews what the candidate makes of a page that a redesign has left behind.
    if (differences[0]?.kind !== "redesigned") this.draft?.addPage(seen);

    return differences.flatMap((difference) => {
      const identity = before[difference.baselineIndex ?? -1] ?? after[difference.candidateIndex ?? -1] ?? ofPage;
      return this.#judge(difference, swept, { source, url, capturedAt, identity }) ?? [];
    });
  }

  #judge(difference: Difference, swept: SweptPage, occurrence: Occurrence): JudgedChange | undefined {
    const { source, url, identity } = occurrence;
    const family = this.grouping.familyOf(difference, source);
    const judged = this.#standingOf(difference, family, occurrence);
    const { standing, intent } = judged;
    if (difference.kind === "redesigned" && standing === "intended") return undefined;
    this.counts.addChange(standing, difference.kind, occurrence);
    // An intent that was written by hand says for itself how far it reaches.
    if (!this.#plan.intents.some(({ id }) => id === intent)) this.madeUp.precedents.add(difference, source);

    const tally = this.grouping.tallyFor(family, judged);
    const { key, kind, field, before, after, at, path, baselineIndex, candidateIndex } = difference;
    const what = { key, kind, field, before, after };
    const line = {
      snapshot: swept.snapshot,
      source,
      url,
      ...what,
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

  #standingOf(difference: Difference, family: Family, occurrence: Occurrence): Omit<Likeness, keyof Sort> {
    const { source } = occurrence;
    if (this.#isUnstable("baseline", source, difference)) return { standing: "unstable", intent: null, erratic: false };
    if (this.#isUnstable("candidate", source, difference))
      return { standing: "sideEffect", intent: null, erratic: true };
    const covering = this.ledger.cover(difference, occurrence);
    const intent = covering ?? (this.draft?.takes(family, difference, occurrence) ? this.draft.choice.id : null);
    return { standing: intent === null ? "sideEffect" : "intended", intent, erratic: false };
  }

  /** Where the candidate's first run happened to agree with the baseline, its disagreement with itself is the change. */
  #erraticOnly(swept: SweptPage, differences: readonly Difference[]): Difference[] {
    const own = this.#evidence.confirmation.selfDifferences.filter(({ position }) => position === swept.position);
    if (own.length === 0) return [];
    const shown = new Set(differences.map(aspectOf));
    return own
      .map(({ difference }) => difference)
      .filter((one) => !shown.has(aspectOf(one)) && !this.#isUnstable("baseline", swept.page.source, one));
  }

  #isUnstable(side: Side, source: string, difference: Difference): boolean {
    return this.#unstable[side].size > 0 && this.#unstable[side].has(String([source, aspectOf(difference)]));
  }
}
