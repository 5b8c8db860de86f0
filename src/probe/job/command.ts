import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { pathWithPackages, tailOf } from "../../builds/command.ts";
import type { BuildContext } from "../../builds/context.ts";
import { commandEnvironment } from "../../builds/environment.ts";
import type { Build } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import { pathFrom } from "../../system/paths.ts";
import { limitMinutes, run } from "../../system/program.ts";
import type { CheckRun } from "../rules/check-run.ts";
import { executedInJunit, executedTests } from "../rules/check-run.ts";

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

/** Tests are counted in what the command prints, so nearly all of it is needed. */
const keptCharacters = 64 * 2 ** 20;

/** A test runner that started us would take the command's runner for one of its own workers. */
const outerRunner = /^(NODE_TEST_CONTEXT|VITEST\w*|JEST_WORKER_ID)$/;

export async function runCommand(command: TestCommand, where: CommandRun): Promise<CheckRun & { elapsedMs: number }> {
  const { copy, builds, signal, timeoutMs = limitMinutes * 60_000 } = where;
  signal.throwIfAborted();
  const junit = command.junit && resolve(copy.root, command.junit);
  const writtenAt = () => (junit ? statSync(junit, { throwIfNoEntry: false })?.ctimeMs : undefined);
  const [startedAt, earlierReport] = [performance.now(), writtenAt()];
  const timeout = AbortSignal.timeout(Math.ceil(command.timeoutMs ?? timeoutMs));
  const options = { signal: AbortSignal.any([signal, timeout]), keptCharacters };
  const { code, stdout, stderr, output } = await run(command.line, copy.root, environmentOf(where), options);
  signal.throwIfAborted();

  // A JUnit file that this run did not write says nothing about it.
  const inJunit = junit && writtenAt() !== earlierReport ? executedInJunit(readFileSync(junit, "utf8")) : null;
  return {
    exitCode: code,
    timedOut: code === null && timeout.aborted,
    tests: junit ? (inJunit ?? 0) : executedTests(`${stdout}\n${stderr}`),
    output: tailOf(output.slice(-100_000).replaceAll(`${copy.root}/`, ""), builds).trimEnd(),
    elapsedMs: performance.now() - startedAt,
  };
}

function environmentOf({ copy, builds, environment }: CommandRun): Environment {
  const inherited = Object.entries(commandEnvironment(builds)).filter(([name]) => !outerRunner.test(name));
  const PATH = pathWithPackages(copy.top, pathFrom(copy.top, copy.root), builds.environment);
  return { ...Object.fromEntries(inherited), PATH, PWD: copy.root, ...environment };
}
