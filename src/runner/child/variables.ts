import { allVariables } from "../protocol.ts";
import { userStack } from "./callers.ts";
import { observe } from "./observations.ts";

/** We set these ourselves, whatever the machine says. */
const pinnedVariables = ["TZ", "LC_ALL"];
/** Most HTTP clients load this package. It lists the variables only to decide what to log, and no two machines agree. */
const logger = /[/\\]node_modules[/\\]debug[/\\]/;

let seen = new Set(pinnedVariables);

/** Each is then noted again at its next use. */
export function forgetVariables(): void {
  seen = new Set(pinnedVariables);
}

/** Notes the environment variables that user code reads or looks for. */
export function watchVariables(): void {
  const note = (name: string | symbol, trap: (...values: never[]) => unknown) => {
    if (typeof name !== "string" || seen.has(name)) return;
    const stack = userStack(trap, 3);
    const caller = stack?.find((frame) => frame.getFileName())?.getFileName();
    if (!stack || logger.test(caller ?? "")) return;
    seen.add(name);
    observe({ variables: [name] });
  };
  function get(real: NodeJS.ProcessEnv, name: string | symbol): unknown {
    note(name, get);
    return Reflect.get(real, name);
  }
  function has(real: NodeJS.ProcessEnv, name: string | symbol): boolean {
    note(name, has);
    return Reflect.has(real, name);
  }
  function getOwnPropertyDescriptor(real: NodeJS.ProcessEnv, name: string | symbol): PropertyDescriptor | undefined {
    note(name, getOwnPropertyDescriptor);
    return Reflect.getOwnPropertyDescriptor(real, name);
  }
  // A copy, such as `{ ...process.env }`, may later be asked for a variable that is not set today.
  function ownKeys(real: NodeJS.ProcessEnv): (string | symbol)[] {
    note(allVariables, ownKeys);
    return Reflect.ownKeys(real);
  }
  const set = (real: NodeJS.ProcessEnv, name: string | symbol, value: unknown) => Reflect.set(real, name, value);
  process.env = new Proxy(process.env, { get, has, getOwnPropertyDescriptor, ownKeys, set });
}
