import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { formatDuration } from "../../core/model/time.ts";
import { losslessText } from "../../core/text/lossless.ts";
import { clip } from "../../core/text/words.ts";
import type { AskParent } from "../child/stand-in.ts";
import { readLines } from "../lines.ts";
import { endingOf } from "../process-group.ts";
import { type FromChild, limits, type Ran, type Reply, type ResponseMessage, type RunProgram } from "../protocol.ts";
import { Authority } from "./authority.ts";
import { Gateway } from "./gateway.ts";
import { environmentOf, writeSettings } from "./hook-settings.ts";
import { Marks } from "./marks.ts";
import { readOutputs } from "./read-outputs.ts";
import { Scratch } from "./scratch.ts";
import { Turns } from "./turns.ts";

// The process that runs a program once, inside its namespace. It stands in for the network, and has its parent answer.

const keptPrints = 2000;
const lastOutputMs = 1000;

const parent = new Socket({ fd: 3 });
const awaitedAnswers = new Map<number, (answer: ResponseMessage) => void>();
let requestCount = 0;

const send = (message: FromChild) => parent.write(`${JSON.stringify(message)}\n`);
const askParent: AskParent = (request) =>
  new Promise((resolve) => {
    awaitedAnswers.set(++requestCount, resolve);
    send({ type: "request", id: requestCount, ...request });
  });

parent.on("close", () => process.exit());
readLines(parent, Number.POSITIVE_INFINITY, (line) => {
  const message = JSON.parse(line);
  if (message.type === "run") return void supervise(message).then(send, faultOf);
  awaitedAnswers.get(message.id)?.(message);
  awaitedAnswers.delete(message.id);
});
send({ type: "booted" });

function faultOf(error: unknown): void {
  if (error instanceof UserError) send({ type: "error", message: error.message });
  else throw error;
}

async function supervise(run: RunProgram): Promise<Reply> {
  const scratch = new Scratch(run);
  const marks = new Marks(run.build, scratch);
  const authority = new Authority(scratch.at("authority"));
  const turns = new Turns(run);
  const ask: AskParent = (request) => {
    scratch.noteFirstRequest();
    return askParent(request);
  };
  const gateway = await Gateway.open(run, { askParent: ask, authority, turns, marks });
  const settings = writeSettings(run, scratch, gateway.ports, marks.chainHelpers);
  scratch.noteFiles();

  const startedAt = Date.now();
  const env = environmentOf(run, scratch, { settings, proxyPort: gateway.ports.program, trusted: authority.file });
  const child = spawn(run.program.run, {
    shell: true,
    cwd: scratch.root,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const printed = gatherPrints(child);
  turns.watch(child.pid ?? 0);
  let fault = await endOf(child, run, turns);
  await Promise.race([printed.ended, sleep(lastOutputMs)]);

  const prints = scratch
    .withoutPaths(stripVTControlCharacters(printed.all))
    .trim()
    .slice(-keptPrints)
    .replace(/\r/g, "\n");
  if (fault?.cause === "threw") fault.message += lastErrorIn(prints);
  const found = { stdout: losslessText(Buffer.concat(printed.stdout)), startedAt };
  const outputs = await (fault ? Promise.resolve([]) : readOutputs(run, scratch, found)).catch((error) => {
    fault = { cause: "invalid", message: messageOf(error) };
    return [];
  });
  return { type: "ran", fault, outputs, prints, blocked: gateway.blocked, ...marks.take() };
}

/** Waits for the program's end, or brings it about. */
async function endOf(child: ChildProcess, { program }: RunProgram, turns: Turns): Promise<Ran["fault"]> {
  const exited = once(child, "exit");
  const ending = await Promise.race([exited, turns.idle.then(() => "idle"), sleep(program.timeoutMs, "late")]);
  if (Array.isArray(ending))
    return ending[0] === 0 ? undefined : { cause: "threw", message: `the program ${endingOf(ending[0], ending[1])}` };
  // As Ctrl-C would, which lets it write out what it holds.
  process.kill(-(child.pid as number), "SIGINT");
  await Promise.race([exited, sleep(2 * lastOutputMs)]);
  if (ending === "idle") return undefined;
  return { cause: "timedOut", message: `the program did not end within ${formatDuration(program.timeoutMs)}` };
}

function gatherPrints({ stdout, stderr }: ChildProcess) {
  const streams = [stdout, stderr].flatMap((stream) => stream ?? []);
  const ended = Promise.all(streams.map((stream) => once(stream, "close")));
  const printed = { stdout: [] as Buffer[], all: "", ended };
  let size = 0;
  for (const stream of streams) {
    const decoder = new StringDecoder();
    stream.on("data", (bytes: Buffer) => {
      if (stream === stdout && size <= limits.megabytes * 2 ** 20) {
        printed.stdout.push(bytes);
        size += bytes.length;
      }
      const text = decoder.write(bytes);
      printed.all = (printed.all + text).slice(-4 * keptPrints);
      process.stderr.write(text);
    });
  }
  return printed;
}

function lastErrorIn(prints: string): string {
  const lines = prints.split("\n").filter((line) => line.trim() !== "");
  const line =
    lines.findLast((one) => /^\S.*(Error|Exception)\b|^\w*(Error|Exception)\b/.test(one)) ??
    // Not a stack frame, or the brace that ends a printed object.
    lines.findLast((one) => /^[\p{L}\d[]/u.test(one));
  return line ? `: ${clip(line.trim(), 300)}` : "";
}
