import { delimiter, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../core/model/environment.ts";
import { BuildError, UserError } from "../core/model/errors.ts";
import { howToInstall } from "../core/model/python.ts";
import { clip, shortId } from "../core/text/words.ts";
import { foldersUpFrom } from "../system/paths.ts";
import { limitMinutes, type ProgramResult, run, signalOf } from "../system/program.ts";
import { confined, confinedLine } from "../system/sandbox.ts";
import type { BuildContext } from "./context.ts";
import { commandEnvironment, withoutCredentials } from "./environment.ts";
import { shieldOf } from "./shield.ts";

const shownLines = 30;

/** Failures that say nothing about the build, each with its way out. */
const machineFaults: [RegExp, string][] = [
  [/\b(ENOSPC|EDQUOT)\b|No space left on device|Disk quota exceeded/, "Make room on the disk, or move SWEEPGATE_CACHE"],
  [/\b(ENOMEM|EMFILE|ENFILE)\b|Cannot allocate memory|^Killed$/m, "The machine ran out of memory or files. Free some"],
  [
    /ERR_PNPM_(UNSUPPORTED_ENGINE|LOCKFILE_BREAKING_CHANGE|BAD_PM_VERSION)|code EBAD(DEV)?ENGINE|engine "node" is incompatible/,
    "Use the versions of Node and of the package manager that it asks for",
  ],
  [
    /ensurepip is not|No module named '?(venv|pip)\b/,
    "Install Python's venv module (on Debian: `apt-get install python3-venv`)",
  ],
  [
    /No interpreter found for|Python version \S+ is not supported by the project|Python \S+ was not found on your system|Your Pipfile requires .?python_|No Python interpreter is found|requires a different Python/,
    "Install the version of Python that it asks for (`uv python install VERSION`)",
  ],
  [/\bEROFS\b|code EACCES|Read-only file system/, "Mend the permissions of the folder that it names"],
  [
    /\b(npm|npx|pnpm|yarn|bun|corepack|node|git|bundle|composer|cargo|go|make)'?(: (command )?not found|: No such file| is not recognized)|global version of Yarn is/,
    "Install the program that it names (`corepack enable` gives pnpm and Yarn), or change the command in the config",
  ],
];

/** Looked for only in an install: a compiler may well quote such words from the parser's own code. */
const networkFaults: [RegExp, string][] = [
  [
    /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|E(SOCKET)?TIMEDOUT|ERR_SOCKET_TIMEOUT|E(NET|HOST)UNREACH|ENOTCACHED|E429|E5\d\d|ERR_PNPM_META_FETCH_FAIL|ERR_PNPM_FETCH_(429|5\d\d)|SELF_SIGNED_CERT\w*|UNABLE_TO_(GET_ISSUER|VERIFY)\w+|CERT_HAS_EXPIRED)\b|(Response Code: |Request failed \\?")(429|5\d\d)|socket hang up|Could not resolve host|Failed to (connect|establish a new connection)|Temporary failure in name resolution|trouble with your network|error sending request for url|All attempts to connect to|ConnectError|Error when performing the request/,
    "The registry could not be reached. Check the network",
  ],
  [
    /\b(E40[13]|ENEEDAUTH|ERR_PNPM_FETCH_40[13]|YN0041)\b|(Response Code: |Request failed \\?")40[13]|Permission denied \(publickey|terminal prompts disabled/,
    "This machine has no access to a package. Log in to its registry",
  ],
];

export interface Step {
  name: "install" | "build";
  command: string | string[];
  /** The build's name in messages. */
  spec: string;
  top: string;
  /** Where it runs, from the top. */
  folder: string;
  environment?: Environment;
}

export async function runStep(step: Step, context: BuildContext): Promise<void> {
  const environment = { ...commandEnvironment(context), ...step.environment };
  // A script that calls git, as husky does, must not find some repository above the cache.
  environment.GIT_CEILING_DIRECTORIES = dirname(step.top);
  environment.PATH = pathWithPackages(step.top, step.folder, environment);
  const ending = await run(shielded(step, context), join(step.top, step.folder), environment);
  if (ending.code === 0) return;

  const how = ending.signal ? `was ended by ${ending.signal}` : `exited with ${ending.code}`;
  const command = withoutCredentials([step.command].flat().join(" "), context);
  const failure = `\`${command}\` ${how}.\n${tailOf(ending.output.replaceAll(`${step.top}/`, ""), context)}`;
  const build = /^[0-9a-f]{40}$/.test(step.spec) ? shortId(step.spec) : step.spec;
  const wayOut = machineFault(ending, step.name);
  if (wayOut) throw new UserError(`This machine could not ${step.name} ${build}: ${failure}${wayOut}, then rerun.`);
  throw new BuildError(
    `The ${step.name} step of ${build} failed: ${failure}Mend the build, or set parser.${step.name}.`,
  );
}

/** PATH as npm gives it to a script in `folder`, which is a path from `top`. */
export function pathWithPackages(top: string, folder: string, { PATH }: Environment): string {
  return [...foldersUpFrom(folder).map((up) => join(top, up, "node_modules", ".bin")), PATH].join(delimiter);
}

/** On a server, an install script is a branch's code like any other. */
function shielded({ command, top }: Step, context: BuildContext): Step["command"] {
  if (!context.parser.namedVariables) return command;
  const shield = shieldOf(context);
  const confinement = { ...shield, writable: [...shield.writable, dirname(top)], network: "open" } as const;
  if (typeof command !== "string") return confined(command, confinement);
  return `exec ${confinedLine(command, confinement)}`;
}

/** The way out of a failure that is plainly the machine's or the network's. */
export function machineFault({ code, signal, output }: ProgramResult, step: Step["name"]): string | undefined {
  if (/^SIG(KILL|TERM|INT|HUP)$/.test(signalOf(code, signal) ?? "")) {
    return `It was stopped from outside: by Ctrl-C, for lack of memory, or after ${limitMinutes} minutes. Remove the cause`;
  }
  const faults = step === "install" ? [...machineFaults, ...networkFaults] : machineFaults;
  const plain = stripVTControlCharacters(output);
  const [, tool] =
    /\b(python[\d.]*|pip3?|uv|poetry|pdm|pipenv)'?(: (command )?not found|: No such file)/.exec(plain) ?? [];
  if (tool) return howToInstall(tool.startsWith("pip") && tool !== "pipenv" ? "python3" : tool);
  return faults.find(([pattern]) => pattern.test(plain))?.[1];
}

/** The last lines of a command's output, indented and fit to show. */
export function tailOf(output: string, context: BuildContext): string {
  // npm follows the cause of a failed `npm ci` with a hundred lines of its usage.
  const usage = /^npm \S+ Clean install a project$.*?Run "npm help ci".*?$/ms;
  const lines = withoutCredentials(stripVTControlCharacters(output).replace(usage, ""), context).split(/[\r\n]+/);
  return lines
    .filter((line) => line.trim())
    .slice(-shownLines)
    .map((line) => `  ${clip(line, 300)}\n`)
    .join("");
}
