import { setTimeout } from "node:timers/promises";
import { UserError } from "../core/model/errors.ts";
import type { Progress, SweepRequest } from "../core/model/sweep.ts";
import type { SweepView } from "../core/review/answers.ts";
import { type DaemonClient, UnreachableError } from "../daemon/client.ts";
import { remark } from "./output.ts";

const pollMs = 300;
/** A daemon that restarts goes on with the sweep, so we wait for it. */
const patienceMs = 5 * 60_000;

interface Options {
  /** Aborting cancels the sweep on the daemon. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onStarted?: (id: string) => void;
}

/** Has a daemon sweep, and returns the sweep that has the last word, once it is done or skipped. */
export async function sweepRemotely(client: DaemonClient, request: SweepRequest, options: Options): Promise<SweepView> {
  const { trigger: _, ...body } = request;
  const { id } = await client.json<{ id: string }>("/api/sweeps", { body });
  options.onStarted?.(id);
  remark(`Sweep ${id} is queued at ${client.url}`);
  return follow(client, id, options).catch(async (error) => {
    if (!options.signal?.aborted) throw error;
    await client.json(`/api/sweeps/${id}/cancel`, { body: {} });
    throw new UserError(`Interrupted. The sweep ${id} was cancelled.`);
  });
}

async function follow(client: DaemonClient, id: string, { signal, onProgress }: Options): Promise<SweepView> {
  let heardAt = performance.now();
  for (; ; await setTimeout(pollMs, undefined, { signal })) {
    const sweep = await client.json<SweepView>(`/api/sweeps/${id}`, { signal }).catch((error) => {
      if (!(error instanceof UnreachableError) || performance.now() - heardAt > patienceMs) throw error;
    });
    if (!sweep) continue;
    heardAt = performance.now();
    if (sweep.lastStep) return follow(client, sweep.lastStep, { signal });
    if (sweep.report || sweep.state === "skipped") return sweep;
    if (sweep.state === "error") throw new UserError(`The sweep ${id} has no verdict. ${sweep.error}`);
    if (sweep.state === "cancelled") throw new UserError(`The sweep ${id} was cancelled. Start another.`);
    if (sweep.progress) onProgress?.(sweep.progress);
  }
}
