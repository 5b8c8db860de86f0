import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { TaskResult } from "../protocol.ts";

/** How long after its result a page's own timers may still fail it. */
const graceMs = 100;

/** The loading of the build, or the parsing of one page. */
interface Task {
  fail: (error: unknown) => void;
  shortTimers: NodeJS.Timeout[];
}

const owner = new AsyncLocalStorage<Task>();
let current: Task | undefined;
const intervals: NodeJS.Timeout[] = [];

/** Whether the running code was started by a page that is finished. What it does must not touch the next page. */
export function isLeftOver(): boolean {
  return (owner.getStore() ?? current) !== current;
}

export function catchStrayErrors(): void {
  const blame = (error: unknown) => (owner.getStore() ?? current)?.fail(error);
  process.on("uncaughtException", blame).on("unhandledRejection", blame);
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(real, self, values) {
      const timer = Reflect.apply(real, self, values);
      if (!(values[1] > graceMs)) owner.getStore()?.shortTimers.push(timer);
      return timer;
    },
  });
  globalThis.setInterval = new Proxy(setInterval, {
    apply(real, self, values) {
      const timer = Reflect.apply(real, self, values);
      intervals.push(timer);
      return timer;
    },
  });
}

/** They would keep forgotten modules running, and in memory. */
export function stopIntervals(): void {
  for (const timer of intervals.splice(0)) clearInterval(timer);
}

/** Runs user code. An error that nobody catches, in a callback or a forgotten promise, fails it as a throw does. */
export async function runTask(
  work: () => Promise<TaskResult>,
  faultOf: (error: unknown) => TaskResult,
): Promise<TaskResult> {
  let fault: TaskResult | undefined;
  const shortTimers: NodeJS.Timeout[] = [];
  const conclusion = await new Promise<TaskResult>((resolve) => {
    const fail = (error: unknown) => {
      fault ??= faultOf(error);
      resolve(fault);
    };
    current = { fail, shortTimers };
    owner.run(current, () => work().then(resolve, fail));
  });
  await nextTurn();
  for (let waitedMs = 0; waitedMs <= graceMs && shortTimers.some(isPending); waitedMs += 5) await sleep(5);
  current = undefined;
  return fault ?? conclusion;
}

function isPending(timer: NodeJS.Timeout): boolean {
  return timer.hasRef() && !(timer as { _destroyed?: boolean })._destroyed;
}
