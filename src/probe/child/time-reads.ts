import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Cause } from "../rules/moving.ts";

type Method = (...values: unknown[]) => unknown;

const ownFolder = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
const localMethod = /^([gs]et(?!UTC|Time$|Milliseconds|Seconds)\w+|to(Date|Time|Locale\w*)?String)$/;
/** Text that names its zone, or is a date alone, which is read as UTC. */
const absoluteTime = /^\d{4}(-\d\d){0,2}$|(Z|GMT|UTC|\d ?[+-]\d\d:?\d\d)$/;

const isLibrary = (place: string) => /^node:|[/\\]node_modules[/\\]/.test(place);
/** It reads the clock for its cache, on behalf of the line that imports a file. */
const isLoader = (place: string) => /[/\\]node_modules[/\\](tsx|esbuild)[/\\]/.test(place);

/** Logs each of the user's lines that reads the clock or the zone, also through a library, as `time CAUSE PATH:LINE`. */
export function logTimeReads(log: string): void {
  const seen = new Set<string>();
  function note(cause: Cause): void {
    // The stack as text has been through the source maps.
    const places = [...`${new Error().stack}`.matchAll(/^ +at (?:.*? \()?(?:async )?(.+):(\d+):\d+\)?$/gm)]
      .map(([, file = "", line]) => `${file.startsWith("file:") ? fileURLToPath(file) : file}:${line}`)
      .filter((place) => isLoader(place) || !(place.startsWith(ownFolder) || isLibrary(place)));
    const [place] = places;
    const entry = `time ${cause} ${place}\n`;
    if (!place || isLoader(place) || seen.has(entry)) return;
    seen.add(entry);
    appendFileSync(log, entry);
  }
  function watch(owner: object, name: string, causesOf: (values: unknown[]) => Cause[]): void {
    const methods = owner as Record<string, Method>;
    methods[name] = new Proxy(methods[name] as Method, {
      apply(target, self, values) {
        causesOf(name === "Date" ? [] : values).forEach(note);
        return Reflect.apply(target, self, values);
      },
      construct(target, values, subclass) {
        causesOf(values).forEach(note);
        return Reflect.construct(target, values, subclass);
      },
    });
  }

  const ofText = ([text]: unknown[]): Cause[] => (typeof text === "string" && !absoluteTime.test(text) ? ["zone"] : []);
  const ofOptions = ([, options]: unknown[]): Cause[] => (Object(options).timeZone ? [] : ["zone"]);
  for (const name of Object.getOwnPropertyNames(Date.prototype).filter((name) => localMethod.test(name))) {
    watch(Date.prototype, name, name.startsWith("toLocale") ? ofOptions : () => ["zone"]);
  }
  watch(Date, "now", () => ["clock"]);
  watch(Date, "parse", ofText);
  watch(Intl.DateTimeFormat.prototype, "formatToParts", ([date]) => (date === undefined ? ["clock"] : []));
  watch(Intl, "DateTimeFormat", ofOptions);
  watch(globalThis, "Date", (values) =>
    values.length === 0 ? ["clock"] : values.length > 1 ? ["zone"] : ofText(values),
  );
  Date.prototype.constructor = Date;

  const formatOf = Object.getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, "format")?.get;
  Object.defineProperty(Intl.DateTimeFormat.prototype, "format", {
    get() {
      const holder = { format: formatOf?.call(this) };
      watch(holder, "format", ([date]) => (date === undefined ? ["clock"] : []));
      return holder.format;
    },
  });
}
