import type { Repair, RepairResult } from "../../core/repair/repair.ts";
import { repairAlert } from "../../report/repair.ts";
import { postAlert } from "../../store/outbox.ts";
import { findRepair, saveResult } from "../../store/repairs.ts";
import { runRepair } from "../repair/repair.ts";
import { driftAlert } from "./drift-alerts.ts";
import type { Attempt, Handler } from "./service.ts";

/** The drifts that start a repair have no alert until it ends, however it ends. */
export const repairJob: Handler = {
  async run(attempt) {
    const { executor, signal, log } = attempt;
    const repair = repairOf(attempt);
    if (repair.result) return;
    const onTry = (tries: number) => log.info({ repair: repair.id }, `The agent has its try ${tries}`);
    conclude(attempt, repair, await runRepair(attempt, executor, repair, { signal, onTry }));
  },
  giveUp(attempt, why) {
    conclude(attempt, repairOf(attempt), { state: "failed", why: "it could not be run", output: why });
  },
};

function repairOf({ store, jobs }: Attempt): Repair {
  return findRepair(store, Number(jobs[0].subject));
}

function conclude({ store }: Attempt, repair: Repair, result: RepairResult): void {
  const [own, ofDrift] = [repairAlert(repair, result), driftAlert(repair.drifts)];
  const details = [...(own.details ?? []), ...(ofDrift.details ?? [])];
  const commands = [...(own.commands ?? []), ...(result.state === "failed" ? (ofDrift.commands ?? []) : [])];
  store.db.transaction(() => {
    saveResult(store, repair.id, result);
    postAlert(store, { path: ofDrift.path, ...own, details, commands });
  });
}
