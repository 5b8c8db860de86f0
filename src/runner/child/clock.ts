import type { Stage } from "../../core/model/page.ts";
import type { Instant } from "../../core/model/time.ts";
import { isTool, stackOf } from "./callers.ts";
import { loadingFile } from "./loading.ts";

/** Looking at a stack takes microseconds. Past this many reads on a page, the rest are taken to be the page's. */
const mostInspectedReads = 2000;

/** These only space out calls, or date a cache. On a clock that stands still, each call would wait longer than the last. */
const onRealTime =
  /[/\\]node_modules[/\\](bottleneck|p-queue|p-throttle|p-ratelimit|axios-rate-limit|throttled-queue|tsx)[/\\]/;

const RealDate = Date;
const realNow = Date.now;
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
  function now(): Instant {
    return read(now);
  }
  function apply(): string {
    return new RealDate(read(apply)).toString();
  }
  function construct(target: DateConstructor, values: unknown[], subclass: NewableFunction): object {
    return Reflect.construct(target, values.length > 0 ? values : [read(construct)], subclass);
  }
  const FrozenDate = new Proxy(RealDate, { apply, construct });
  RealDate.now = now;
  RealDate.prototype.constructor = FrozenDate;
  globalThis.Date = FrozenDate;
  freezeFormatters();
}

function freezeFormatters(): void {
  const { prototype } = Intl.DateTimeFormat;
  const realFormatOf = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  const realFormatToParts = prototype.formatToParts;
  Object.defineProperty(prototype, "format", {
    get() {
      const realFormat = realFormatOf?.call(this);
      const format = (date?: Date): string => realFormat(date === undefined ? read(format) : date);
      return format;
    },
  });
  prototype.formatToParts = function formatToParts(date) {
    return realFormatToParts.call(this, date === undefined ? read(formatToParts) : date);
  };
}

function read(callee: (...values: never[]) => unknown): Instant {
  const isInspected = hasLimiter || ++inspected <= mostInspectedReads;
  const caller = (isInspected && stackOf(callee, 1)[0]?.getFileName()) || "";
  if (onRealTime.test(caller)) {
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
