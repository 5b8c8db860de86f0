import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Duplex, Readable, Writable } from "node:stream";
import { type Environment, visibleTo } from "../core/model/environment.ts";
import { packageFile } from "../system/package.ts";
import { confined, type Shield } from "../system/sandbox.ts";
import type { RunSetup } from "./setup.ts";

const childEntry = packageFile("dist/runner/child/entry.js");
export const pythonFolder = packageFile("python");

/** These would make outcomes depend on the machine, or lead requests and imports past our hooks. */
const unwanted = /^(NODE_(OPTIONS|PATH|USE_ENV_PROXY)|TSX_\w+|LC_\w+|LANG|LANGUAGE|TZ|(npm_config_)?(\w+_)?proxy)$/i;

/** In its own process group, a child is spared the terminal's Ctrl-C and can be ended with all that it started. */
const detached = process.platform !== "win32";

export interface Launched {
  child: ChildProcess;
  /** A folder that is removed, with all that runs in it, when the process ends. */
  scratch?: string;
  input: Writable;
  /** Takes a page's bytes, where they are not in its line. */
  bodies?: Writable;
  output: Readable;
  /** What starts each line of `output` that is meant for us. */
  marker: string;
  /** The resident memory at which it is stopped. */
  maxResidentMb: number;
}

/** The part of our own environment that a parser sees. */
export function inheritedBy({ parser }: RunSetup, environment: Environment): Environment {
  const visible = Object.entries(visibleTo("parser", environment, parser));
  return Object.fromEntries(visible.filter(([name]) => !unwanted.test(name)));
}

export function launch(setup: RunSetup, timezone: string, environment: Environment, shield?: Shield): Launched {
  const env = { ...inheritedBy(setup, environment), TZ: timezone };
  const start: Start = (command, options) => {
    const [program = "", ...words] = shield
      ? confined(command, { ...shield, writable: [...shield.writable, setup.build.top], network: "closed" })
      : command;
    return spawn(program, words, { cwd: setup.build.root, detached, ...options });
  };
  const { command } = setup.parser;
  return command ? launchCommand(command, setup, env, start) : launchNode(setup, env, start);
}

type Start = (command: string[], options: SpawnOptions) => ChildProcess;

function launchNode({ build, parser }: RunSetup, env: Environment, start: Start): Launched {
  // A large young generation saves about a tenth of a parser's time on Node 20. With a process on each core, so does
  // collecting garbage without helper threads.
  const semiSpaceMb = Math.min(64, Math.ceil(parser.memoryMb / 8));
  const flags = [
    "--single-threaded-gc",
    // With these, ES modules can be loaded anew for each source.
    "--experimental-vm-modules",
    "--experimental-import-meta-resolve",
    `--max-old-space-size=${Math.ceil(parser.memoryMb)}`,
    `--max-semi-space-size=${semiSpaceMb}`,
  ];
  const aliases = ["tsconfig.json", "jsconfig.json"].map((name) => join(build.root, name)).find(existsSync);
  const child = start([process.execPath, ...flags, "--disable-warning=ExperimentalWarning", childEntry], {
    // With extra certificates named, Node reads all of its own as it starts. This process never checks one.
    env: { ...env, LC_ALL: "en_US.UTF-8", TSX_TSCONFIG_PATH: aliases, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
  });
  const channel = child.stdio[3] as Duplex;
  // The heap's cap does not count Buffers. This one does, and leaves room for Node itself.
  return {
    child,
    input: channel,
    bodies: child.stdio[4] as Writable,
    output: channel,
    marker: "",
    maxResidentMb: parser.memoryMb + 3 * semiSpaceMb + 256,
  };
}

function launchCommand(command: string, { parser }: RunSetup, env: Environment, start: Start): Launched {
  const marker = `sweepgate-${crypto.randomUUID()}:`;
  const child = start(["/bin/sh", "-c", command], {
    env: {
      ...env,
      LC_ALL: "C.UTF-8",
      SWEEPGATE_REPLY: marker,
      SWEEPGATE_CONFIG_DIR: parser.configFolder,
      PYTHONPATH: [pythonFolder, env.PYTHONPATH].filter(Boolean).join(delimiter),
      PYTHONHASHSEED: "0",
      PYTHONDONTWRITEBYTECODE: "1",
    },
  });
  return {
    child,
    input: child.stdin as Writable,
    bodies: child.stdin as Writable,
    output: child.stdout as Readable,
    marker,
    maxResidentMb: parser.memoryMb,
  };
}
