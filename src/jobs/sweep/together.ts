import { compareOutcomes, type Difference } from "../../core/compare/compare.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import { aspectOf } from "../../core/proof/confirm.ts";
import { changedSources, type Evidence } from "../../core/proof/evidence.ts";
import {
  describeShared,
  onlyTogether,
  pageOfStep,
  programStepsOf,
  type SharedState,
  type Step,
  stepsOf,
} from "../../core/proof/together.ts";
import { readResult } from "../../store/outcomes.ts";
import { plannedWithRuns, sweptPage } from "../../store/sweep-pages.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import { storeOutcomes } from "../parsing/parse.ts";
import { onBothSides } from "./both-sides.ts";
import type { Judged } from "./judge.ts";
import { cacheSalt, type Sweeping } from "./sweeping.ts";

/** Has each build parse many sources with one set of modules, and looks for a difference that shows only then. */
export async function runTogether(
  sweeping: Sweeping,
  { evidence, judgement }: Judged,
): Promise<SharedState | undefined> {
  const { context, id } = sweeping;
  if (context.config.parser.isolated) return undefined;
  const pages = plannedWithRuns(context.store, id, "candidate").map(({ planned }) => planned);
  const ranChange = [...judgement.survey.sources].flatMap(([source, { change }]) => (change ? source : []));
  const changed = changedSources(evidence);
  return (
    (await sharedStateIn(sweeping, evidence, stepsOf(pages, [new Set(ranChange), changed]))) ??
    (await sharedStateIn(sweeping, evidence, programStepsOf(pages, changed)))
  );
}

async function sharedStateIn(sweeping: Sweeping, evidence: Evidence, steps: Step[]): Promise<SharedState | undefined> {
  const life = new ProcessLife(sweeping, evidence, steps);
  const found = steps.length > 0 ? await life.differences(steps) : [];
  const [first] = found;
  if (!first) return undefined;
  const sourceOf = ({ planned }: Step) => planned.page.source;
  const source = sourceOf(first.step);
  const shown = {
    source,
    example: describeShared(first.difference),
    others: [...new Set(found.map(({ step }) => sourceOf(step)))].filter((other) => other !== source),
  };
  if (first.step.planned.page.program) return { ...shown, after: source, isProgram: true };
  return { ...shown, after: sourceOf(await life.causeOf(first.step)) };
}

class ProcessLife {
  readonly #sweeping: Sweeping;
  readonly #evidence: Evidence;
  readonly #steps: Step[];

  constructor(sweeping: Sweeping, evidence: Evidence, steps: Step[]) {
    this.#sweeping = sweeping;
    this.#evidence = evidence;
    this.#steps = steps;
  }

  /** The steps on which the builds differ only together, each with the first such difference. */
  async differences(steps: Step[]): Promise<{ step: Step; difference: Difference }[]> {
    const { context, id, signal } = this.#sweeping;
    const together = await this.#parse(steps, "together");
    const doubted: Step[] = [];
    for (const step of steps) {
      await yieldIfBusy();
      signal?.throwIfAborted();
      // Most differences are the change itself, which the sweep has already seen alone. Only the others need more runs.
      const found = this.#compare(step, together.baseline(step), together.candidate(step));
      const swept = found.length > 0 ? sweptPage(context.store, id, step.planned.position) : undefined;
      const seen = this.#compare(step, swept?.baseline.outcome, swept?.candidate.outcome);
      if (onlyTogether(found, seen, []).length > 0) doubted.push(step);
    }
    // A source's first page shares no modules with its repeat.
    const [firsts, repeats] = [false, true].map((isRepeat) => doubted.filter((step) => step.isRepeat === isRepeat));
    const alone = [await this.#parse(firsts ?? [], "alone"), await this.#parse(repeats ?? [], "alone")];
    return doubted.flatMap((step) => {
      const own = (side: Side) => alone[Number(step.isRepeat)]?.[side](step);
      const [difference] = onlyTogether(
        this.#compare(step, together.baseline(step), together.candidate(step)),
        this.#compare(step, own("baseline"), own("candidate")),
        this.#compare(step, own("baseline"), together.baseline(step)),
      );
      return difference ? { step, difference } : [];
    });
  }

  /** The last of the fewest first steps after which a step shows the difference. */
  async causeOf(victim: Step): Promise<Step> {
    let [tooFew, enough] = [0, this.#steps.indexOf(victim)];
    // The first step is a changed source's, and so the likeliest.
    for (let count = 1; tooFew + 1 < enough; count = (tooFew + enough) >> 1) {
      const found = await this.differences([...this.#steps.slice(0, count), victim]);
      if (found.some(({ step }) => step === victim)) enough = count;
      else tooFew = count;
    }
    return this.#steps[enough - 1] ?? victim;
  }

  #compare({ planned }: Step, before: Outcome | undefined, after: Outcome | undefined): Difference[] {
    if (!before || !after) return [];
    const { settings, commonRules } = this.#sweeping.plan;
    const { code, confirmation } = this.#evidence;
    const unstable = new Set(Object.values(confirmation.instability).flat().map(String));
    const { differences } = compareOutcomes(before, after, {
      ...settings,
      rules: commonRules ?? settings.rules,
      hunks: code.hunks,
    });
    return differences.filter((one) => !unstable.has(String([planned.page.source, aspectOf(one)])));
  }

  /** An outcome may be megabytes long, so each is read from the store when it is asked for. */
  #parse(steps: Step[], how: "together" | "alone"): Promise<Pair<(step: Step) => Outcome | undefined>> {
    const { context, executor, builds, plan, signal } = this.#sweeping;
    const timezone = this.#steps[0]?.planned.page.timezone ?? "UTC";
    const isNew = (source: string) => plan.sources.some((one) => one.source === source && one.onlyIn === "candidate");
    return onBothSides(async (side) => {
      const own = steps.filter(({ planned }) => side === "candidate" || !isNew(planned.page.source));
      const together = how === "together";
      const pages = own.map((step) => pageOfStep(side, step, timezone, together));
      const salt = idOf(how, together && pages, cacheSalt(this.#sweeping));
      const { outcomes } = await storeOutcomes(context, executor, builds[side], pages, {
        instrument: false,
        fresh: true,
        together,
        salt,
        signal,
      });
      return (step: Step) => {
        const outcome = outcomes[own.indexOf(step)];
        return outcome === undefined ? undefined : readResult(context.store, outcome).outcome;
      };
    });
  }
}
