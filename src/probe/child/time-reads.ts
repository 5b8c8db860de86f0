import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Cause } from "../rules/moving.ts";

type Method = (...values: unknown[]) => unknown;

const ownFolder = dirname(dirname(dirname(fileURLToPath(import.meta.url))));
const localMethod = /^([gs]et(?!UTC|Time$|Milliseconds|Seconds)\w+|to(Date|Time|Locale\w*)?String)$/;
/** Text that names its zone, or is a date alone, which is read as UTC. */
const absoluteTime = /^\d{4}(-\d\d){0,2}$|(Z|GMT|UTC|\d ?[+-]\d\d:?\d\d)$/;

const isOurs = (place: string) => place.includes(ownFolder) || place.includes(pathToFileURL(ownFolder).href);
const isLibrary = (place: string) => /\bnode:|[/\\]node_modules[/\\]/.test(place) || !/:\d+:\d+/.test(place);
/** It reads the clock for its cache, on behalf of the line that imports a file. */
const isLoader = (place: string) => /[/\\]node_modules[/\\](tsx|esbuild)[/\\]/.test(place);

/** What runner/child/build.ts lends us. */
interface Gate {
  watchClock(listener: () => void): void;
  framesIn(stack: string): [file: string, line: number][];
}

/** Logs each of the user's lines that reads the clock or the zone, also through a library, as `time CAUSE PATH:LINE`. */
export function logTimeReads(log: string, { watchClock, framesIn }: Gate): void {
  const seen = new Set<string>();
  function note(cause: Cause): void {
    const frames = `${new Error().stack}`.split("\n").slice(1);
    const frame = frames.find((one) => isLoader(one) || !(isOurs(one) || isLibrary(one)));
    if (!frame || isLoader(frame) || seen.has(cause + frame)) return;
    seen.add(cause + frame);
    for (const [file, line] of framesIn(frame)) appendFileSync(log, `time ${cause} ${file}:${line}\n`);
  }
  function watchZone(owner: object, name: string, readsZone: (values: unknown[]) => boolean): void {
    const methods = owner as Record<string, Method>;
    methods[name] = new Proxy(methods[name] as Method, {
      apply(target, self, values) {
        if (readsZone(values)) note("zone");
        return Reflect.apply(target, self, values);
      },
      construct(target, values, subclass) {
        if (readsZone(values)) note("zone");
        return Reflect.construct(target, values, subclass);
      },
    });
  }

  // Room for our own frames, and a library's, above the user's line.
  Error.stackTraceLimit = 30;
  watchClock(() => note("clock"));
  const isLocalText = ([text]: unknown[]) => typeof text === "string" && !absoluteTime.test(text);
  const namesNoZone = ([, options]: unknown[]) => !Object(options).timeZone;
  for (const name of Object.getOwnPropertyNames(Date.prototype).filter((name) => localMethod.test(name))) {
    watchZone(Date.prototype, name, name.startsWith("toLocale") ? namesNoZone : () => true);
  }
  watchZone(Date, "parse", isLocalText);
  watchZone(Intl, "DateTimeFormat", namesNoZone);
  watchZone(globalThis, "Date", (values) => values.length > 1 || isLocalText(values));
  Date.prototype.constructor = Date;
}
