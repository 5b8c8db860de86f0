import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Cause } from "../rules/moving.ts";

type Method = (...values: unknown[]) => unknown;

const ownFolder = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
const localMethod = /^([gs]et(?!UTC|Time$|Milliseconds|Seconds)\w+|to(Date|Time|Locale\w*)?String)$/;
/** Text that names its zone, or is a date alone, which is read as UTC. */
const absoluteTime = /^\d{4}(-\d\d){0,2}$|(Z|GMT|UTC|\d ?[+-]\d\d:?\d\d)$/;

const isLibrary = (place: string) => /\bnode:|[/\\]node_modules[/\\]/.test(place) || !/:\d+:\d+/.test(place);
/** It reads the clock for its cache, on behalf of the line that imports a file. */
const isLoader = (place: string) => /[/\\]node_modules[/\\](tsx|esbuild)[/\\]/.test(place);

/** Logs each of the user's lines that reads the clock or the zone, also through a library, as `time CAUSE PATH:LINE`. */
export function logTimeReads(log: string, framesIn: (stack: string) => [file: string, line: number][]): void {
  const seen = new Set<string>();
  function note(cause: Cause): void {
    const isOurs = (frame: string) => frame.includes(ownFolder) || frame.includes(pathToFileURL(ownFolder).href);
    const frames = `${new Error().stack}`.split("\n").slice(1);
    const frame = frames.find((one) => isLoader(one) || !(isOurs(one) || isLibrary(one)));
    if (!frame || isLoader(frame) || seen.has(cause + frame)) return;
    seen.add(cause + frame);
    for (const [file, line] of framesIn(frame)) appendFileSync(log, `time ${cause} ${file}:${line}\n`);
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
