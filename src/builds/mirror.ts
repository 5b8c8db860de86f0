import { readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { setTimeout } from "node:timers/promises";
import type { Environment } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { ensureEntry } from "./cache.ts";
import type { BuildContext } from "./context.ts";
import { loginOf, withoutCredentials } from "./environment.ts";
import { Git } from "./git.ts";

const remoteHead = "refs/remotes/origin/HEAD";
const refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const staleLockMs = 10_000;
const silenceMs = 120_000;
const fetching = new Map<string, Promise<void>>();

/** Our bare copy of a remote repository. It holds no URL, so no credentials, and a new token finds the same copy. */
export async function openMirror(url: string, context: BuildContext): Promise<Git> {
  const key = idOf(loginOf(url)?.url ?? url).slice(0, 24);
  const folder = await ensureEntry("repositories", key, context, (folder) => makeEmpty(folder, context, "sha1"));
  return bare(folder, context);
}

async function makeEmpty(entry: string, context: BuildContext, algorithm: string): Promise<void> {
  rmSync(join(entry, "git"), { recursive: true, force: true });
  await new Git(entry, context).output([
    "init",
    "--quiet",
    "--bare",
    "--template=",
    `--object-format=${algorithm}`,
    "git",
  ]);
  const git = bare(entry, context);
  await git.output(["symbolic-ref", "HEAD", remoteHead]);
  // A promoted commit must outlive a force push.
  await git.output(["config", "gc.pruneExpire", "never"]);
}

function bare(entry: string, context: BuildContext): Git {
  return new Git(join(entry, "git"), context, { GIT_DIR: join(entry, "git") });
}

export function fetchMirror(git: Git, url: string, environment: Environment = {}): Promise<void> {
  const running = fetching.get(git.folder);
  if (running) return running;
  const started = fetchPastLocks(git, url, environment).finally(() => fetching.delete(git.folder));
  fetching.set(git.folder, started);
  return started;
}

async function fetchPastLocks(git: Git, url: string, environment: Environment): Promise<void> {
  const access = accessTo(url);
  // Its progress tells a large fetch from one that hangs.
  const words = [...access.words, "fetch", "--progress", "--prune", "--no-write-fetch-head", "--", access.url];
  const giveUpAt = performance.now() + 3 * staleLockMs;
  let wanted = [...refspecs, `+HEAD:${remoteHead}`];
  for (;;) {
    const options = { environment: { ...environment, ...access.environment }, silenceMs };
    const { ok, stderr } = await git.attempt([...words, ...wanted], options);
    if (ok) return;
    const [, algorithm] = /mismatched algorithms: client \w+; server (\w+)/.exec(stderr) ?? [];
    if (algorithm && performance.now() < giveUpAt) {
      // Only the first fetch tells how the server names its objects.
      await makeEmpty(dirname(git.folder), git.context, algorithm);
    } else if (/couldn't find remote ref HEAD/.test(stderr) && wanted !== refspecs) {
      // A server's HEAD may name a branch that was never pushed.
      wanted = refspecs;
    } else if (/cannot lock ref|\.lock': File exists/.test(stderr) && performance.now() < giveUpAt) {
      removeStaleLocks(git.folder);
      await setTimeout(250);
    } else {
      throw new UserError(
        `Cannot fetch ${withoutCredentials(access.url, git.context)}:\n${stderr}\n` +
          "Check the URL, and that its host answers. A private repository needs an SSH key, a git credential helper, " +
          "or a token in the URL, as in https://user:${GIT_TOKEN}@host/parser.git",
      );
    }
  }
}

/** A login goes to git through a helper for that one host, and so stays out of the process list. */
export function accessTo(url: string): { url: string; words: string[]; environment: Environment } {
  const login = loginOf(url);
  if (!login || !URL.canParse(login.url)) return { url: login?.url ?? url, words: [], environment: {} };
  const [user = "", ...password] = login.text.split(":").map((part) => percentDecode(part));
  const helper = `!f() { printf 'username=%s\\npassword=%s\\n' "$SWEEPGATE_GIT_USER" "$SWEEPGATE_GIT_PASSWORD"; }; f`;
  return {
    url: login.url,
    // The empty helper turns off the user's own, which would save the login.
    words: ["-c", "credential.helper=", "-c", `credential.${new URL(login.url).origin}.helper=${helper}`],
    environment: { SWEEPGATE_GIT_USER: user, SWEEPGATE_GIT_PASSWORD: password.join(":") },
  };
}

/** git holds a reference's lock for an instant. An old one was left by a fetch that was killed. */
function removeStaleLocks(folder: string): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const lock = name.endsWith(".lock") && statSync(join(folder, name), { throwIfNoEntry: false });
    if (lock && Math.abs(Date.now() - lock.mtimeMs) > staleLockMs) rmSync(join(folder, name), { force: true });
  }
}
