import fc from "fast-check";
import { expect, test } from "vitest";
import { StaleError } from "../../src/core/model/errors.ts";
import { overviewOf } from "../../src/daemon/review/overview.ts";
import { openContext } from "../../src/jobs/context.ts";
import { promotionRefusalOf } from "../../src/jobs/release/refusal.ts";
import { decisionsOn } from "../../src/jobs/review/decisions.ts";
import { dismissSweep } from "../../src/jobs/review/waiting.ts";
import { finishedSweep } from "../../src/jobs/sweep/finished.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import {
  abandonSweep,
  concludeSweep,
  createSweep,
  findSweep,
  saveBuilds,
  savePlan,
  startSweep,
} from "../../src/store/sweeps.ts";
import { Folder } from "../support/folder.ts";
import { configWith } from "../support/project.ts";

const build = (spec, id) => ({ spec, id, codeId: id, origin: { kind: "npm", name: spec, version: id } });

/**
 * A team at work on a real store, whose sweeps are only their verdicts. `open` is its own plain account of what nobody has
 * decided: for each branch, the newest pass and the newest sweep, unless it went out or was dismissed since its last verdict.
 */
class Team {
  sweeps = [];
  served = [build("main", "first")];

  constructor(context) {
    this.context = context;
    saveRelease(context.store, { build: this.served[0], archive: null, at: 0 });
  }

  get open() {
    return this.sweeps.filter((sweep, place) => {
      const later = this.sweeps.slice(place + 1).filter(({ branch }) => branch === sweep.branch);
      const isAnswered = later.some(({ verdict }) => sweep.verdict !== "pass" || verdict === "pass");
      return !isAnswered && !sweep.isReleased && sweep.dismissedAs !== sweep.verdict;
    });
  }

  sweep({ branch, verdict, isFromOld }) {
    const { store } = this.context;
    const id = createSweep(store, {
      trigger: "api",
      candidate: branch,
      name: branch === "main" ? "nightly" : undefined,
    });
    const builds = { baseline: this.served.at(isFromOld ? 0 : -1), candidate: build(branch, id) };
    this.sweeps.push({ id, branch, verdict, ...builds });
    saveBuilds(store, id, builds.baseline, builds.candidate);
    savePlan(store, id, { approvals: [] });
    startSweep(store, id);
    if (verdict === "error") abandonSweep(store, id, "error", "It broke");
    else this.#judge(this.sweeps.at(-1), verdict);
  }

  /** As an accept does, or its withdrawal. */
  turn(sweep) {
    if (sweep.verdict !== "error" && !sweep.isReleased) this.#judge(sweep, sweep.verdict === "pass" ? "fail" : "pass");
  }

  dismiss(sweep) {
    const dismiss = () => dismissSweep(this.context, findSweep(this.context.store, sweep.id));
    if (sweep.dismissedAs === sweep.verdict) expect(dismiss).toThrow(StaleError);
    else dismiss();
    sweep.dismissedAs = sweep.verdict;
  }

  promote(sweep) {
    if (sweep.verdict === "error") return;
    const finished = finishedSweep(this.context, sweep.id);
    const isTaken = promotionRefusalOf(this.context, finished) === undefined;
    expect(decisionsOn(this.context, finished).way === "promote").toBe(isTaken);
    if (!isTaken) return;
    saveRelease(this.context.store, { build: sweep.candidate, sweep: sweep.id, archive: null, at: Date.now() });
    this.served.push(sweep.candidate);
    sweep.isReleased = true;
  }

  #judge(sweep, verdict) {
    const { id, baseline, candidate } = Object.assign(sweep, { verdict, dismissedAs: undefined });
    const report = {
      id,
      verdict,
      headline: verdict,
      baseline,
      candidate,
      flags: [],
      intents: [],
      groups: [],
      findings: [],
    };
    concludeSweep(this.context.store, { report, judgement: null, evidence: null });
  }
}

test('the overview lists every open decision, and says "fine" only when there is none', async () => {
  const home = new Folder({ "sweepgate.yaml": configWith(), "adapter.mjs": "" });
  const context = await openContext(home.at("sweepgate.yaml"), process.env);
  const step = fc.record({
    deed: fc.constantFrom("sweep", "sweep", "turn", "dismiss", "dismiss", "promote", "promote"),
    branch: fc.constantFrom("main", "fix", "fees"),
    verdict: fc.constantFrom("pass", "pass", "fail", "inconclusive", "error"),
    isFromOld: fc.boolean(),
    back: fc.nat(2),
  });
  const moods = { fine: 0, waiting: 0 };
  const property = fc.asyncProperty(fc.array(step, { maxLength: 14, size: "max" }), async (steps) => {
    context.store.db.exec("DELETE FROM actions; DELETE FROM releases; DELETE FROM sweeps");
    const team = new Team(context);
    for (const step of steps) {
      if (step.deed === "sweep" || team.sweeps.length === 0) team.sweep(step);
      else team[step.deed](team.sweeps.at(-1 - (step.back % team.sweeps.length)));
      const { mood, inbox } = await overviewOf(context, { caller: { name: "a", scope: "decide" }, checking: 0 });
      expect(inbox.map(({ sweep }) => sweep).sort()).toEqual(team.open.map(({ id }) => id).sort());
      expect(mood).toBe(team.open.length === 0 ? "fine" : "waiting");
      for (const { id, verdict, baseline } of team.open.filter(({ verdict }) => verdict === "pass")) {
        const { detail } = inbox.find(({ sweep }) => sweep === id);
        expect(detail).toMatch(baseline === team.served.at(-1) ? verdict : /sweep again|Promote that first/i);
      }
      moods[mood]++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(Math.min(moods.fine, moods.waiting)).toBeGreaterThan(100);
});
