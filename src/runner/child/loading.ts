import { countersName } from "../protocol.ts";
import type { CounterTable } from "./counters.ts";

const stack: string[] = [];

/** The module whose top level is running, if one is. */
export function loadingFile(): string | undefined {
  return stack.at(-1);
}

/** What runs, reads the clock or draws a random number in here is the module's doing, and not the page's. */
export function whileLoading<T>(path: string, evaluate: () => T): T {
  const counters: CounterTable | undefined = Reflect.get(globalThis, countersName);
  stack.push(path);
  counters?.enter();
  try {
    return evaluate();
  } finally {
    counters?.leave();
    stack.pop();
  }
}
