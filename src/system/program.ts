import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants, tmpdir } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";

export const limitMinutes = 30;
/** A helper that the command left running would hold the pipes open for ever. */
const lastOutputMs = 2000;

/**
 * Put before a shell line, this ends the line's process group when our end of descriptor 3 closes, as it does even if
 * we are killed. The outer subshell hides the guard from a `wait` in the line.
 */
export const guard = "( (read line <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&-; ";

export interface ProgramResult {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order they came. */
  output: string;
}

export interface ProgramOptions {
  /** For its stdin, which is otherwise closed. */
  input?: string;
  /** Ends it, in place of the usual time limit. */
  signal?: AbortSignal;
  /** About how much is kept of the start of each stream, and of the end of `output`. */
  keptCharacters?: number;
}

/** Runs a shell line, or a program with its words. Nothing that a shell line starts outlives it, or us. */
export async function run(
  command: string | string[],
  cwd: string,
  env: Environment,
  { input, signal: ending, keptCharacters = 1_000_000 }: ProgramOptions = {},
): Promise<ProgramResult> {
  const child = start(command, cwd, env, input === undefined ? "ignore" : "pipe");
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(input);
  const printed = gatherOutput(child, keptCharacters);
  const stop = () => {
    child.kill("SIGKILL");
    child.stdio[3]?.destroy();
  };
  const timer = ending ? undefined : setTimeout(stop, limitMinutes * 60_000).unref();
  ending?.addEventListener("abort", stop);
  // Ctrl-C does not reach another process group. A signal that nobody listens for ends us, and must go on doing so.
  const interruptions = ["SIGINT", "SIGTERM"].filter((name) => process.listenerCount(name) > 0);
  for (const name of interruptions) process.once(name, stop);
  try {
    const [code, signal] = await once(child, "exit");
    await Promise.race([printed.ended, sleep(lastOutputMs, undefined, { ref: false })]);
    return { code, signal, ...printed.text };
  } catch (error) {
    throw new UserError(`Cannot run ${[command].flat()[0]} (${(error as Error).message}). Install it and rerun.`);
  } finally {
    clearTimeout(timer);
    ending?.removeEventListener("abort", stop);
    for (const name of interruptions) process.off(name, stop);
    for (const pipe of child.stdio) pipe?.destroy();
  }
}

/** The signal that ended a program, if one did. A shell reports it as 128 plus its number. */
export function signalOf(code: number | null, signal: string | null): string | undefined {
  return signal ?? Object.entries(constants.signals).find(([, number]) => number + 128 === code)?.[0];
}

/** What a shell line prints, or undefined if it fails. For asking whether a tool is installed. */
export async function printedBy(line: string): Promise<string | undefined> {
  const { code, stdout } = await run(line, tmpdir(), process.env);
  return code === 0 ? stdout.trim() : undefined;
}

function start(command: string | string[], cwd: string, env: Environment, stdin: "ignore" | "pipe"): ChildProcess {
  const shell = typeof command === "string";
  if (shell) {
    return spawn(guard + command, { cwd, env, shell, detached: true, stdio: [stdin, "pipe", "pipe", "pipe"] });
  }
  const [program = "", ...words] = [command].flat();
  return spawn(program, words, { cwd, env, shell, stdio: [stdin, "pipe", "pipe"] });
}

function gatherOutput(child: ChildProcess, keptCharacters: number) {
  const text = { stdout: "", stderr: "", output: "" };
  const gather = (stream: Readable, name: "stdout" | "stderr") =>
    new Promise((resolve) => {
      stream.setEncoding("utf8").once("close", resolve);
      stream.on("data", (chunk) => {
        text.output += chunk;
        if (text[name].length < keptCharacters) text[name] += chunk;
        if (text.output.length > 2 * keptCharacters) text.output = text.output.slice(-keptCharacters);
      });
    });
  const ends = (["stdout", "stderr"] as const).map((name) => child[name] && gather(child[name], name));
  return { text, ended: Promise.all(ends) };
}
