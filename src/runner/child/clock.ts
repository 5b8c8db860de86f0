import { Script } from "node:vm";
import type { Stage } from "../../core/model/page.ts";
import type { Instant } from "../../core/model/time.ts";
import { isMachinery, isTool, stackOf } from "./callers.ts";
import { loadingFile } from "./loading.ts";

/** Looking at a stack takes microseconds. Past this many reads on a page, the rest are taken to be the page's. */
const mostInspectedReads = 2000;

type Realm = Pick<typeof globalThis, "Date" | "Intl"> & { Temporal?: Temporal };

/** As much of it as reads the clock. Node has it from version 26. */
interface Temporal {
  Now: Record<string, (zone?: unknown) => unknown>;
  Instant: { fromEpochMilliseconds(time: number): { toZonedDateTimeISO(zone: unknown): ZonedDateTime } };
}
type ZonedDateTime = Record<"toPlainDateTime" | "toPlainDate" | "toPlainTime", () => unknown>;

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
  const isNew = (part: object | undefined): part is object => Object(part) === part && !frozen.has(part as object);
  if (isNew(realm.Date)) freezeDate(realm);
  if (isNew(realm.Intl)) freezeFormatters(realm.Intl);
  if (isNew(realm.Temporal)) freezeTemporal(realm.Temporal);
  for (const part of [realm.Date, realm.Intl, realm.Temporal]) if (isNew(part)) frozen.add(part);
}

function freezeDate(realm: Realm): void {
  const RealDate = realm.Date;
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
  Object.defineProperty(realm, "Date", { value: FrozenDate, writable: true, configurable: true, enumerable: false });
}

function freezeTemporal({ Now, Instant }: Temporal): void {
  const zoned = (time: Instant, zone: unknown = process.env.TZ) =>
    Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);
  const readings: Record<string, (time: Instant, zone?: unknown) => unknown> = {
    instant: (time) => Instant.fromEpochMilliseconds(time),
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (time, zone) => zoned(time, zone).toPlainDateTime(),
    plainDateISO: (time, zone) => zoned(time, zone).toPlainDate(),
    plainTimeISO: (time, zone) => zoned(time, zone).toPlainTime(),
  };
  for (const [name, reading] of Object.entries(readings)) {
    Now[name] = function now(zone) {
      return reading(read(now), zone);
    };
  }
}

function freezeFormatters({ DateTimeFormat: { prototype } }: typeof Intl): void {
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
