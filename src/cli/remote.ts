import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { UserError } from "../core/model/errors.ts";
import type { Report } from "../core/model/report.ts";
import type { Progress, SweepRequest } from "../core/model/sweep.ts";
import type { SweepView } from "../core/review/views.ts";
import { DaemonClient, UnreachableError } from "../daemon/client.ts";
import { writeRenderings } from "../jobs/sweep/report-files.ts";
import { remark } from "./output.ts";

const pollMs = 300;
/** A daemon that restarts goes on with the sweep, so we wait for it. */
const patienceMs = 5 * 60_000;

export interface RemoteOptions {
  /** An existing folder for the report files. */
  out?: string;
  /** Aborting cancels the sweep on the daemon. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

interface Swept {
  report: Report;
  isPromoted: boolean;
}

/** Has the daemon at `url` sweep, and follows it to its verdict. The token is `SWEEPGATE_TOKEN`. */
export async function sweepRemotely(url: string, request: SweepRequest, options: RemoteOptions = {}): Promise<Swept> {
  const body = bodyOf(request);
  const client = new DaemonClient(url, process.env.SWEEPGATE_TOKEN?.trim());
  try {
    const { id } = await client.json<{ id: string }>("/api/sweeps", { body });
    remark(`Sweep ${id} is queued at ${client.url}`);
    const swept = await follow(client, id, options).catch(async (error) => {
      if (!options.signal?.aborted) throw error;
      await client.json(`/api/sweeps/${id}/cancel`, { body: {} });
      throw new UserError(`Interrupted. The sweep ${id} was cancelled.`);
    });
    if (options.out) await download(client, swept.report, options.out);
    return swept;
  } finally {
    await client.close();
  }
}

function bodyOf(request: SweepRequest): object {
  const { name, baseline, candidate, sources, since, latest, affected, noCache } = request;
  const local = (["intents", "quarantined", "now"] as const).find((flag) => request[flag] !== undefined);
  if (local) throw new UserError(`--${local} cannot be used with --remote. Leave it out, or sweep on this machine.`);
  if (name === undefined && candidate === undefined) {
    throw new UserError("A daemon cannot see your working tree. Push your change, and name it with --candidate.");
  }
  return { name, baseline, candidate, sources, since, latest, affected, noCache };
}

async function follow(client: DaemonClient, id: string, { signal, onProgress }: RemoteOptions): Promise<Swept> {
  let heardAt = Date.now();
  for (; ; await setTimeout(pollMs, undefined, { signal })) {
    const sweep = await client.json<SweepView>(`/api/sweeps/${id}`, { signal }).catch((error) => {
      if (!(error instanceof UnreachableError) || Date.now() - heardAt > patienceMs) throw error;
    });
    if (!sweep) continue;
    heardAt = Date.now();
    if (sweep.lastStep) return follow(client, sweep.lastStep, { signal });
    if (sweep.report) return { report: sweep.report, isPromoted: sweep.promoted };
    if (sweep.state === "error") throw new UserError(`The sweep ${id} has no verdict. ${sweep.error}`);
    if (sweep.state === "cancelled") throw new UserError(`The sweep ${id} was cancelled. Start another.`);
    if (sweep.progress) onProgress?.(sweep.progress);
  }
}

async function download(client: DaemonClient, report: Report, folder: string): Promise<void> {
  for (const file of ["changeset.jsonl", "side-effects.jsonl"]) {
    const save = (body: NodeJS.ReadableStream) => pipeline(body, createWriteStream(join(folder, file)));
    await client.read(`/api/sweeps/${report.id}/${file}`, {}, save);
  }
  await writeRenderings(report, folder);
}
