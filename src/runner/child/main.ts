import { readSync } from "node:fs";
import { Socket } from "node:net";
import { performance } from "node:perf_hooks";
import { mergeHits } from "../../core/model/coverage.ts";
import type { Json } from "../../core/model/json.ts";
import { pageText } from "../../core/text/page-text.ts";
import { readLines } from "../lines.ts";
import type { FromChild, NodePage, NodeSetup, Reply, ResponseMessage, Start, TaskResult, ToNode } from "../protocol.ts";
import { type Parse, setUpAdapter } from "./build.ts";
import { endSetUp, freezeClock, readStage, setClock, takeClockReads } from "./clock.ts";
import { Counters } from "./counters.ts";
import { Encoder } from "./encode.ts";
import { withSyntaxErrorLine } from "./fault.ts";
import { takeKeptReadings } from "./kept-readings.ts";
import { hearHooks, installLoader } from "./loader.ts";
import { closeNetwork } from "./network.ts";
import { takeObservations } from "./observations.ts";
import { pinRandom, seedRandom } from "./random.ts";
import { conclusionOf } from "./records.ts";
import { watchTable } from "./tables.ts";
import { catchStrayErrors, runTask } from "./task.ts";
import { watchVariables } from "./variables.ts";

// The process in which a build runs. It talks to its parent on descriptors of their own, which no print can reach.

const parent = new Socket({ fd: 3 });
const bodiesDescriptor = 4;
const { stringify, parse: parseJson } = JSON;
const awaitedAnswers = new Map<number, (answer: ResponseMessage) => void>();
let requestCount = 0;
let parse: Parse;
let counters: Counters | undefined;

const takeBlocked = closeNetwork(
  (request) =>
    new Promise((resolve) => {
      awaitedAnswers.set(++requestCount, resolve);
      send({ type: "request", id: requestCount, ...request });
    }),
);

parent.on("close", () => process.exit());
readLines(parent, Number.POSITIVE_INFINITY, (line) => {
  const message: ToNode = parseJson(line);
  if (message.type === "response") {
    awaitedAnswers.get(message.id)?.(message);
    awaitedAnswers.delete(message.id);
  } else {
    void (message.type === "start" ? start(message) : parsePage(message)).then(send);
  }
});

function send(message: FromChild): void {
  parent.write(`${stringify(message)}\n`);
}

async function start({ now, node }: Start): Promise<Reply> {
  const setup = node as NodeSetup;
  send({ type: "booted" });
  // The user's own line may lie beneath many frames of a library's.
  Error.stackTraceLimit = 50;
  // The decoder loads its tables at first use, which must not pass for the build's doing.
  pageText(Buffer.from("-"), {});
  catchStrayErrors();
  const conclusion = await runTask(async () => {
    // This reads the build's tsconfig.json, and so may fail through the build's own fault.
    installLoader(setup);
    counters = setup.instrument ? new Counters(setup.files) : undefined;
    watchVariables();
    setClock(now);
    freezeClock();
    pinRandom();
    parse = await setUpAdapter(setup);
    return { type: "ready", pinned: ["clock", "zone", "randomness", "network"] };
  });
  endSetUp();
  const { hits = {}, observed, ...reply } = withFacts(conclusion);
  return { ...reply, observed: { ...observed, atImport: mergeHits(observed?.atImport ?? {}, hits) } };
}

async function parsePage(message: NodePage): Promise<Reply> {
  setClock(message.now);
  seedRandom(message.seed);
  const staged = readStage(message.timezone);
  let request: Json | undefined;
  const noteRequest = (value: unknown) => {
    request = new Encoder().encode(value);
  };
  let tookNow = false;
  const page = watchTable({ ...pageFor(message), noteRequest }, ["now"], () => {
    tookNow = true;
  });
  const { idle } = performance.eventLoopUtilization();
  const conclusion = await runTask(async () => conclusionOf(await parse(page)));
  const idleMs = performance.eventLoopUtilization().idle - idle;
  return { ...withFacts(conclusion), staged, idleMs, request, knowsTime: tookNow };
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
  hearHooks();
  const { hits, atImport, evaluated } = counters?.take() ?? {};
  const observed = { ...takeObservations(), atImport, evaluated };
  return {
    ...withSyntaxErrorLine(conclusion, observed),
    hits,
    observed,
    clockReads: takeClockReads(),
    keptReadings: takeKeptReadings(),
    blocked: takeBlocked(),
  };
}
