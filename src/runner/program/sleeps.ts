import { connect } from "node:net";
import timers from "node:timers/promises";
import { isMachinery, stackOf } from "../child/callers.ts";
import { ownHost } from "./browser.ts";

/** A driver polls with shorter sleeps than a second. */
const shortestCutMs = { own: 50, machinery: 1000 };

type Timer = NodeJS.Timeout & { _destroyed?: boolean };

/**
 * Lets the supervisor end a sleep early, once the program has nothing else to do. A sleep is a timer that only
 * resolves a promise. Any other may be a time limit, and runs its time.
 */
export function cutSleeps(port: number): void {
  const realSetTimeout = setTimeout;
  const others = new Map<Timer, number>();

  function ask(timer: Timer, due: number, wake: () => void): void {
    if (timer._destroyed) return;
    const socket = connect(port, "127.0.0.1")
      .on("error", () => {})
      .unref();
    socket.write(`GET /sleep?${Math.ceil(due - performance.now())} HTTP/1.1\r\nhost: ${ownHost}\r\n\r\n`);
    realSetTimeout(() => socket.destroy(), due - performance.now()).unref();
    socket.once("data", () => {
      socket.destroy();
      // Timers fire in their order, also when time is skipped.
      const earlier = [...others].filter(([other, at]) => at < due && !other._destroyed && other.hasRef());
      const last = Math.max(...earlier.map(([, at]) => at));
      if (earlier.length > 0) realSetTimeout(() => ask(timer, due, wake), last - performance.now() + 1).unref();
      else if (!timer._destroyed) {
        clearTimeout(timer);
        wake();
      }
    });
  }

  function apply(
    real: typeof setTimeout,
    self: unknown,
    values: [(...values: unknown[]) => void, number, ...unknown[]],
  ) {
    const [callback, ms, ...given] = values;
    const timer: Timer = Reflect.apply(real, self, values);
    const due = performance.now() + ms;
    const isResolver = ms >= shortestCutMs.own && callback.name === "" && String(callback).includes("[native code]");
    if (isResolver && (ms >= shortestCutMs.machinery || !isMachinery(stackOf(apply, 1)[0]?.getFileName() ?? ""))) {
      ask(timer, due, () => callback(...given));
    } else {
      if (others.size > 1000) for (const [other] of others) if (other._destroyed) others.delete(other);
      others.set(timer, due);
    }
    return timer;
  }

  globalThis.setTimeout = new Proxy(realSetTimeout, { apply });
  const realSleep = timers.setTimeout;
  timers.setTimeout = (ms, value, options) =>
    options ? realSleep(ms, value, options) : new Promise((resolve) => setTimeout(resolve, ms, value as never));
}
