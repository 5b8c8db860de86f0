import type { Alert } from "../core/model/alert.ts";
import { messageOf } from "../core/model/errors.ts";
import { type Owed, overdueAlert, type Waiting, waitingFor } from "../core/model/owed.ts";
import { sendAlert } from "../jobs/service/outbox.ts";
import type { Service } from "../jobs/service/service.ts";
import { ping } from "../notify/ping.ts";

/**
 * Tells people and the dead man's switch whether any work is overdue. It keeps all that it knows in memory, and passes
 * the outbox by, so that it works when the store cannot be written.
 */
export class Watchdog {
  readonly #service: Service;
  readonly #listOwed: () => Owed[];
  /** When each overdue subject was last told. */
  readonly #told = new Map<string, number>();
  #waiting: Waiting[] = [];
  #pingError: string | undefined;

  constructor(service: Service, listOwed: () => Owed[]) {
    this.#service = service;
    this.#listOwed = listOwed;
  }

  get overdue(): Waiting[] {
    return this.#waiting.filter(({ isOverdue }) => isOverdue);
  }

  look(): void {
    this.#waiting = waitingFor(this.#owed(), this.#waiting, performance.now());
  }

  /** What Slack does not take is still news at the next call. */
  async tell(site: string | undefined): Promise<void> {
    const { overdue } = this;
    const now = performance.now();
    const isDue = (toldAt = Number.NEGATIVE_INFINITY) => now - toldAt >= this.#service.settings.remindAfterMs;
    const news = overdue.filter(({ subject, isTold }) => !isTold && isDue(this.#told.get(subject)));
    const over = [...this.#told.keys()].filter((told) => !overdue.some(({ subject }) => subject === told));
    if (news.length > 0) {
      if (await this.#send(overdueAlert(news), site)) for (const { subject } of news) this.#told.set(subject, now);
    } else if (over.length > 0) {
      const recovery = { title: `Recovered: ${over.join(", ")}`, summary: "The work goes on." };
      if (await this.#send(recovery, site)) for (const subject of over) this.#told.delete(subject);
    }
  }

  /** Every such service alerts when the pings stop, so they stop while anything is overdue. */
  async ping(signal: AbortSignal): Promise<void> {
    const { settings, environment, log } = this.#service;
    if (!settings.pingUrl || this.overdue.length > 0) return;
    const error = await ping(settings.pingUrl, environment, signal);
    if (error && error !== this.#pingError && !signal.aborted) log.warn(error);
    this.#pingError = error;
  }

  #owed(): Owed[] {
    try {
      return this.#listOwed();
    } catch (error) {
      const why = `It cannot be read: ${messageOf(error)}`;
      return [{ subject: "the store", patienceMs: this.#service.settings.stuckAfterMs, why }];
    }
  }

  async #send(alert: Alert, site: string | undefined): Promise<boolean> {
    const { settings, log } = this.#service;
    const result = settings.webhook ? await sendAlert(this.#service, settings.webhook, alert, site) : undefined;
    const failure = result && result.kind !== "sent" ? ` (not sent: ${result.error})` : "";
    log.warn({ alert }, alert.title + failure);
    return result?.kind !== "later";
  }
}
