import pLimit from "p-limit";
import { messageOf, StaleError, UserError } from "../../core/model/errors.ts";
import type { Progress, Sweep, SweepRequest } from "../../core/model/sweep.ts";
import { abandonSweep, createSweep, saveBuilds } from "../../store/sweeps.ts";
import { requireAdapter, withLocalExecutor } from "../parsing/executor.ts";
import { checkRequest, pinRequest, QueueFullError } from "../service/requests.ts";
import type { Service } from "../service/service.ts";
import { runSweep } from "../sweep/sweep.ts";

interface Started {
  stop: AbortController;
  ended: Promise<void>;
  progress: Progress | null;
}

/**
 * The sweeps of `sweepgate ui`, one at a time. They belong to this process, as a command's sweep does: nothing is pending
 * or alerted, and a daemon on the same store keeps its own work.
 */
export class LocalSweeps {
  readonly #service: Service;
  readonly #onStarted: ((sweep: string) => void) | undefined;
  readonly #started = new Map<string, Started>();
  readonly #inTurn = pLimit(1);

  constructor(service: Service, onStarted?: (sweep: string) => void) {
    this.#service = service;
    this.#onStarted = onStarted;
  }

  /** Returns its id. Without a candidate, it sweeps the working tree. */
  async start(asked: Omit<SweepRequest, "trigger">): Promise<string> {
    const service = this.#service;
    const request: SweepRequest = { ...asked, trigger: "cli" };
    if (request.name !== undefined) throw new UserError("Only a daemon runs named sweeps. Give the two builds.");
    checkRequest(service, { ...request, candidate: request.candidate ?? "HEAD" });
    requireAdapter(service);
    if (this.#started.size >= service.settings.maxQueued) {
      throw new QueueFullError(`${this.#started.size} sweeps are queued already. Wait for some, or cancel some.`);
    }
    const { baseline, candidate } = await pinRequest(service, request);
    const id = createSweep(service.store, request);
    saveBuilds(service.store, id, baseline, candidate);
    const started: Started = { stop: new AbortController(), progress: null, ended: this.#inTurn(() => this.#run(id)) };
    this.#started.set(id, started);
    this.#onStarted?.(id);
    return id;
  }

  /** Another command's sweep runs on to its end, and then finds that it was cancelled. */
  cancel({ id, request }: Sweep): void {
    if (request.trigger !== "cli")
      throw new StaleError(`The sweep ${id} is a daemon's. Cancel it on that daemon's page.`);
    if (!abandonSweep(this.#service.store, id, "cancelled")) throw new StaleError(`The sweep ${id} has ended already.`);
    this.#started.get(id)?.stop.abort();
  }

  progressOf(id: string): Progress | null {
    return this.#started.get(id)?.progress ?? null;
  }

  async close(): Promise<void> {
    for (const [id, { stop }] of this.#started) {
      abandonSweep(this.#service.store, id, "cancelled");
      stop.abort();
    }
    await Promise.all([...this.#started.values()].map(({ ended }) => ended));
  }

  async #run(id: string): Promise<void> {
    const service = this.#service;
    const started = this.#started.get(id) as Started;
    const { signal } = started.stop;
    const onProgress = (progress: Progress) => {
      started.progress = progress;
    };
    try {
      await withLocalExecutor(service, (executor) => runSweep(service, executor, id, { signal, onProgress }));
    } catch (error) {
      abandonSweep(service.store, id, "error", messageOf(error));
      if (!signal.aborted && !(error instanceof UserError)) service.log.error({ err: error }, "A sweep failed");
    } finally {
      this.#started.delete(id);
    }
  }
}
