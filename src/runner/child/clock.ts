import { Script } from "node:vm";
import type { Stage } from "../../core/model/page.ts";
import type { Instant } from "../../core/model/time.ts";
import { isMachinery, isTool, stackOf } from "./callers.ts";
import { loadingFile } from "./loading.ts";
import { clockRedirects, type Realm } from "./redirect-clock.ts";

/** Looking at a stack takes microseconds. Past this many reads on a page, the rest are taken to be the page's. */
const mostInspectedReads = 2000;

const realNow = Date.now;
const frozen = new WeakSet<object>();
let hasLimiter = false;
let instant: Instant = 0;
let inspected = 0;
let reads = 0;
let isOwn: (path: string) => boolean;

export function setClock(now: Instant): void {
  instant = now;
}

/** How often the build read the clock since the last call. What a package reads for itself as it loads is left out. */
export function takeClockReads(): number {
  const taken = reads;
  reads = inspected = 0;
  return taken;
}

/** Replaces each way to read the time, once and before any import, so that a captured `Date.now` is ours too. */
export function freezeClock(isOwnCode: typeof isOwn): void {
  isOwn = isOwnCode;
  freezeRealm(globalThis);
  freezeContexts();
  // Added to `performance.now()`, it gives the time of day.
  function timeOrigin(): number {
    return read(timeOrigin) - performance.now();
  }
  Object.defineProperty(performance, "timeOrigin", { get: timeOrigin, configurable: true });
}

/** A page's own script is often run in a `vm` context, by jsdom too, and each context has a `Date` of its own. */
function freezeContexts(): void {
  const { runInContext } = Script.prototype;
  const realmOf = new Script("this");
  const known = new WeakSet<object>();
  Script.prototype.runInContext = function (context, options) {
    if (!known.has(context)) freezeRealm(runInContext.call(realmOf, context));
    known.add(context);
    return runInContext.call(this, context, options);
  };
}

/** A context may have been handed ours, which are frozen already. */
function freezeRealm(realm: Realm): void {
  for (const name of ["Date", "Intl", "Temporal"] as const) {
    if (Object(realm[name]) !== realm[name] || frozen.has(realm[name] as object)) continue;
    clockRedirects[name](realm, read);
    frozen.add(realm[name] as object);
  }
}

function read(callee: (...values: never[]) => unknown): Instant {
  const isInspected = hasLimiter || ++inspected <= mostInspectedReads;
  const caller = (isInspected && stackOf(callee, 1)[0]?.getFileName()) || "";
  if (isMachinery(caller)) {
    hasLimiter ||= !isTool(caller);
    return realNow();
  }
  if (!isTool(caller) && isOwn(loadingFile() ?? "")) reads++;
  return instant;
}

const zones = new Map<string, string>();

/** The clock and zone that a parser would find. A zone with two names goes by the one that was asked for. */
export function readStage(expectedZone: string): Stage {
  const setting = `${process.env.TZ}`;
  if (!zones.has(setting)) {
    const nameOf = (timeZone?: string) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    const found = nameOf();
    zones.set(setting, found === expectedZone || found === nameOf(expectedZone) ? expectedZone : `${found}`);
  }
  return { now: Date.now(), timezone: zones.get(setting) ?? setting };
}
