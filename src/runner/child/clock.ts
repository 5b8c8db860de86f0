import type { Stage } from "../../core/model/page.ts";
import type { Instant } from "../../core/model/time.ts";
import type { ClockReads } from "../protocol.ts";
import { isTool, userStack } from "./callers.ts";
import { followReading } from "./kept-readings.ts";

/** Deep enough to reach from inside a date library to the user's own calls. */
const stackDepth = 12;
/** Naming a stack takes microseconds. Past this many reads on a page, the rest are counted together. */
const mostNamedReads = 2000;

/** These only space out calls. On a clock that stands still, each call would wait longer than the last. */
const limiters =
  /[/\\]node_modules[/\\](bottleneck|p-queue|p-throttle|p-ratelimit|axios-rate-limit|throttled-queue)[/\\]/;

const RealDate = Date;
const realNow = Date.now;
let hasLimiter = false;
let instant: Instant = 0;
let reads: ClockReads = {};
let namedReads = 0;
let isSettingUp = true;

export function setClock(now: Instant): void {
  instant = now;
}

/** Until this is called, every reading is one that the process may keep. */
export function endSetUp(): void {
  isSettingUp = false;
}

export function takeClockReads(): ClockReads {
  const taken = reads;
  reads = {};
  namedReads = 0;
  return taken;
}

/** Replaces each way to read the time, once and before any import, so that a captured `Date.now` is ours too. */
export function freezeClock(): void {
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
  if ((hasLimiter || namedReads < mostNamedReads) && limiters.test(userStack(callee, 1)?.[0]?.getFileName() ?? "")) {
    hasLimiter = true;
    return realNow();
  }
  const frames = ++namedReads > mostNamedReads ? [] : userStack(callee, stackDepth);
  if (!frames || isZoneCheck(frames[0])) return instant;
  const loader = frames.findIndex((frame) => frame.getFileName()?.startsWith("node:internal/modules/"));
  if (loader >= 0 || isSettingUp) {
    followReading(loader >= 0 ? frames.slice(0, loader) : frames, instant);
  } else {
    const stack = nameOf(frames);
    reads[stack] = (reads[stack] ?? 0) + 1;
  }
  return instant;
}

/** Luxon formats the present once for each zone, only to see whether that throws. It would pass for a kept reading. */
function isZoneCheck(caller: NodeJS.CallSite | undefined): boolean {
  return caller?.getFunctionName() === "isValidZone" && /[/\\]luxon[/\\]/.test(caller.getFileName() ?? "");
}

/** What lies below the user's code depends on what was awaited, such as a first import. */
function nameOf(frames: NodeJS.CallSite[]): string {
  const own = frames.filter((frame) => !frame.isAsync() && !isTool(frame.getFileName() ?? "node:"));
  return own.map((frame) => frame.getPosition()).join() || "many";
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
