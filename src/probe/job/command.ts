import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { tailOf } from "../../builds/command.ts";
import type { BuildContext } from "../../builds/context.ts";
import { commandEnvironment } from "../../builds/environment.ts";
import type { Build } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import { killGroup, tieToThisProcess } from "../../runner/process-group.ts";
import { foldersUpFrom, pathFrom } from "../../system/paths.ts";
import type { CheckRun } from "../rules/check-run.ts";
import { executedInJunit, executedTests } from "../rules/test-count.ts";

/** A user's test command. */
export interface TestCommand {
  line: string;
  /** The JUnit file that it writes, from the build's root. */
  junit?: string;
  timeoutMs?: number;
}

export interface CommandRun {
  copy: Build;
  builds: BuildContext;
  environment: Environment;
  /** For a command that names no limit of its own. */
  timeoutMs?: number;
  signal: AbortSignal;
}

const defaultTimeoutMs = 30 * 60_000;
const keptCharacters = 32 * 2 ** 20;

/** A test runner that started us would take the command's runner for one of its own workers. */
const outerRunner = /^(NODE_TEST_CONTEXT|VITEST\w*|JEST_WORKER_ID)$/;

export async function runCommand(command: TestCommand, run: CommandRun): Promise<CheckRun & { elapsedMs: number }> {
  const { copy, builds, signal } = run;
  signal.throwIfAborted();
  const junit = command.junit && resolve(copy.root, command.junit);
  const writtenAt = () => (junit ? statSync(junit, { throwIfNoEntry: false })?.ctimeMs : undefined);
  const [startedAt, earlierReport] = [performance.now(), writtenAt()];
  const child = spawn(command.line, {
    shell: true,
    cwd: copy.root,
    env: environmentOf(run),
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  tieToThisProcess(child);
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      printed[name] += chunk;
      if (printed[name].length > 2 * keptCharacters) printed[name] = printed[name].slice(-keptCharacters);
    });
  }
  let timedOut = false;
  const stop = () => killGroup(child);
  const timer = setTimeout(
    () => {
      timedOut = true;
      stop();
    },
    command.timeoutMs ?? run.timeoutMs ?? defaultTimeoutMs,
  );
  signal.addEventListener("abort", stop);
  // Something that left the process group may hold the pipes open for ever.
  child.on("exit", () => setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), 2000).unref());
  const [exitCode] = await once(child, "close").finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  });
  signal.throwIfAborted();

  const output = `${printed.stdout}\n${printed.stderr}`;
  // A JUnit file that this run did not write says nothing about it.
  const inJunit = junit && writtenAt() !== earlierReport ? executedInJunit(readFileSync(junit, "utf8")) : null;
  return {
    exitCode,
    timedOut,
    tests: junit ? (inJunit ?? 0) : executedTests(output),
    output: tailOf(output.slice(-100_000).replaceAll(`${copy.root}/`, ""), builds).trimEnd(),
    elapsedMs: performance.now() - startedAt,
  };
}

function environmentOf({ copy, builds, environment }: CommandRun): Environment {
  const inherited = Object.entries(commandEnvironment(builds)).filter(([name]) => !outerRunner.test(name));
  const programs = foldersUpFrom(pathFrom(copy.top, copy.root)).map((up) => join(copy.top, up, "node_modules", ".bin"));
  const PATH = [...programs, builds.environment.PATH].join(delimiter);
  return { ...Object.fromEntries(inherited), PATH, PWD: copy.root, ...environment };
}
