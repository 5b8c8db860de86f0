import type { Socket } from "node:net";
import type { ParserSettings } from "../core/model/build.ts";
import type { Failure } from "../core/model/outcome.ts";
import { formatDuration } from "../core/model/time.ts";
import { largestOutputBytes, tooLargeForHeap } from "../system/heap.ts";
import { readCommandMessage } from "./command-message.ts";
import type { Launched } from "./launch.ts";
import { readLines } from "./lines.ts";
import { type EncodedMessage, encodeMessage } from "./messages.ts";
import { endingOf, killGroup, residentMb, tieToThisProcess } from "./process-group.ts";
import { type FromChild, limits, type Reply, type RequestMessage, type ResponseMessage } from "./protocol.ts";

const tickMs = 100;
const longestBootMs = 120_000;
const keptPrintsLength = 4000;
/** A character takes up to three bytes. */
const longestLineBytes = 3 * limits.megabytes * 1024 * 1024;

export type OnPrint = (text: string) => void;
type OnRequest = (request: RequestMessage) => Promise<ResponseMessage>;

interface Waiter {
  resolve: (reply: Reply | Failure) => void;
  reject: (error: unknown) => void;
  onRequest: OnRequest;
}

/** The line to one running process: asks it one thing at a time, and holds it to its limits of time and memory. */
export class Channel {
  /** The end of what it wrote to stderr. */
  prints = "";
  readonly closed: Promise<void>;
  #launched: Launched;
  #parser: ParserSettings;
  #onPrint: OnPrint | undefined;
  #booted: boolean;
  #waiter: Waiter | undefined;
  #end: Failure | undefined;
  #requestsOpen = 0;

  constructor(launched: Launched, parser: ParserSettings, onPrint?: OnPrint) {
    this.#onPrint = onPrint;
    this.#launched = launched;
    this.#parser = parser;
    this.#booted = parser.command !== undefined;
    const { child, output } = launched;
    this.closed = new Promise((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
    child.on("error", (error) => this.abort(error));
    // Something that it started may hold its pipes open, so `close` may never come.
    child.once("exit", () => setTimeout(() => this.#died(), 500).unref()).once("close", () => this.#died());
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.prints = (this.prints + text).slice(-keptPrintsLength);
      onPrint?.(text);
    });
    if (child.stdout !== output) child.stdout?.setEncoding("utf8").on("data", (text: string) => onPrint?.(text));
    readLines(output, Math.min(longestLineBytes, largestOutputBytes), (line, whole) => this.#read(line, whole));
    // A broken pipe is reported as the exit that caused it. Only a pending question keeps our own process alive.
    for (const stream of child.stdio) (stream as Socket | null)?.on("error", () => {}).unref();
    child.unref();
    tieToThisProcess(child, launched.scratch);
  }

  get isOpen(): boolean {
    return this.#end === undefined;
  }

  /** A failure means that the process is gone. Time spent on its requests is not counted. */
  async ask({ line, body }: EncodedMessage, limitMs: number, onRequest: OnRequest): Promise<Reply | Failure> {
    if (this.#end) return this.#end;
    // Time is counted in ticks, so that a stall of our own, or a laptop's sleep, is not held against the parser.
    let spentMs = 0;
    let bootingMs = 0;
    const timer = setInterval(() => {
      if (!this.#booted) bootingMs += tickMs;
      else if (this.#requestsOpen === 0) spentMs += tickMs;
      if (bootingMs > longestBootMs) this.abort(new Error("The parser's process did not start."));
      if (spentMs > limitMs) this.#stop("timedOut", `took longer than ${formatDuration(limitMs)}`);
      else if (residentMb(this.#launched.child.pid ?? 0) > this.#launched.maxResidentMb) this.#stopForMemory();
    }, tickMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiter = { resolve, reject, onRequest };
        this.#launched.input.write(line);
        if (body) this.#launched.bodies?.write(body);
      });
    } finally {
      clearInterval(timer);
      this.#waiter = undefined;
    }
  }

  /** Ends the process. A pending question is rejected with `reason`, and so gives no outcome. */
  abort(reason: unknown): void {
    this.#waiter?.reject(reason);
    this.#stop("crashed", "was stopped");
  }

  /** Like `closed`, and keeps our own process alive until then. */
  exited(): Promise<void> {
    this.#launched.child.ref();
    return this.closed;
  }

  #read(line: string, whole: boolean): void {
    const { marker } = this.#launched;
    const start = line.indexOf(marker);
    if (start !== 0) this.#onPrint?.(start === -1 ? `${line}\n` : line.slice(0, start));
    if (start === -1 || this.#end) return;
    if (!whole) {
      // That is this machine's limit, and so no outcome of the build.
      if (largestOutputBytes < limits.megabytes * 1024 * 1024)
        this.abort(tooLargeForHeap("One page's output", largestOutputBytes));
      this.#stop("invalid", `The output is larger than the limit of ${limits.megabytes} MB.`);
      return;
    }
    try {
      const text = line.slice(start + marker.length);
      const message: FromChild = this.#parser.command ? readCommandMessage(text) : JSON.parse(text);
      if (message.type === "booted") this.#booted = true;
      else if (message.type === "request") void this.#answer(message);
      else this.#waiter?.resolve(message);
    } catch (error) {
      this.#stop("invalid", (error as Error).message);
    }
  }

  async #answer(request: RequestMessage): Promise<void> {
    this.#requestsOpen++;
    try {
      const answer = (await this.#waiter?.onRequest(request)) ?? { error: "the page is finished" };
      this.#launched.input.write(encodeMessage({ type: "response", id: request.id, ...answer }).line);
    } catch (error) {
      this.abort(error);
    } finally {
      this.#requestsOpen--;
    }
  }

  #died(): void {
    const { exitCode, signalCode } = this.#launched.child;
    if (!this.#booted) this.abort(new Error(`The parser's process could not start.\n${this.prints}`));
    else if (/heap out of memory|Allocation failed/.test(this.prints)) this.#stopForMemory();
    else this.#stop("crashed", endingOf(exitCode, signalCode));
  }

  #stopForMemory(): void {
    this.#stop("crashed", `used more than ${this.#parser.memoryMb} MB of memory (parser.memory)`);
  }

  #stop(cause: Failure["cause"], message: string): void {
    this.#end ??= { kind: "failure", cause, message };
    killGroup(this.#launched.child);
    this.#waiter?.resolve(this.#end);
  }
}
