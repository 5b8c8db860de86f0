import type { Instant } from "../../core/model/time.ts";

// Has each way to read the time ask `read`. A browser's pages and a probed command get these functions as text, so each
// uses nothing from outside itself.

export type Realm = Pick<typeof globalThis, "Date" | "Intl"> & { Temporal?: Temporal };

/** `callee` is the function that was asked for the time. */
export type ReadClock = (callee: (...values: never[]) => unknown) => Instant;

/** As much of it as reads the clock. Node has it from version 26. */
interface Temporal {
  Now: Record<string, (zone?: unknown) => unknown>;
  Instant: { fromEpochMilliseconds(time: number): { toZonedDateTimeISO(zone: unknown): ZonedDateTime } };
}
type ZonedDateTime = Record<"toPlainDateTime" | "toPlainDate" | "toPlainTime", () => unknown>;

export const clockRedirects = { Date: redirectDate, Intl: redirectFormatters, Temporal: redirectTemporal };

function redirectDate(realm: Realm, read: ReadClock): void {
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
  const OurDate = new Proxy(RealDate, { apply, construct });
  RealDate.now = now;
  RealDate.prototype.constructor = OurDate;
  Object.defineProperty(realm, "Date", { value: OurDate, writable: true, configurable: true, enumerable: false });
}

function redirectFormatters(realm: Realm, read: ReadClock): void {
  const { prototype } = realm.Intl.DateTimeFormat;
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

function redirectTemporal(realm: Realm, read: ReadClock): void {
  if (!realm.Temporal) return;
  const { Now, Instant } = realm.Temporal;
  const zoned = (time: Instant, zone: unknown = process.env.TZ ?? Now.timeZoneId?.()) =>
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
