import { isDeepStrictEqual } from "node:util";
import { recordsOf } from "../core/compare/compare.ts";
import { entryOf } from "../core/model/collections.ts";
import type { Environment } from "../core/model/environment.ts";
import { BuildError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import type { Failure, Outcome } from "../core/model/outcome.ts";
import type { Page, Stage } from "../core/model/page.ts";
import type { PageResult, ReadBlob } from "../core/model/run.ts";
import type { Instant } from "../core/model/time.ts";
import type { Trace } from "../core/model/trace.ts";
import type { Shield } from "../system/sandbox.ts";
import { Channel, type OnPrint } from "./channel.ts";
import { failureOf, lackOfPython, withoutBuildPaths } from "./faults.ts";
import { launch } from "./launch.ts";
import { type EncodedMessage, encodeMessage, startMessage, withInstant } from "./messages.ts";
import type { NewTexts, Reply } from "./protocol.ts";
import { type AnswerLive, Responder } from "./responses.ts";
import type { RunSetup } from "./setup.ts";
import { Tracer } from "./tracer.ts";

/** Another year, month, weekday, hour and minute. */
const anotherInstantMs = ((402 * 24 + 7) * 60 + 13) * 60_000;
const missingModuleHelp =
  "A build is a copy, with only the packages that its lockfile or `parser.install` brings. " +
  "A path alias must stand in its tsconfig.json or jsconfig.json.";

export interface ProcessOptions {
  environment: Environment;
  readBlob: ReadBlob;
  /** Without one, a parser runs in no namespace. */
  shield: Shield | undefined;
  /** Hears what parsers print. Otherwise that is dropped. */
  onPrint?: OnPrint;
}

/** A page that is ready to be sent. */
export interface Job {
  page: Page;
  message: EncodedMessage;
  /** Pages with one owner may share modules. It names their source, and what they are parsed for. */
  owner: string;
  /** The modules stay, whatever they have seen. */
  together: boolean;
  live: AnswerLive | undefined;
  newTexts: NewTexts | undefined;
  /** Pages of two such calls never share the build's own modules. */
  freshCall: number | undefined;
}

/** What the loaded modules have seen since the adapter was set up. */
interface Modules {
  /** Undefined until they get a page. */
  owner?: string;
  /** The instant that they have read from the clock, and may have kept. */
  instant?: Instant;
  /** The requests that they made as they loaded, and the page whose responses answered those. */
  loading: Responder;
  loadedFor: Page | undefined;
  /** An earlier page made a request, whose answer they may have kept. */
  hasAsked: boolean;
  last?: { job: Job; readBlob: ReadBlob; outcome: Outcome };
}

/** One process for one build, in one zone. It loads the build anew for each source. */
export class ParserProcess {
  readonly channel: Channel;
  /** Set when it may finish its page but must not get another. */
  retired = false;
  readonly #setup: RunSetup;
  readonly #readBlob: ReadBlob;
  readonly #stage: Stage;
  readonly #tracer: Tracer;
  /** For each source, whether its own code can be loaded anew on packages that stay. */
  readonly #keepsPackages = new Map<string, boolean>();
  #resets = false;
  #modules!: Modules;

  constructor(setup: RunSetup, { environment, readBlob, shield, onPrint }: ProcessOptions, stage: Stage) {
    this.#setup = setup;
    this.#readBlob = readBlob;
    this.#stage = stage;
    this.#tracer = new Tracer(setup, environment);
    this.channel = new Channel(launch(setup, stage.timezone, environment, shield), setup.parser, onPrint);
  }

  /** The two parts of the trace of the source at hand. */
  get traces(): { common: Trace; own: Trace } {
    return { common: this.#tracer.common, own: this.#tracer.trace };
  }

  get isOutdated(): boolean {
    return this.#tracer.isOutdated;
  }

  /** Without a job, it only shows that the build loads. */
  async load(job?: Job): Promise<void> {
    const start = encodeMessage({ ...startMessage(this.#setup, this.#stage), newTexts: job?.newTexts });
    const reply = await this.#setUp(start, this.#stage.now, job, this.#readBlob);
    if ("kind" in reply || reply.type !== "ready") throw this.#loadError(reply);
    this.#resets = reply.resets === true;
    this.#tracer.endSetUp(reply);
  }

  /** 0 if it cannot take the page, and higher the less it must load for it. A process never changes its zone. */
  fitFor(job: Job): number {
    if (job.page.timezone !== this.#stage.timezone || !this.channel.isOpen) return 0;
    const { owner } = this.#modules;
    if (this.#canGoOn(job)) return owner === job.owner ? 4 : 2;
    if (!this.#resets) return 0;
    return owner === job.owner ? 3 : 1;
  }

  /** Gives the page modules that have seen no other source, instant or answer. False when only a new process can. */
  async prepareFor(job: Job): Promise<boolean> {
    if (this.#canGoOn(job)) return true;
    if (!this.#resets) return false;
    const keepPackages = this.#modules.owner === job.owner && (await this.#mayKeepPackages());
    return (keepPackages && (await this.#reset(job, this.#readBlob, true))) || this.#reset(job, this.#readBlob, false);
  }

  async parse(job: Job, readBlob = this.#readBlob): Promise<PageResult> {
    const { page, message, live } = job;
    const modules = this.#modules;
    // A worker drops a batch's blobs with the batch, and the page may have to be parsed again later.
    const bodies = new Map<string, Promise<Uint8Array>>();
    const readOnce: ReadBlob = (hash) => entryOf(bodies, hash, () => readBlob(hash));
    const responder = new Responder(page, readOnce, live);
    modules.owner = job.owner;
    const reply = await this.#ask(message, this.#setup.parser.timeoutMs, responder);
    // For a command that cannot reset, a new process for each page is worth it only while answers are recorded.
    modules.hasAsked ||= (responder.asked && this.#resets) || (!!live && (responder.asked || modules.loading.asked));
    responder.include(modules.loading);
    if ("kind" in reply) {
      const failure = reply.cause === "timedOut" ? { ...reply, message: `${reply.message} (parser.timeout)` } : reply;
      return { outcome: withRequests(failure, responder), hits: null, staged: null };
    }
    const outcome = withRequests(outcomeOf(reply, this.#setup), responder);
    if (reply.request !== undefined) outcome.request = reply.request;
    if (hasReadClock(reply)) modules.instant = page.now;
    modules.last = { job, readBlob: readOnce, outcome };
    // A command that does not count its reads of the clock may well make some.
    const readsClock = !reply.clockReads || reply.knowsTime || modules.instant !== undefined;
    const staged = reply.staged ? { ...reply.staged, ...(readsClock && { readsClock }) } : null;
    if (staged && reply.tookPage === false && !responder.wasAnswered && recordsOf(outcome).length > 0)
      Object.assign(staged, { ignoredPage: true });
    return { outcome, hits: reply.hits ?? null, staged };
  }

  #canGoOn({ page, owner, together, freshCall }: Job): boolean {
    const modules = this.#modules;
    if (modules.last && modules.last.job.freshCall !== freshCall) return false;
    if (together && modules.owner === owner) return true;
    if ((modules.owner ?? owner) !== owner || (modules.instant ?? page.now) !== page.now || modules.hasAsked)
      return false;
    return !modules.loading.asked || responsesOf(page) === responsesOf(modules.loadedFor);
  }

  /**
   * Packages that stay loaded stay fast. But code may leave a reading in one, or register with it a second time. So this
   * is tried once for each source: after a parse at quite another instant, the last page must still give the same.
   */
  async #mayKeepPackages(): Promise<boolean> {
    const { last, hasAsked } = this.#modules;
    if (!last || last.job.live || this.#setup.parser.command) return false;
    const { job, readBlob, outcome } = last;
    const key = `${job.page.source} ${hasAsked}`;
    const parseAnew = async (job: Job, keepPackages: boolean) =>
      (await this.#reset(job, readBlob, keepPackages)) ? (await this.parse(job, readBlob)).outcome : undefined;
    if (!this.#keepsPackages.has(key)) {
      const now = job.page.now - anotherInstantMs;
      const earlier = { ...job, page: { ...job.page, now }, message: withInstant(job.message, now) };
      const again = (await parseAnew(earlier, false)) && (await parseAnew(job, true));
      this.#keepsPackages.set(key, isDeepStrictEqual(again, outcome));
    }
    return this.#keepsPackages.get(key) === true;
  }

  async #reset(job: Job, readBlob: ReadBlob, keepPackages: boolean): Promise<boolean> {
    const { now } = job.page;
    if (!keepPackages) this.#tracer.startAnew();
    const reset = encodeMessage({ type: "reset", now, keepPackages, newTexts: job.newTexts });
    const reply = await this.#setUp(reset, now, job, readBlob);
    return !("kind" in reply) && reply.type === "ready";
  }

  async #setUp(message: EncodedMessage, now: Instant, job: Job | undefined, readBlob: ReadBlob) {
    const loading = new Responder(job?.page, readBlob, job?.live);
    const reply = await this.#ask(message, Math.max(5000, 3 * this.#setup.parser.timeoutMs), loading);
    const instant = !("kind" in reply) && hasReadClock(reply) ? now : undefined;
    this.#modules = { owner: job?.owner, instant, loading, loadedFor: job?.page, hasAsked: false };
    return reply;
  }

  async #ask(message: EncodedMessage, limitMs: number, responder: Responder): Promise<Reply | Failure> {
    const reply = await this.channel.ask(message, limitMs, (request) => responder.answer(request));
    if ("kind" in reply) return reply;
    this.#tracer.note(reply.observed);
    for (const url of reply.blocked ?? []) responder.noteUnanswered({ method: "CONNECT", url });
    return reply;
  }

  #loadError(reply: Reply | Failure): Error {
    const lack = "kind" in reply ? lackOfPython(this.#setup, this.channel.prints) : undefined;
    if (lack) return lack;
    const heading = `${this.#setup.build.ref.spec} cannot be loaded`;
    if ("kind" in reply) {
      const prints = withoutBuildPaths(this.channel.prints, this.#setup).trim().split("\n").slice(-12).join("\n");
      const hint = reply.cause === "timedOut" ? " If it is only slow, raise parser.timeout." : "";
      const what = reply.cause === "invalid" ? reply.message : `it ${reply.message} before it was ready.${hint}`;
      return new BuildError(`${heading}: ${what}${prints && `\n${prints}`}`);
    }
    if (reply.type !== "error") return new BuildError(`${heading}: its first reply must be {"type":"ready"}.`);
    const { message, at } = failureOf(reply, this.#setup);
    const hint = /Cannot find (module|package) '[^./]/.test(message) ? `\n${missingModuleHelp}` : "";
    return new BuildError(`${heading}: ${message}${at ? `\n  at ${at}` : ""}${hint}`);
  }
}

function hasReadClock({ clockReads = {} }: Reply): boolean {
  return Object.values(clockReads).some((count) => count > 0);
}

function outcomeOf(reply: Reply, setup: RunSetup): Outcome {
  switch (reply.type) {
    case "records":
      return {
        kind: "records",
        records: reply.records,
        ...(reply.lone && { lone: true }),
        ...(reply.types && { types: reply.types }),
        ...(reply.unreadable && { unreadable: reply.unreadable }),
      };
    case "unsupported":
      return { kind: "unsupported" };
    case "error":
      return failureOf(reply, setup);
    default:
      return { kind: "failure", cause: "invalid", message: `The command answered a page with "${reply.type}".` };
  }
}

export function withRequests(outcome: Outcome, { unanswered, sent }: Responder): Outcome {
  return { ...outcome, ...(unanswered.length > 0 && { unanswered }), ...(sent.length > 0 && { sent }) };
}

function responsesOf(page: Page | undefined): string {
  return idOf(page?.declared, page?.recorded);
}
