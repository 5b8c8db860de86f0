import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "../../builds/cache.ts";
import { tailOf } from "../../builds/command.ts";
import { conceal, visibleTo } from "../../core/model/environment.ts";
import { formatDuration } from "../../core/model/time.ts";
import { evidenceFolder } from "../../core/repair/brief.ts";
import type { RepairSettings } from "../../core/repair/repair.ts";
import { run } from "../../system/program.ts";
import { confinedLine } from "../../system/sandbox.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";

const pollMs = 100;

/**
 * The agent asks for a sweep through files in its own folder, and we run it. So it needs no token and no store, and it
 * works in a sandbox that has no network.
 */
const sweepScript = `cd "$(dirname "$0")" || exit 1
rm -f "answer-$$"
echo $$ > "asking-$$" && mv "asking-$$" ask
until [ -f "answer-$$" ]; do sleep 1; [ -d "$PWD" ] || exit 1; done
cat "answer-$$"
grep -q '^READY' "answer-$$"
`;

export interface AgentCall {
  /** The parser's folder in the clone. */
  root: string;
  brief: string;
  /** Gives what the agent's sweep prints. */
  sweep(signal: AbortSignal): Promise<string>;
  signal?: AbortSignal;
}

/** Runs the user's agent to its end. Undefined if that went well, and else what went wrong. */
export async function runAgent(context: Context, settings: RepairSettings, call: AgentCall) {
  const folder = join(call.root, evidenceFolder);
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ ".gitignore": "*\n", sweep: sweepScript, "brief.md": call.brief }))
    writeFileSync(join(folder, name), text);

  const ended = new AbortController();
  const timeout = AbortSignal.timeout(settings.timeoutMs);
  const signal = AbortSignal.any([ended.signal, timeout, ...(call.signal ? [call.signal] : [])]);
  signal.throwIfAborted();
  let fault: unknown;
  const serving = serveSweeps(context, folder, call, signal).catch((error) => {
    if (!signal.aborted) fault = error;
    ended.abort();
  });
  const environment = visibleTo("parser", context.environment, {
    ...context.config.parser,
    namedVariables: settings.env,
  });
  const running = run(shielded(context, settings.command), call.root, environment, { input: call.brief, signal });
  // It has a time limit of its own, so until then the job is not stuck.
  const alive = setInterval(() => context.onStep?.(), 1000);
  const { code, output } = await running.finally(() => {
    clearInterval(alive);
    ended.abort();
  });
  const hasTimedOut = timeout.aborted;
  await serving;
  call.signal?.throwIfAborted();
  if (fault) throw fault;
  if (code === 0) return undefined;
  const how = hasTimedOut
    ? `was stopped after ${formatDuration(settings.timeoutMs)}`
    : code === null
      ? "was killed"
      : `exited with ${code}`;
  return { why: `the agent ${how}`, output: tailOf(withoutKeys(output, context, settings), buildContext(context)) };
}

/** A page may talk the agent into anything. So it sees neither the store nor our process, which hold tokens, and spoils no build. */
function shielded(context: Context, line: string): string {
  const shield = { hidden: [context.config.store], readOnly: [cacheFolder(context)], writable: [] };
  return confinedLine(line, { ...shield, network: "open" });
}

async function serveSweeps(
  { onStep }: Context,
  folder: string,
  { sweep }: AgentCall,
  signal: AbortSignal,
): Promise<never> {
  const [ask, taken, draft] = ["ask", "taken", "draft"].map((name) => join(folder, name)) as [string, string, string];
  for (; ; await sleep(pollMs, undefined, { signal })) {
    // The agent has a time limit of its own, so until then the job is not stuck.
    onStep?.();
    if (!existsSync(ask)) continue;
    renameSync(ask, taken);
    // An agent may give up on a sweep and ask for another, which must not get the first one's answer.
    const asker = Number.parseInt(readFileSync(taken, "utf8"), 10);
    const answer = await sweep(signal);
    rmSync(draft, { force: true });
    writeFileSync(draft, `${answer}\n`);
    renameSync(draft, join(folder, `answer-${asker}`));
  }
}

/** Its last words go to Slack, and a program that cannot log in may print its key. */
function withoutKeys(output: string, { environment }: Context, { env }: RepairSettings): string {
  return conceal(output, Object.fromEntries(env.map((name) => [name, environment[name] ?? ""])));
}
