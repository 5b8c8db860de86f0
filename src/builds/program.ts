import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";

export const limitMinutes = 30;
const keptCharacters = 1_000_000;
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
  /** Both streams, in the order they came. */
  output: string;
}

export interface ProgramOptions {
  /** For its stdin, which is otherwise closed. */
  input?: string;
  /** Ends it, in place of the usual time limit. */
  signal?: AbortSignal;
}

/** Runs a shell line, or a program with its words. Nothing that a shell line starts outlives it, or us. */
export async function run(
  command: string | string[],
  cwd: string,
  env: Environment,
  { input, signal: ending }: ProgramOptions = {},
): Promise<ProgramResult> {
  const child = start(command, cwd, env, input === undefined ? "ignore" : "pipe");
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(input);
  const printed = gatherOutput(child);
  const stop = () => child.kill("SIGKILL");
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

function start(command: string | string[], cwd: string, env: Environment, stdin: "ignore" | "pipe"): ChildProcess {
  const shell = typeof command === "string";
  if (shell) {
    return spawn(guard + command, { cwd, env, shell, detached: true, stdio: [stdin, "pipe", "pipe", "pipe"] });
  }
  const [program = "", ...words] = [command].flat();
  return spawn(program, words, { cwd, env, shell, stdio: [stdin, "pipe", "pipe"] });
}

function gatherOutput({ stdout, stderr }: ChildProcess) {
  const text = { stdout: "", output: "" };
  const gather = (stream: Readable) =>
    new Promise((resolve) => {
      stream.setEncoding("utf8").once("close", resolve);
      stream.on("data", (chunk) => {
        text.output += chunk;
        if (stream === stdout && text.stdout.length < keptCharacters) text.stdout += chunk;
        if (text.output.length > 2 * keptCharacters) text.output = text.output.slice(-keptCharacters);
      });
    });
  return { text, ended: Promise.all([stdout, stderr].map((stream) => stream && gather(stream))) };
}
