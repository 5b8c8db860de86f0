import type { Difference } from "../compare/compare.ts";
import { recordsOf } from "../compare/compare.ts";
import { groupBy, inTurns } from "../model/collections.ts";
import { addHits } from "../model/coverage.ts";
import { overlap } from "../model/edit.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { sides } from "../model/side.ts";
import { caseOf } from "./cases.ts";
import type { Goal } from "./goals.ts";
import type { MadeUpPage, MadeUpRun, PageChange, RunMadeUp, Terms } from "./made-up.ts";
import { countAnswered, readRun } from "./made-up.ts";
import type { Variation } from "./variations.ts";
import type { WhatIf } from "./what-if.ts";

const batchSize = 10;
/** One page on which the builds agree says little, so a search goes on for this share of its runs. */
const leastShare = 0.25;
/** What is not required is given up after this share. */
export const optionalShare = 0.5;
const mostFollowUps = 18;
const mostShrunk = 12;
const mostVariations = 2000;
const undefinedName = /^(?:ReferenceError|NameError): .* is not defined/;

/** Deleted code stops nothing by itself, so this search is all that can show what is lost with it. */
export function isSoughtInFull({ isRequired, side, point }: Goal): boolean {
  return isRequired || (side === "baseline" && point !== undefined);
}

/** A real page, the goals that it comes near, and the ways to vary it. */
export interface Start {
  real: SweptPage;
  goals: Goal[];
  variations: Variation[];
  /** How many runs one of this page counts for. */
  weight: number;
}

interface Step {
  start: Start;
  changes(): PageChange[];
}

interface Differing {
  run: MadeUpRun;
  differences: Difference[];
}

/**
 * Varies real pages until the goals are reached, or `budget` runs are spent. It draws no random numbers and reads no
 * clock, so the same builds and pages always give the same result.
 */
export class Search {
  readonly reached = new Set<Goal>();
  readonly #differing = new Map<Goal, Differing>();
  readonly #starts: Start[] = [];
  readonly #goals: Goal[];
  readonly #budget: number;
  readonly #whatIf: WhatIf;
  readonly #terms: Terms;
  readonly #run: RunMadeUp;
  readonly #tried = new Set<string>();
  readonly #pointsSeen = new Set<string>();
  #queue: Step[] = [];
  #spent = 0;

  constructor(goals: Goal[], budget: number, whatIf: WhatIf, terms: Terms, run: RunMadeUp) {
    this.#goals = goals;
    this.#budget = budget;
    this.#whatIf = whatIf;
    this.#terms = terms;
    this.#run = run;
  }

  /** Goes on until this share of the budget is spent. The new pages take turns with what is left of the earlier ones. */
  async vary(starts: Start[], share: number): Promise<void> {
    const steps = starts.map((start) =>
      start.variations.slice(0, mostVariations).map(({ changes }) => ({ start, changes })),
    );
    this.#starts.push(...starts);
    this.#queue = inTurns([this.#queue, inTurns(steps)]);
    while (this.#spent < this.#budget * share) {
      const pages = this.#nextPages(this.#spent / this.#budget);
      const runs = pages.length > 0 ? await this.#runAll(pages) : [];
      if (runs.length === 0) break;
      for (const run of runs) this.#learnFrom(run);
    }
  }

  /** Notes each page on which the builds differ, as small as it can be made. */
  async conclude(): Promise<void> {
    const byPage = groupBy(this.#differing, ([{ file }, { run }]) => `${file} ${JSON.stringify(run.changes)}`);
    for (const [place, own] of [...byPage.values()].entries()) {
      const [goal, found] = own[0] as [Goal, Differing];
      const { run, differences } = place < mostShrunk ? await this.#shrink(goal, found) : found;
      const lines = [...new Set(own.flatMap(([{ index }]) => index ?? []))];
      const { outcome } = run.candidate;
      const isUndefined = outcome.kind === "failure" && undefinedName.test(outcome.message);
      this.#whatIf.differing.push({
        file: goal.file,
        lines,
        shown: caseOf(run, differences, this.#terms.settings),
        ...(isUndefined && { isUndefined }),
      });
    }
  }

  #isOpen(goal: Goal, shareSpent: number): boolean {
    if (this.#differing.has(goal)) return false;
    return this.reached.has(goal) ? shareSpent < leastShare : isSoughtInFull(goal) || shareSpent < optionalShare;
  }

  #nextPages(shareSpent: number): MadeUpPage[] {
    const open = new Set(this.#starts.filter(({ goals }) => goals.some((goal) => this.#isOpen(goal, shareSpent))));
    const pages: MadeUpPage[] = [];
    while (open.size > 0 && pages.length < batchSize) {
      const step = this.#queue.shift();
      if (!step) break;
      const changes = open.has(step.start) ? step.changes() : [];
      const { real, weight } = step.start;
      const id = `${real.position} ${JSON.stringify(changes.map(({ edits }) => edits))}`;
      if (changes.length === 0 || this.#tried.has(id)) continue;
      this.#tried.add(id);
      this.#spent += weight;
      pages.push({ real, now: real.page.now, changes });
    }
    return pages;
  }

  async #runAll(pages: MadeUpPage[]): Promise<MadeUpRun[]> {
    const runs = await this.#run(pages);
    this.#whatIf.variations += countAnswered(runs);
    return runs;
  }

  #learnFrom(run: MadeUpRun): void {
    const start = this.#starts.find(({ real }) => real === run.real) as Start;
    const { isCompared } = readRun(run, this.#terms);
    // Code that runs only for a dead shop is not tested by giving nothing on one more page.
    const isAlive = [run, run.real].some((one) => sides.some((side) => recordsOf(one[side].outcome).length > 0));
    if (isCompared && isAlive) for (const side of sides) addHits(this.#whatIf.ran[side], run[side].hits ?? {});
    const { reached, differences } = this.#judge(run, this.#goals);
    for (const goal of reached) {
      this.reached.add(goal);
      if (differences.length > 0 && !this.#differing.has(goal)) this.#differing.set(goal, { run, differences });
    }
    if (isCompared && this.#ranNewCode(run, start)) this.#followUp(run, start);
  }

  /** The goals that a run reaches, and the differences on it that are not accounted for. */
  #judge(run: MadeUpRun, goals: readonly Goal[]): { reached: Goal[]; differences: Difference[] } {
    const { isCompared, isFelt, differences } = readRun(run, this.#terms);
    const ran = ({ side, file, point }: Goal) => point !== undefined && run[side].hits?.[file]?.includes(point);
    // A process that hung or crashed could not say what it ran.
    const isLost = isCompared && run.candidate.hits === null && run.real.candidate.hits !== null;
    const planted = ({ texts }: Goal) => isFelt && run.changes.some(({ planted = "" }) => texts.includes(planted));
    const isNear = (goal: Goal) => goal.sources.includes(run.real.page.source);
    const reached = goals.filter((goal) => isCompared && (ran(goal) || (isNear(goal) && (planted(goal) || isLost))));
    return { reached, differences };
  }

  /** Whether it ran code that no page had, in a file with a goal that is still to be reached. */
  #ranNewCode(run: MadeUpRun, { real, goals }: Start): boolean {
    const before = this.#pointsSeen.size;
    for (const { side, file } of goals.filter((goal) => goal.point !== undefined && !this.reached.has(goal))) {
      const fresh = run[side].hits?.[file]?.filter((point) => !real[side].hits?.[file]?.includes(point)) ?? [];
      for (const point of fresh) this.#pointsSeen.add(`${real.position} ${side} ${file} ${point}`);
    }
    return this.#pointsSeen.size > before;
  }

  /** Code behind two conditions takes two changes. These are tried in turns with the single ones. */
  #followUp({ changes }: MadeUpRun, start: Start): void {
    const made = changes.flatMap(({ edits }) => edits);
    const isFree = ({ edits }: PageChange) => !edits.some((edit) => made.some((other) => overlap(edit, other)));
    for (const [place, variation] of start.variations.slice(0, mostFollowUps).entries()) {
      const more = () => variation.changes().filter(isFree);
      this.#queue.splice(3 * place, 0, { start, changes: () => (more().length > 0 ? [...changes, ...more()] : []) });
    }
  }

  /** To the changes of one item, and then to one change, as long as the builds still differ there. */
  async #shrink(goal: Goal, found: Differing): Promise<Differing> {
    let smallest = found;
    for (const pieceOf of [({ item }: PageChange) => item, (change: PageChange) => change]) {
      const { real, now, changes } = smallest.run;
      const pieces = [...groupBy<PageChange, unknown>(changes, pieceOf).values()];
      if (pieces.length === 1) continue;
      for (const run of await this.#runAll(pieces.map((own) => ({ real, now, changes: own })))) {
        const { reached, differences } = this.#judge(run, [goal]);
        if (reached.length === 0 || differences.length === 0) continue;
        smallest = { run, differences };
        break;
      }
    }
    return smallest;
  }
}
