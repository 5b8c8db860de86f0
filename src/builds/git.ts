import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Environment } from "../core/model/environment.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { formatDuration } from "../core/model/time.ts";
import { guard } from "../system/program.ts";
import { ByteReader } from "./byte-reader.ts";
import type { BuildContext } from "./context.ts";
import { gitEnvironment, withoutCredentials } from "./environment.ts";

const usualLimitMs = 30 * 60_000;
/** What a fetch says while all is well. */
const progressLines = /^((remote: )?\w+ (objects|deltas):|remote: Total |From | [ *+t=-] [[0-9a-f]).*[\r\n]/gm;

interface GitOptions {
  input?: string;
  environment?: Environment;
  /** For a command that talks to another machine: how long it may say nothing. */
  silenceMs?: number;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** Fit to show. */
  stderr: string;
}

/** git, in one folder. */
export class Git {
  readonly folder: string;
  readonly context: BuildContext;
  readonly #environment: Environment;

  constructor(folder: string, context: BuildContext, environment: Environment = {}) {
    this.folder = folder;
    this.context = context;
    this.#environment = { ...gitEnvironment(context), LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", ...environment };
  }

  async attempt(words: string[], options: GitOptions = {}): Promise<GitResult> {
    const child = this.#start(words, options);
    const chunks: Buffer[] = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    return { ...(await this.#ending(child, options.silenceMs)), stdout: Buffer.concat(chunks).toString() };
  }

  async output(words: string[], options: GitOptions = {}): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(words, options);
    if (ok) return stdout;
    throw new UserError(`git ${words[0]} failed in ${this.folder}:\n${stderr}\nMend that and rerun.`);
  }

  /** For commands that are given `-z`. */
  async list(words: string[], options: GitOptions = {}): Promise<string[]> {
    return (await this.output(words, options)).split("\0").slice(0, -1);
  }

  /** The commit that a revision names. It goes by stdin, where it cannot be read as an option. */
  async commitOf(revision: string): Promise<string | undefined> {
    if (/[\0\r\n]/.test(revision)) return undefined;
    const { stdout } = await this.attempt(["cat-file", "--batch-check"], { input: `${revision}^{commit}\n` });
    return /^([0-9a-f]{40,64}) commit \d+\n$/.exec(stdout)?.[1];
  }

  /** The contents of blobs, in order and one at a time. */
  async *blobs(hashes: string[]): AsyncGenerator<Buffer> {
    const child = this.#start(["cat-file", "--batch"], { input: hashes.map((hash) => `${hash}\n`).join("") });
    const ending = this.#ending(child);
    const reader = new ByteReader(child.stdout);
    try {
      for (const hash of hashes) {
        const size = /^\w+ blob (\d+)$/.exec(await reader.line())?.[1];
        if (size === undefined) throw new Error(`the object ${hash} is missing`);
        yield (await reader.take(Number(size) + 1)).subarray(0, -1);
      }
    } catch (error) {
      throw new UserError(`Cannot read the repository at ${this.folder}: ${messageOf(error)}. Run \`git fsck\` there.`);
    } finally {
      child.stdout.destroy();
      await ending;
    }
  }

  #start(words: string[], { input, environment, silenceMs }: GitOptions): ChildProcessWithoutNullStreams {
    const [all, env] = [["-C", this.folder, ...words], { ...this.#environment, ...environment }];
    // An ssh that hangs would outlive git, and hold its pipes open.
    const guarded = ["-c", `${guard}exec git "$@"`, "git", ...all];
    const child = silenceMs
      ? spawn("sh", guarded, { env, detached: true, stdio: ["pipe", "pipe", "pipe", "pipe"] })
      : spawn("git", all, { env });
    child.on("exit", () => child.stdio[3]?.destroy());
    // A git that stops reading says why through its exit code.
    child.stdin.on("error", () => {}).end(input);
    return child;
  }

  #ending(child: ChildProcessWithoutNullStreams, limitMs = usualLimitMs): Promise<Omit<GitResult, "stdout">> {
    let stderr = "";
    const timer = setTimeout(() => {
      stderr += `\nThere was no answer for ${formatDuration(limitMs)}.`;
      child.kill();
    }, limitMs).unref();
    child.stderr.setEncoding("utf8").on("data", (text) => {
      stderr = (stderr + text).replace(progressLines, "").slice(-4000);
      timer.refresh();
    });
    return new Promise<Omit<GitResult, "stdout">>((resolve, reject) => {
      child.on("error", (error) => reject(new UserError(`Cannot run git (${error.message}). Install it and rerun.`)));
      child.on("close", (code) => resolve({ ok: code === 0, stderr: withoutCredentials(stderr.trim(), this.context) }));
    }).finally(() => clearTimeout(timer));
  }
}

/** Where a folder lies in its repository. */
export interface Worktree {
  top: string;
  subfolder: string;
  /** The hash function that names the repository's objects. */
  algorithm: string;
}

/** Undefined for a folder outside any working tree. */
export async function worktreeOf(folder: string, context: BuildContext): Promise<Worktree | undefined> {
  const words = ["rev-parse", "--show-object-format", "--show-toplevel", "--show-prefix"];
  const { ok, stdout, stderr } = await new Git(folder, context).attempt(words);
  if (!ok && /not a git repository|must be run in a work tree/.test(stderr)) return undefined;
  if (!ok) throw new UserError(`git cannot read ${folder}:\n${stderr}`);
  const [algorithm = "", top = "", prefix = ""] = stdout.split("\n");
  return { algorithm, top, subfolder: prefix.replace(/\/$/, "") };
}
