import { readSync } from "node:fs";
import { Socket } from "node:net";
import { getHeapStatistics } from "node:v8";
import { mergeHits } from "../../core/model/coverage.ts";
import type { Json } from "../../core/model/json.ts";
import { pageText } from "../../core/text/page-text.ts";
import { readLines } from "../lines.ts";
import type {
  FromChild,
  NodePage,
  NodeSetup,
  Observations,
  Reply,
  Reset,
  ResponseMessage,
  Start,
  TaskResult,
  ToNode,
} from "../protocol.ts";
import { type Parse, setUpAdapter } from "./build.ts";
import { freezeClock, readStage, setClock, takeClockReads } from "./clock.ts";
import { Counters } from "./counters.ts";
import { Encoder } from "./encode.ts";
import { faultOf, withSyntaxErrorLine } from "./fault.ts";
import { guardGlobals, hasSetGlobals, restoreGlobals } from "./globals.ts";
import { Loader } from "./loader.ts";
import { closeNetwork, cutOffChildren } from "./network.ts";
import { takeObservations } from "./observations.ts";
import { forgetStreams, pinRandom, seedRandom } from "./random.ts";
import { conclusionOf } from "./records.ts";
import type { AskParent } from "./stand-in.ts";
import { watchTable } from "./tables.ts";
import { catchStrayErrors, runTask, stopIntervals } from "./task.ts";
import { forgetVariables, watchVariables } from "./variables.ts";

// The process in which a build runs. It talks to its parent on descriptors of their own, which no print can reach.

const parent = new Socket({ fd: 3 });
const bodiesDescriptor = 4;
const { stringify, parse: parseJson } = JSON;
const awaitedAnswers = new Map<number, (answer: ResponseMessage) => void>();
let requestCount = 0;
let setup: NodeSetup;
let loader: Loader;
let parse: Parse;
let counters: Counters | undefined;
let firstSetUp: string | undefined;
let takeBlocked = (): string[] => [];

parent.on("close", () => process.exit());
readLines(parent, Number.POSITIVE_INFINITY, (line) => {
  const message: ToNode = parseJson(line);
  if (message.type === "response") {
    awaitedAnswers.get(message.id)?.(message);
    awaitedAnswers.delete(message.id);
  } else if (message.type === "page") {
    void parsePage(message).then(send);
  } else {
    void (message.type === "start" ? start(message) : reset(message)).then(send);
  }
});

function send(message: FromChild): void {
  parent.write(`${stringify(message)}\n`);
}

function askParent(request: Parameters<AskParent>[0]): Promise<ResponseMessage> {
  return new Promise((resolve) => {
    awaitedAnswers.set(++requestCount, resolve);
    send({ type: "request", id: requestCount, ...request });
  });
}

async function start({ now, node, newTexts }: Start): Promise<Reply> {
  setup = node as NodeSetup;
  send({ type: "booted" });
  // The user's own line may lie beneath many frames of a library's.
  Error.stackTraceLimit = 50;
  // The decoder loads its tables at first use, which must not pass for the build's doing.
  pageText(Buffer.from("-"), {});
  catchStrayErrors();
  return setUp(now, async () => {
    const variables = process.env;
    // First, so that the loader, which watches for subprocesses, sees the build as their caller.
    cutOffChildren();
    loader = await Loader.install(setup);
    loader.takeNewTexts(newTexts);
    takeBlocked = closeNetwork(askParent);
    counters = setup.instrument ? new Counters(setup.files) : undefined;
    watchVariables();
    freezeClock((path) => loader.isOwn(path));
    pinRandom();
    guardGlobals(variables);
  });
}

/** Loads the build anew. Answers `unsupported` where only another process can start afresh. */
async function reset({ now, keepPackages, newTexts }: Reset): Promise<Reply> {
  // What forgotten modules still hold must not count against the next source's memory.
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  const keeps = keepPackages === true && !hasSetGlobals();
  if (used > limit / 2 || !(keeps || (!loader.hasNativeAddon && restoreGlobals()))) return { type: "unsupported" };
  if (!keeps) stopIntervals();
  loader.forget({ keepPackages: keeps });
  loader.takeNewTexts(newTexts);
  forgetVariables();
  forgetStreams();
  return setUp(now);
}

async function setUp(now: number, prepare?: () => Promise<void>): Promise<Reply> {
  setClock(now);
  seedRandom(0);
  const conclusion = await runTask(async () => {
    await prepare?.();
    parse = await setUpAdapter(setup, loader);
    return { type: "ready", pinned: ["clock", "zone", "randomness", "network"], resets: true, reportsReads: true };
  }, describeFault);
  const { hits = {}, observed, ...reply } = withFacts(conclusion);
  return { ...reply, observed: unlessKnown({ ...observed, atImport: mergeHits(observed?.atImport ?? {}, hits) }) };
}

/** The parent counts the first set-up for every source. Behind a registry each is the same, and thousands of entries long. */
function unlessKnown(observed: Observations): Observations | undefined {
  const text = stringify({ ...observed, points: Object.keys(observed.points ?? {}) });
  const isKnown = text === firstSetUp;
  firstSetUp ??= text;
  return isKnown ? undefined : observed;
}

function describeFault(error: unknown): TaskResult {
  return faultOf(error, (path) => loader.textOf(path));
}

async function parsePage(message: NodePage): Promise<Reply> {
  setClock(message.now);
  seedRandom(message.seed);
  const staged = readStage(message.timezone);
  let request: Json | undefined;
  const noteRequest = (value: unknown) => {
    request = new Encoder().encode(value);
  };
  const watched = ["now", "text", "bytes"];
  const taken = new Set<string | undefined>();
  const page = watchTable({ ...pageFor(message), noteRequest }, watched, (index) => taken.add(watched[index]));
  const conclusion = await runTask(async () => conclusionOf(await parse(page)), describeFault);
  return {
    ...withFacts(conclusion),
    staged,
    request,
    knowsTime: taken.has("now"),
    tookPage: taken.has("text") || taken.has("bytes"),
  };
}

/** The `page` of types/adapter.d.ts. */
function pageFor({ source, url, status, headers, params, now, encoding, size }: NodePage): object {
  const bytes = Buffer.allocUnsafeSlow(size);
  for (let filled = 0; filled < size; ) {
    const count = readSync(bodiesDescriptor, bytes, filled, size - filled, null);
    // The parent is gone.
    if (count === 0) process.exit();
    filled += count;
  }
  return { text: pageText(bytes, headers, encoding), bytes, url, status, headers, source, params, now: new Date(now) };
}

function withFacts(conclusion: TaskResult): Reply {
  const { hits, atImport } = counters?.take() ?? {};
  const observed = { ...takeObservations(), atImport };
  return {
    ...withSyntaxErrorLine(conclusion, observed),
    hits,
    observed,
    clockReads: { all: takeClockReads() },
    blocked: takeBlocked(),
  };
}
