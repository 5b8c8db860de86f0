import { availableParallelism } from "node:os";
import type { Build } from "../../core/model/build.ts";
import { chunks } from "../../core/model/collections.ts";
import { BuildError } from "../../core/model/errors.ts";
import type { ProbePages } from "../job/pages.ts";
import { inSlots, slotNumbers } from "../job/slots.ts";
import { answerOf, type MutantRun, mutantStatus, type Question } from "../rules/mutants.ts";
import { CannotTell } from "../rules/report.ts";
import { Harness, type HarnessOptions, type Switch, withHarness } from "./harness.ts";
import { batchSize, type CoveringPage, measureCoverage, type PageCoverage } from "./page-coverage.ts";
import { faultSwitch } from "./plant.ts";
import { brokeImport, loopLimit, reachByPage } from "./switches.ts";
import { doesNotLoad, type TrialResult, type Trials, type Tried, tryEach } from "./trials.ts";

/** A process that stays, in which mutants are switched on and off. */
interface Slot {
  harness: Harness;
}

/** What some pages made of a mutant, up to the first that noticed it. */
interface Hearing {
  noticed?: { coveringPage: CoveringPage; trial: Omit<MutantRun, "status"> };
  ranOnEach: boolean;
  ran: boolean;
  loaded: boolean;
}

/** Asks of each mutant whether the golden set would notice it, and whether a sweep would. */
export async function tryByPages(trials: Trials, probePages: ProbePages): Promise<Tried> {
  const { build, scratch, switched, jobs = availableParallelism(), signal, onProgress } = trials;
  const harnessOptions: HarnessOptions = { context: probePages.context, scratch, signal };
  const copy = await scratch.copy(build, switched);
  const slots = slotNumbers(jobs).map((): Slot => ({ harness: new Harness(harnessOptions, copy, {}) }));
  const harnesses = () => slots.map(({ harness }) => harness);
  const renew = async (slot: Slot) => {
    await slot.harness.close();
    slot.harness = new Harness(harnessOptions, copy, {});
  };
  const cleanProgress = (done: number, total: number) => onProgress("Parsing with nothing planted", done, total);

  try {
    const clean = await measureCoverage(probePages, harnesses(), cleanProgress);
    const results = await tryEach(trials, slots, {
      async mutant(id, slot) {
        const on = { mutant: id, limit: loopLimit(mostRuns(clean, id)) };
        if (!clean.once.has(id)) {
          const answer = await trySwitching(slot.harness, on, clean);
          if (answer) return answer;
          await renew(slot);
        }
        return tryAlone(harnessOptions, copy, on, clean);
      },
      fault: (own, isData) => tryAlone(harnessOptions, own, { mutant: faultSwitch, limit: null }, clean, isData),
    });
    await Promise.all(slots.map(renew));
    await requireStillClean(harnesses(), clean, cleanProgress);
    return { check: clean.check, results, notes: clean.notes };
  } finally {
    await Promise.all(harnesses().map((harness) => harness.close()));
  }
}

/** Undefined when the process cannot be trusted with this mutant, or after it. */
async function trySwitching(
  harness: Harness,
  on: Switch,
  { coveringPages }: PageCoverage,
): Promise<TrialResult | undefined> {
  const trials: Partial<Record<Question, MutantRun>> = {};
  for (const [question, all] of Object.entries(coveringPages)) {
    const reaching = all.filter(({ reaches }) => reaches.has(on.mutant));
    const hearing = await hear(harness, reaching, on);
    // Something that the process remembers stood in for the mutated code.
    if (!hearing.ranOnEach) return undefined;
    // The page must pass again with the mutant off, or what an earlier mutant left behind may be to blame.
    if (hearing.noticed && (await hear(harness, [hearing.noticed.coveringPage])).noticed) return undefined;
    trials[question as Question] = trialOf(hearing);
  }
  return answerOf(trials);
}

/** In a new process, with the mutant on from before the first import. Any page may depend on what it did then. */
async function tryAlone(
  harnessOptions: HarnessOptions,
  copy: Build,
  on: Switch,
  { coveringPages }: PageCoverage,
  isData = false,
): Promise<TrialResult> {
  const settings = { SWEEPGATE_MUTANT: on.mutant, SWEEPGATE_MUTANT_LIMIT: `${on.limit ?? Infinity}` };
  return withHarness(new Harness(harnessOptions, copy, settings), async (harness) => {
    const trials: Partial<Record<Question, MutantRun>> = {};
    let ran = isData;
    for (const [question, all] of Object.entries(coveringPages)) {
      const hearing = await hear(harness, all, on);
      ran ||= hearing.ran;
      // Nothing else was changed, so a page that fails without running the mutant could not load it.
      trials[question as Question] = trialOf({ ...hearing, ran, loaded: hearing.loaded && ran });
    }
    return answerOf(trials);
  }).catch((error): TrialResult => {
    if (!(error instanceof BuildError)) throw error;
    return {
      status: "invalid",
      why: error.message.replace(/^.*? cannot be loaded/, "it does not load").split("\n")[0],
    };
  });
}

/** Parses pages until one notices. Batches start at one page, since most mutants are noticed at once. */
async function hear(harness: Harness, coveringPages: CoveringPage[], on?: Switch): Promise<Hearing> {
  const hearing: Hearing = { ranOnEach: true, ran: false, loaded: true };
  const id = on?.mutant ?? "";
  for (let done = 0; done < coveringPages.length; ) {
    const size = Math.min(1 + Math.floor(done / 4), batchSize);
    const batch = coveringPages.slice(done, done + size);
    const pages = batch.map(({ page }) => page);
    const { results, tags, lines } = await harness.parse(pages, on);
    const reaches = reachByPage(lines);
    hearing.ran ||= [...reaches.values()].some(({ counts }) => counts.has(id));
    for (const [index, { outcome }] of results.entries()) {
      const coveringPage = batch[index] as CoveringPage;
      const reach = reaches.get(`${tags[index]}`);
      hearing.ranOnEach &&= reach?.counts.has(id) ?? false;
      const trial = coveringPage.judge(outcome);
      if (trial) return { ...hearing, noticed: { coveringPage, trial }, loaded: !reach || !brokeImport(reach, id) };
    }
    done += batch.length;
  }
  return hearing;
}

function trialOf({ noticed, ran, loaded }: Hearing): MutantRun {
  const status = mutantStatus({ ran, loaded, failed: noticed !== undefined });
  if (status === "invalid") return doesNotLoad;
  return status === "caught" ? { status, ...noticed?.trial } : { status };
}

function mostRuns({ once, coveringPages }: PageCoverage, id: string): number {
  const all = Object.values(coveringPages).flat();
  return all.reduce((most, { reaches }) => Math.max(most, reaches.get(id) ?? 0), once.get(id) ?? 0);
}

/** In new processes and the other way round, so that a page which passes only after certain others shows too. */
async function requireStillClean(
  harnesses: Harness[],
  { coveringPages }: PageCoverage,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const all = Object.values(coveringPages).flat().reverse();
  const check = async (batch: CoveringPage[], harness: Harness) => {
    const { noticed } = await hear(harness, batch);
    if (!noticed) return;
    throw new CannotTell(
      `At the end, with nothing planted, the check failed (${noticed.trial.why}), so its failures prove nothing. ` +
        "The parser is not steady, or keeps state between pages. Mend that, or list the field in compare.ignore.",
    );
  };
  await inSlots(harnesses, chunks(all, batchSize), check, (done) =>
    onProgress(Math.min(done * batchSize, all.length), all.length),
  );
}
