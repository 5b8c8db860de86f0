import { availableParallelism } from "node:os";
import type { Build } from "../../../core/build.ts";
import { chunks } from "../../../core/collections.ts";
import { BuildError } from "../../../core/errors.ts";
import { answerOf, type Question, statusOf, type Trial } from "../../../core/probe/mutants.ts";
import { CannotTell } from "../../../core/probe/report.ts";
import { brokeImport, loopLimit, reachByPage } from "../../../probe/reach.ts";
import { Bench, type Surroundings, type Switch, withBench } from "../bench.ts";
import { inLanes, laneNumbers } from "../lanes.ts";
import type { Material } from "../material.ts";
import { faultSwitch } from "./plant.ts";
import { batchSize, type Survey, survey, type Witness } from "./survey.ts";
import { type Answer, doesNotLoad, type Trials, type Tried, tryEach } from "./trials.ts";

/** A process that stays, in which mutants are switched on and off. */
interface Lane {
  bench: Bench;
}

/** What some pages made of a mutant, up to the first that noticed it. */
interface Hearing {
  noticed?: { witness: Witness; trial: Omit<Trial, "status"> };
  ranOnEach: boolean;
  ran: boolean;
  loaded: boolean;
}

/** Asks of each mutant whether the golden set would notice it, and whether a sweep would. */
export async function tryByPages(trials: Trials, material: Material): Promise<Tried> {
  const { build, scratch, switched, jobs = availableParallelism(), signal, onProgress } = trials;
  const around: Surroundings = { context: material.context, scratch, signal };
  const copy = await scratch.copy(build, switched);
  const lanes = laneNumbers(jobs).map((): Lane => ({ bench: new Bench(around, copy, {}) }));
  const benches = () => lanes.map(({ bench }) => bench);
  const renew = async (lane: Lane) => {
    await lane.bench.close();
    lane.bench = new Bench(around, copy, {});
  };
  const cleanProgress = (done: number, total: number) => onProgress("Parsing with nothing planted", done, total);

  try {
    const clean = await survey(material, benches(), cleanProgress);
    const results = await tryEach(trials, lanes, {
      async mutant(id, lane) {
        const on = { mutant: id, limit: loopLimit(mostRuns(clean, id)) };
        if (!clean.once.has(id)) {
          const answer = await trySwitching(lane.bench, on, clean);
          if (answer) return answer;
          await renew(lane);
        }
        return tryAlone(around, copy, on, clean);
      },
      fault: (own, isData) => tryAlone(around, own, { mutant: faultSwitch, limit: null }, clean, isData),
    });
    await Promise.all(lanes.map(renew));
    await requireStillClean(benches(), clean, cleanProgress);
    return { check: clean.check, results, notes: clean.notes };
  } finally {
    await Promise.all(benches().map((bench) => bench.close()));
  }
}

/** Undefined when the process cannot be trusted with this mutant, or after it. */
async function trySwitching(bench: Bench, on: Switch, { witnesses }: Survey): Promise<Answer | undefined> {
  const trials: Partial<Record<Question, Trial>> = {};
  for (const [question, all] of Object.entries(witnesses)) {
    const reaching = all.filter(({ reaches }) => reaches.has(on.mutant));
    const hearing = await hear(bench, reaching, on);
    // Something that the process remembers stood in for the mutated code.
    if (!hearing.ranOnEach) return undefined;
    // The page must pass again with the mutant off, or what an earlier mutant left behind may be to blame.
    if (hearing.noticed && (await hear(bench, [hearing.noticed.witness])).noticed) return undefined;
    trials[question as Question] = trialOf(hearing);
  }
  return answerOf(trials);
}

/** In a new process, with the mutant on from before the first import. Any page may depend on what it did then. */
async function tryAlone(
  around: Surroundings,
  copy: Build,
  on: Switch,
  { witnesses }: Survey,
  isData = false,
): Promise<Answer> {
  const settings = { SWEEPGATE_MUTANT: on.mutant, SWEEPGATE_MUTANT_LIMIT: `${on.limit ?? Infinity}` };
  return withBench(new Bench(around, copy, settings), async (bench) => {
    const trials: Partial<Record<Question, Trial>> = {};
    let ran = isData;
    for (const [question, all] of Object.entries(witnesses)) {
      const hearing = await hear(bench, all, on);
      ran ||= hearing.ran;
      // Nothing else was changed, so a page that fails without running the mutant could not load it.
      trials[question as Question] = trialOf({ ...hearing, ran, loaded: hearing.loaded && ran });
    }
    return answerOf(trials);
  }).catch((error): Answer => {
    if (!(error instanceof BuildError)) throw error;
    return {
      status: "invalid",
      why: error.message.replace(/^.*? cannot be loaded/, "it does not load").split("\n")[0],
    };
  });
}

/** Parses pages until one notices. Batches start at one page, since most mutants are noticed at once. */
async function hear(bench: Bench, witnesses: Witness[], on?: Switch): Promise<Hearing> {
  const hearing: Hearing = { ranOnEach: true, ran: false, loaded: true };
  const id = on?.mutant ?? "";
  for (let done = 0; done < witnesses.length; ) {
    const size = Math.min(1 + Math.floor(done / 4), batchSize);
    const batch = witnesses.slice(done, done + size);
    const pages = batch.map(({ page }) => page);
    const { results, tags, lines } = await bench.parse(pages, on);
    const reaches = reachByPage(lines);
    hearing.ran ||= [...reaches.values()].some(({ counts }) => counts.has(id));
    for (const [index, { outcome }] of results.entries()) {
      const witness = batch[index] as Witness;
      const reach = reaches.get(`${tags[index]}`);
      hearing.ranOnEach &&= reach?.counts.has(id) ?? false;
      const trial = witness.judge(outcome);
      if (trial) return { ...hearing, noticed: { witness, trial }, loaded: !reach || !brokeImport(reach, id) };
    }
    done += batch.length;
  }
  return hearing;
}

function trialOf({ noticed, ran, loaded }: Hearing): Trial {
  const status = statusOf({ ran, loaded, failed: noticed !== undefined });
  if (status === "invalid") return doesNotLoad;
  return status === "caught" ? { status, ...noticed?.trial } : { status };
}

function mostRuns({ once, witnesses }: Survey, id: string): number {
  const all = Object.values(witnesses).flat();
  return all.reduce((most, { reaches }) => Math.max(most, reaches.get(id) ?? 0), once.get(id) ?? 0);
}

/** In new processes and the other way round, so that a page which passes only after certain others shows too. */
async function requireStillClean(
  benches: Bench[],
  { witnesses }: Survey,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const all = Object.values(witnesses).flat().reverse();
  const check = async (batch: Witness[], bench: Bench) => {
    const { noticed } = await hear(bench, batch);
    if (!noticed) return;
    throw new CannotTell(
      `At the end, with nothing planted, the check failed (${noticed.trial.why}), so its failures prove nothing. ` +
        "The parser is not steady, or keeps state between pages. Mend that, or list the field in compare.ignore.",
    );
  };
  await inLanes(benches, chunks(all, batchSize), check, (done) =>
    onProgress(Math.min(done * batchSize, all.length), all.length),
  );
}
