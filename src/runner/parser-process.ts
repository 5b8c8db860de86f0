import { entryOf } from "../core/model/collections.ts";
import type { Environment } from "../core/model/environment.ts";
import { BuildError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import type { Failure, Outcome, ParserRequest } from "../core/model/outcome.ts";
import type { Page, Stage } from "../core/model/page.ts";
import type { PageResult, ReadBlob } from "../core/model/run.ts";
import { filesBehind, type Trace } from "../core/model/trace.ts";
import { Channel, type OnPrint } from "./channel.ts";
import { ClockReadTracker } from "./clock-reads.ts";
import { failureOf, lackOfPython, withoutBuildPaths } from "./faults.ts";
import { launch } from "./launch.ts";
import { type EncodedMessage, encodeMessage, startMessage } from "./messages.ts";
import { type ClockReads, type KeptReading, libraryLoading, type Reply } from "./protocol.ts";
import { type AnswerLive, Responder } from "./responses.ts";
import type { RunSetup } from "./setup.ts";
import { Tracer } from "./tracer.ts";

const pins = ["clock", "network", "randomness", "zone"];
const missingModuleHelp =
  "A build is a copy, with only the packages that its lockfile or `parser.install` brings. " +
  "A path alias must stand in its tsconfig.json or jsconfig.json.";
/** About what it costs to start a process. */
const mostAddedWaitMs = 400;

export interface ProcessOptions {
  environment: Environment;
  readBlob: ReadBlob;
  /** Hears what parsers print. Otherwise that is dropped. */
  onPrint?: OnPrint;
}

/** One process with one build loaded, in one zone. Without a page, it only shows that the build loads. */
export class ParserProcess {
  readonly channel: Channel;
  /** Set when it may finish its page but must not get another. */
  retired = false;
  #setup: RunSetup;
  #readBlob: ReadBlob;
  #firstPage: Page | undefined;
  #stage: Stage;
  #tracer: Tracer;
  #clock: ClockReadTracker;
  /** The parser's own code uses a reading from its import, and may do so on any page. */
  #hasKeptReading = false;
  #leastIdleMs = Number.POSITIVE_INFINITY;
  /** The files that the last page ran, or that the adapter opened for it. */
  #lastUsed: string[] = [];
  /** What it was told while it loaded may shape every outcome. */
  #loadRequests: Responder | undefined;

  constructor(setup: RunSetup, { environment, readBlob, onPrint }: ProcessOptions, page?: Page, stage?: Stage) {
    this.#setup = setup;
    this.#readBlob = readBlob;
    this.#firstPage = page;
    this.#stage = page ?? stage ?? { now: Date.now(), timezone: "UTC" };
    this.#tracer = new Tracer(setup, environment);
    this.#clock = new ClockReadTracker(this.#stage.now);
    this.channel = new Channel(launch(setup, this.#stage.timezone, environment), setup.parser, onPrint);
  }

  get trace(): Trace {
    return this.#tracer.trace;
  }

  async load(live?: AnswerLive): Promise<void> {
    const responder = new Responder(this.#firstPage, this.#readBlob, live);
    const limitMs = Math.max(5000, 3 * this.#setup.parser.timeoutMs);
    const reply = await this.#ask(encodeMessage(startMessage(this.#setup, this.#stage)), limitMs, responder);
    if ("kind" in reply || reply.type !== "ready") throw this.#loadError(reply);
    this.#loadRequests = responder;
    this.#tracer.endSetUp(reply.measures);
    if (reply.stateless) this.trace.hasStatelessAdapter = true;
    this.trace.notPinned = pins.filter((pin) => !reply.pinned?.includes(pin));
    const { now } = this.#stage;
    if (Object.keys(this.#bindingReads(reply)).length > 0) this.#keep({ from: now, until: now + 1, byLibrary: true });
  }

  #keep(reading: KeptReading): void {
    this.#clock.limitTo(reading);
    this.trace.readsClockAtImport ||= reading.until - reading.from === 1;
    this.#hasKeptReading ||= !reading.byLibrary;
  }

  /** A zone can be read in too many ways to watch, so a process never changes its zone. */
  mightServe(page: Page): boolean {
    if (page.timezone !== this.#stage.timezone || !this.#clock.mightServe(page)) return false;
    return !this.#loadRequests?.asked || responsesOf(page) === responsesOf(this.#firstPage);
  }

  isAt(page: Page): boolean {
    return this.#clock.isAt(page.now);
  }

  /** False when only a new process can give this page its own clock. */
  async moveTo(page: Page): Promise<boolean> {
    return this.#noteRefusal(page, await this.#clock.moveTo(page));
  }

  /** False when the page that it just parsed used a file that has kept the time of another. */
  async hasServed(page: Page): Promise<boolean> {
    if (!this.channel.isOpen) return true;
    return this.#noteRefusal(page, await this.#clock.hasServed(page, () => filesBehind(this.trace, this.#lastUsed)));
  }

  #noteRefusal({ madeUp }: Page, canServe: boolean): boolean {
    if (!canServe && madeUp) this.trace.readsClockAtImport = true;
    return canServe;
  }

  async parse(page: Page, message: EncodedMessage, live?: AnswerLive): Promise<PageResult> {
    // A worker drops a batch's blobs with the batch, and the page may have to be parsed again later.
    const bodies = new Map<string, Promise<Uint8Array>>();
    const readOnce: ReadBlob = (hash) => entryOf(bodies, hash, () => this.#readBlob(hash));
    const responder = new Responder(page, readOnce, live);
    const reply = await this.#ask(message, this.#setup.parser.timeoutMs, responder);
    if (!("kind" in reply) && this.#waitsLonger(reply)) this.retired = true;
    // A parser that remembers an answer would not ask again, and the next page would be stored without it.
    if (live && (responder.asked || this.#loadRequests?.asked)) this.retired = true;
    for (const request of this.#loadRequests?.unanswered ?? []) responder.noteUnanswered(request);
    if ("kind" in reply) {
      const failure = reply.cause === "timedOut" ? { ...reply, message: `${reply.message} (parser.timeout)` } : reply;
      return { outcome: withRequests(failure, responder.unanswered), hits: null, staged: null };
    }
    const parseAgain = () => this.#clockReadsOn(message, new Responder(page, readOnce));
    this.#clock.note(page, this.#bindingReads(reply), reply.clockFiles ?? {}, parseAgain);
    const outcome = withRequests(outcomeOf(reply, this.#setup), responder.unanswered);
    if (reply.request !== undefined) outcome.request = reply.request;
    const opened = Object.fromEntries(this.#tracer.takeOpened().map((file) => [file, []]));
    this.#lastUsed = Object.keys({ ...opened, ...reply.hits });
    // A command that does not count its reads of the clock may well make some.
    const hasRead = !reply.clockReads || Object.keys(ownReads(reply.clockReads)).length > 0;
    const readsClock = hasRead || reply.knowsTime || this.#hasKeptReading;
    const staged = reply.staged ? { ...reply.staged, ...(readsClock && { readsClock }) } : null;
    return { outcome, hits: reply.hits ? { ...opened, ...reply.hits } : null, staged };
  }

  /** A new process for each made-up moment would cost far more than a library's own reading can show. */
  #bindingReads({ clockReads = {} }: Reply): ClockReads {
    return this.#firstPage?.madeUp ? ownReads(clockReads) : clockReads;
  }

  /** A rate limiter of the parser's own sees no time pass, and makes each page wait longer. A new process starts it anew. */
  #waitsLonger({ idleMs = 0, clockReads = {} }: Reply): boolean {
    this.#leastIdleMs = Math.min(this.#leastIdleMs, idleMs);
    return Object.keys(clockReads).length > 0 && idleMs > this.#leastIdleMs + mostAddedWaitMs;
  }

  async #clockReadsOn(message: EncodedMessage, responder: Responder): Promise<ClockReads | undefined> {
    const reply = await this.#ask(message, this.#setup.parser.timeoutMs, responder);
    this.#tracer.takeOpened();
    return "kind" in reply ? undefined : reply.clockReads;
  }

  async #ask(message: EncodedMessage, limitMs: number, responder: Responder): Promise<Reply | Failure> {
    const reply = await this.channel.ask(message, limitMs, (request) => responder.answer(request));
    if ("kind" in reply) return reply;
    this.#tracer.note(reply.observed);
    for (const reading of reply.keptReadings ?? [])
      if (!reading.byLibrary || !this.#firstPage?.madeUp) this.#keep(reading);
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

function ownReads(reads: ClockReads): ClockReads {
  return Object.fromEntries(Object.entries(reads).filter(([stack]) => !stack.startsWith(libraryLoading)));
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

function withRequests(outcome: Outcome, unanswered: ParserRequest[]): Outcome {
  return unanswered.length > 0 ? { ...outcome, unanswered } : outcome;
}

function responsesOf(page: Page | undefined): string {
  return idOf(page?.declared, page?.recorded);
}
