import { setTimeout as sleep } from "node:timers/promises";
import { isWatched } from "../../core/model/source.ts";
import { currentRelease } from "../../store/decisions.ts";
import { listReadings } from "../../store/readings.ts";
import { newestLiveCapture } from "../../store/snapshots.ts";
import type { Service } from "../service/service.ts";
import { checkDrift } from "../snapshots/drift.ts";

/** A page waits this long for a check, and then says that one is under way. */
const mostWaitMs = 3000;

/**
 * A capture by hand, a release and a rollback all leave sources whose newest capture the build in service has not
 * checked. So whatever tells how the sources stand has them checked first.
 */
export class CatchUp {
  readonly #service: Service;
  readonly #stop = new AbortController();
  /** Some checks leave no reading, such as that of a failed capture, and are not tried again. */
  readonly #tried = new Map<string, string>();
  #running: Promise<void> | undefined;

  constructor(service: Service) {
    this.#service = service;
  }

  /** Returns how many sources are still to be checked. */
  async run(): Promise<number> {
    const due = this.#due();
    if (due.size === 0) return 0;
    this.#running ??= this.#check(due).finally(() => {
      this.#running = undefined;
    });
    await Promise.race([this.#running, sleep(mostWaitMs, undefined, { ref: false })]);
    return this.#due().size;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#running;
  }

  /** Each source with the capture and the release that are due. */
  #due(): Map<string, string> {
    const { store, config } = this.#service;
    const release = currentRelease(store);
    const due = new Map<string, string>();
    for (const { id } of release ? config.sources.filter(isWatched) : []) {
      const [capture, [last]] = [newestLiveCapture(store, id)?.id, listReadings(store, id, 1)];
      const isRead = last?.capture === capture && last?.build === release?.build.id;
      const state = `${capture} ${release?.number}`;
      if (capture !== undefined && !isRead && state !== this.#tried.get(id)) due.set(id, state);
    }
    return due;
  }

  async #check(due: Map<string, string>): Promise<void> {
    const { signal } = this.#stop;
    await checkDrift({ ...this.#service }, [...due.keys()], { signal }).catch((error) => {
      if (!signal.aborted) this.#service.log.warn({ err: error }, "The check for drift failed");
    });
    for (const [id, state] of due) this.#tried.set(id, state);
  }
}
