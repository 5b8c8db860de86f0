import type { Stage } from "../core/model/page.ts";
import { type Job, ParserProcess, type ProcessOptions } from "./parser-process.ts";
import type { RunSetup } from "./setup.ts";

/** Once no process has had a page for this long, the idle ones end. */
const quietMs = 60_000;

/** Keeps processes between pages. Those with one key are interchangeable. */
export class ProcessPool {
  #processOptions: ProcessOptions;
  #maxIdle: number;
  #staysWarm: boolean;
  #keys = new Map<ParserProcess, string>();
  /** The longest idle first. */
  #idle = new Set<ParserProcess>();
  #quiet: NodeJS.Timeout | undefined;

  constructor(processOptions: ProcessOptions, maxIdle: number, staysWarm = false) {
    this.#processOptions = processOptions;
    this.#maxIdle = maxIdle;
    this.#staysWarm = staysWarm;
  }

  start(key: string, setup: RunSetup, stage: Stage): ParserProcess {
    const started = new ParserProcess(setup, this.#processOptions, stage);
    this.#keys.set(started, key);
    void started.channel.closed.then(() => {
      this.#keys.delete(started);
      this.#idle.delete(started);
    });
    return started;
  }

  /** Prefers the process that has least to load for the page, then the one used last. */
  take(key: string, job: Job | undefined): ParserProcess | undefined {
    const fitOf = (idle: ParserProcess) => (job ? idle.fitFor(job) : 1);
    const fitting = [...this.#idle].filter((idle) => this.#keys.get(idle) === key && fitOf(idle) > 0);
    const taken = fitting.sort((a, b) => fitOf(a) - fitOf(b)).at(-1);
    if (taken) this.#idle.delete(taken);
    return taken;
  }

  giveBack(used: ParserProcess): void {
    if (used.retired || !used.channel.isOpen) {
      this.#end(used);
      return;
    }
    this.#idle.add(used);
    clearTimeout(this.#quiet);
    if (!this.#staysWarm) this.#quiet = setTimeout(() => this.#endIdle(), quietMs).unref();
    const [longestIdle] = this.#idle;
    if (longestIdle && this.#idle.size > this.#maxIdle) this.#end(longestIdle);
  }

  /** Idle processes end now, and busy ones after their pages. */
  retireOutdated(key: string): void {
    for (const [member, itsKey] of this.#keys) {
      if (itsKey !== key || !member.isOutdated) continue;
      member.retired = true;
      if (this.#idle.has(member)) this.#end(member);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#quiet);
    const members = [...this.#keys.keys()];
    for (const member of members) this.#end(member);
    await Promise.all(members.map(({ channel }) => channel.exited()));
  }

  #endIdle(): void {
    for (const member of this.#idle) this.#end(member);
  }

  #end(member: ParserProcess): void {
    this.#idle.delete(member);
    member.channel.abort(new Error("The parser's process was closed."));
  }
}
