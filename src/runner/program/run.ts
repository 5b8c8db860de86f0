import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { recordsOf } from "../../core/compare/compare.ts";
import type { Environment } from "../../core/model/environment.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Failure, Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { PageResult } from "../../core/model/run.ts";
import type { Program } from "../../core/model/source.ts";
import { emptyTrace, type Trace, wholeBuild } from "../../core/model/trace.ts";
import { isCounted, recordsOfRun } from "../../core/programs/outputs.ts";
import { packageFile } from "../../system/package.ts";
import { confined, listeningPorts, whyNoNamespaces } from "../../system/sandbox.ts";
import { stampIn } from "../build-stamps.ts";
import { Channel } from "../channel.ts";
import { withoutBuildPaths } from "../faults.ts";
import { type Launched, pythonFolder } from "../launch.ts";
import { encodeMessage, seedOf } from "../messages.ts";
import { type ProcessOptions, withRequests } from "../parser-process.ts";
import type { Ran, Reply, RunProgram } from "../protocol.ts";
import { type AnswerLive, Responder } from "../responses.ts";
import type { RunSetup } from "../setup.ts";

const supervisor = packageFile("dist/runner/child/supervisor.js");
/** The supervisor holds a program to its limit. This is for its own work. */
const supervisorMs = 120_000;

/** They say where the tools are, and nothing of the user. */
const toolVariables =
  /^(PATH|LD_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|(JAVA|GEM|COREPACK|VOLTA)_HOME|CHROME_(BIN|PATH)|(PYENV|RBENV)_(ROOT|VERSION)|(ASDF|MISE)_DATA_DIR|PLAYWRIGHT_BROWSERS_PATH|PUPPETEER_(CACHE_DIR|EXECUTABLE_PATH))$/;

interface ProgramOptions extends ProcessOptions {
  answer: AnswerLive | undefined;
  signal: AbortSignal;
}

/** Runs a program once: on its recording or, with `answer`, on the live sites. */
export async function runProgram(
  setup: RunSetup,
  page: Page,
  options: ProgramOptions,
): Promise<{ result: PageResult; trace: Trace }> {
  const first = await runOnce(setup, page, options);
  const { outcome } = first.result;
  if (!setup.instrument || outcome.kind !== "failure" || outcome.cause !== "threw" || page.madeUp) return first;
  // Only the plain build can say truly what is wrong and where. If it runs, our counters were in the way.
  const plain = await runOnce({ ...setup, instrument: false }, page, options);
  if (plain.result.outcome.kind === "failure") first.result.outcome = plain.result.outcome;
  else plain.trace.notMeasured = "the program does not run with counters in its code";
  return plain.result.outcome.kind === "failure" ? first : plain;
}

async function runOnce(setup: RunSetup, page: Page, options: ProgramOptions) {
  const { readBlob, answer, signal, onPrint } = options;
  const program = page.program as Program;
  signal.throwIfAborted();
  const launched = launchSupervisor(setup, options);
  const channel = new Channel(launched, { ...setup.parser, command: undefined }, onPrint);
  const abort = () => channel.abort(signal.reason);
  signal.addEventListener("abort", abort);
  try {
    const responder = new Responder(page, readBlob, answer);
    const message = encodeMessage(runMessage(setup, page, launched.scratch, options));
    const reply = await channel.ask(message, program.timeoutMs + supervisorMs, (request) => responder.answer(request));
    if (!("kind" in reply) && reply.type === "error") throw new UserError(reply.message);
    if ("kind" in reply || reply.type !== "ran")
      throw new Error(`Sweepgate's supervisor ${Object(reply).message}.\n${channel.prints}`);
    for (const url of reply.blocked ?? []) responder.noteUnanswered({ method: "CONNECT", url });
    const outcome = withRequests(outcomeOf(reply, responder, program, setup), responder);
    const ignoredPage = !responder.wasAnswered && recordsOf(outcome).length > 0;
    const readsClock = !reply.isHooked || (reply.clockReads?.all ?? 0) > 0;
    const staged = { now: page.now, timezone: page.timezone, readsClock, ...(ignoredPage && { ignoredPage }) };
    return { result: { outcome, hits: reply.hits ?? null, staged }, trace: traceOf(reply, outcome, setup) };
  } finally {
    signal.removeEventListener("abort", abort);
    channel.abort(new Error("The run is over."));
    await channel.exited();
  }
}

function launchSupervisor(
  { parser }: RunSetup,
  { shield, environment }: ProgramOptions,
): Launched & { scratch: string } {
  // Chromium makes a socket in there, whose path must be short.
  const scratch = realpathSync(mkdtempSync(join(tmpdir().length > 30 ? "/tmp" : tmpdir(), "sweepgate-")));
  const [node, ...words] = confined([process.execPath, "--disable-warning=ExperimentalWarning", supervisor], {
    hidden: shield?.hidden ?? [],
    readOnly: ["/", parser.repo, ...(shield?.readOnly ?? [])],
    writable: [scratch],
    hasOwnTmp: true,
    network: "answered",
  });
  const env = { PATH: environment.PATH };
  const child = spawn(node, words, { cwd: scratch, env, stdio: ["ignore", "pipe", "pipe", "pipe"], detached: true });
  const pipe = child.stdio[3] as Duplex;
  return { child, scratch, input: pipe, output: pipe, marker: "", maxResidentMb: Number.POSITIVE_INFINITY };
}

function runMessage({ build, instrument }: RunSetup, page: Page, scratch: string, options: ProgramOptions): RunProgram {
  const program = page.program as Program;
  const urls = [...program.hosts.map((host) => `http://${host}`), ...page.recorded.map(({ url }) => url)];
  const ports = [...new Set(urls.flatMap((url) => Number(URL.parse(url)?.port) || []))];
  return {
    type: "run",
    program,
    env: { ...toolsOf(options.environment), TZ: page.timezone, ...program.env },
    build: { root: build.root, top: build.top, files: Object.keys(build.files), code: build.code, instrument },
    scratch,
    python: pythonFolder,
    replay: options.answer ? undefined : { now: page.now, seed: seedOf(page) },
    foreignPorts: listeningPorts()?.concat(80, 443, ports),
    ownPorts: whyNoNamespaces() ? [] : [...new Set([80, 443, ...ports])],
  };
}

/** With a home of its own, a program would not find the browsers and packages that lie in the user's. */
function toolsOf(environment: Environment): Environment {
  const caches =
    process.platform === "darwin"
      ? join(homedir(), "Library/Caches")
      : (environment.XDG_CACHE_HOME ?? join(homedir(), ".cache"));
  return {
    PLAYWRIGHT_BROWSERS_PATH: join(caches, "ms-playwright"),
    PUPPETEER_CACHE_DIR: join(homedir(), ".cache/puppeteer"),
    COREPACK_HOME: join(caches, "node/corepack"),
    PYTHONUSERBASE: join(homedir(), ".local"),
    ...Object.fromEntries(Object.entries(environment).filter(([name]) => toolVariables.test(name))),
  };
}

function outcomeOf(ran: Ran, responder: Responder, { records: named }: Program, setup: RunSetup): Outcome {
  const prints = withoutBuildPaths(ran.prints, setup);
  const outputs = [...ran.outputs.filter((output) => isCounted(output, named)), ...responder.outputs];
  const fault = ran.fault ?? (outputs.length === 0 ? nothingPutOut(named) : undefined);
  if (fault) return { kind: "failure", ...fault, message: withoutBuildPaths(fault.message, setup), prints };
  const records = recordsOfRun(outputs, named);
  const isLacking = records.length === 0 || responder.unanswered.length > 0;
  const layouts = outputs.flatMap(({ name, records, layout = records.length > 0 ? "" : "empty" }) =>
    layout ? [[name, layout]] : [],
  );
  return {
    kind: "records",
    records,
    layouts: Object.fromEntries(layouts),
    ...(isLacking && { prints }),
  };
}

function nothingPutOut(named: string[]): Pick<Failure, "cause" | "message"> {
  const message =
    named.length > 0
      ? `the program did not put out ${named.join(" or ")}, which the source's \`records\` names`
      : "the program wrote no file, printed no JSON and sent nothing";
  return { cause: "invalid", message };
}

/** A program may read any file of its build, so its outcome holds for that build alone. */
function traceOf({ observed = {}, isHooked }: Reply & Ran, outcome: Outcome, { build }: RunSetup): Trace {
  const loaded = observed.points ?? {};
  const files = Object.keys(loaded);
  return {
    ...emptyTrace(),
    loaded,
    atImport: observed.atImport ?? {},
    used: { [wholeBuild]: stampIn(build, wholeBuild) },
    // A missing browser, say, is no fault of the build's.
    incomplete: outcome.kind === "failure" ? "a program that failed" : null,
    ranBuild: true,
    measures: files.some((file) => file.endsWith(".py")) ? [".py"] : undefined,
    notPinned: isHooked ? [] : ["clock", "randomness"],
    hooksOnly: whyNoNamespaces() ? true : undefined,
  };
}
