// Preloaded into every Node process of a command. Unlike a parser's, this clock runs: test runners wait on it.

const { appendFileSync } = require("node:fs") as typeof import("node:fs");
const childProcess = require("node:child_process");
const { promisify } = require("node:util");
const vm = require("node:vm");
const { isMainThread } = require("node:worker_threads") as typeof import("node:worker_threads");

interface Shift {
  offsetMs: number;
  timezone: string;
  log: string;
  /** The flag in NODE_OPTIONS that preloads us. */
  flag: string;
}

/** A function of node:child_process. Its options may stand at any place among its arguments. */
interface Start {
  (...values: ({ env?: NodeJS.ProcessEnv } | undefined)[]): unknown;
  [promisified: symbol]: Start | undefined;
}

/** They only start the real command, which may not be Node, or may drop NODE_OPTIONS. */
const launchers = /(^|[/\\])(npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack|cross-env)(-cli|-[\d.]+)?(\.[cm]?js)?$/;

/** Jest runs each test file in a context of its own, which has a Date of its own. */
function followIntoContexts(shiftClock: (realm: object) => void): void {
  const { createContext } = vm;
  vm.createContext = (...values: unknown[]) => {
    const isNew = typeof values[0] !== "object" || !vm.isContext(values[0]);
    const context = createContext(...values);
    if (isNew && !Object.hasOwn(Object(values[0]), "Date")) shiftClock(vm.runInContext("this", context));
    return context;
  };
}

/** A child that is given an environment of its own would run on the real clock, unseen. */
function followIntoChildren({ flag, timezone }: Shift): void {
  const staged = (env: NodeJS.ProcessEnv) => ({
    TZ: timezone,
    SWEEPGATE_CLOCK_CONFIRMED: process.env.SWEEPGATE_CLOCK_CONFIRMED ?? "",
    ...env,
    NODE_OPTIONS: env.NODE_OPTIONS?.includes(flag) ? env.NODE_OPTIONS : `${flag} ${env.NODE_OPTIONS ?? ""}`,
  });
  const following = (start: Start): Start => {
    const stagedStart = ((...values) =>
      start(...values.map((value) => (value?.env ? { ...value, env: staged(value.env) } : value)))) as Start;
    // `promisify` has its own versions of exec and execFile, which call the originals.
    const promised = start[promisify.custom];
    if (promised && promised !== start) stagedStart[promisify.custom] = following(promised);
    return stagedStart;
  };
  for (const name of ["spawn", "fork", "exec", "execFile", "spawnSync", "execSync", "execFileSync"]) {
    childProcess[name] = following(childProcess[name]);
  }
}

/** Only the outermost process answers for the stage. Its tests are free to start others in any zone. */
function confirm(log: string): void {
  if (!isMainThread || process.env.SWEEPGATE_CLOCK_CONFIRMED || launchers.test(process.argv[1] ?? "")) return;
  process.env.SWEEPGATE_CLOCK_CONFIRMED = "1";
  const { DateTimeFormat } = Intl;
  const write = (now?: number) =>
    appendFileSync(log, `${JSON.stringify({ now, timezone: `${new DateTimeFormat().resolvedOptions().timeZone}` })}\n`);
  write(Date.now());
  process.on("exit", () => write());
}

/** `redirects` are those of runner/child/redirect-clock.ts. */
module.exports = (shift: Shift, redirects: ((realm: object, read: () => number) => void)[]): void => {
  const realNow = Date.now;
  const shiftClock = (realm: object) => {
    for (const redirect of redirects) redirect(realm, () => realNow() + shift.offsetMs);
  };
  shiftClock(globalThis);
  followIntoContexts(shiftClock);
  followIntoChildren(shift);
  require("node:module").syncBuiltinESMExports();
  confirm(shift.log);
};
