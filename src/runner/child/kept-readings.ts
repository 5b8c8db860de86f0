import type { Debugger, Session } from "node:inspector";
import { LineIndex } from "../../core/model/line-index.ts";
import type { Instant } from "../../core/model/time.ts";
import { isInPackage } from "../../system/paths.ts";
import type { KeptReading } from "../protocol.ts";
import { isTool } from "./callers.ts";
import { type Flow, flowOf } from "./reading-flow.ts";

// What a module reads from the clock as it loads stays with the process, and is wrong for a page of another instant.
// Most such readings are never used. So each is followed through its file, V8's debugger tells us when a statement
// that uses it runs, and only then is it reported.

/** These give their caller what they read, and keep none of it. */
const dateLibrary = /[/\\]node_modules[/\\](dayjs|moment(-timezone)?|luxon|date-fns)[/\\]/;
/** Lodash times how often it names a function, and jsbn stirs the time into its random numbers. */
const bystander = /[/\\]node_modules[/\\](lodash[^/\\]*|jsbn)[/\\]/;
const longestFollowedScript = 200_000;
const mostBreakpoints = 200;

let kept: KeptReading[] = [];
const followed = new Set<string>();
const scripts: Debugger.ScriptParsedEventDataType[] = [];
const breakpoints = new Map<string, KeptReading[]>();
/** `scriptsSeen` counts those of `scripts` that do not name it. */
const exported = new Set<{ name: string; home: string; reading: KeptReading; scriptsSeen: number }>();
let session: Session | undefined;

/** `frames` lead from the call that read the clock to the top level of a module. */
export function followReading(frames: NodeJS.CallSite[], now: Instant): void {
  const files = frames.map((frame) => frame.getFileName() ?? "");
  if (bystander.test(files[0] ?? "")) return;
  const byLibrary = files.length > 0 && files.every((file) => !file || isTool(file) || isInPackage(file));
  const reading = { from: now, until: now + 1, byLibrary };
  const caller = frames[files.findIndex((file) => !dateLibrary.test(file))];
  const key = `${now} ${caller?.getScriptHash()} ${caller?.getPosition()}`;
  if (followed.has(key)) return;
  followed.add(key);

  session ??= openDebugger();
  const script = scripts.findLast(({ hash }) => hash === caller?.getScriptHash());
  if (!caller || !script || isTool(script.url) || (script.length ?? 0) > longestFollowedScript) {
    kept.push(reading);
    return;
  }
  const source = sourceOf(script);
  const flow = flowOf(source, caller.getPosition());
  if (flow.escapes.has("all") || !watchUsers(script, source, flow, reading)) kept.push(reading);
  for (const getter of flow.escapes) if (getter !== "all") kept.push({ ...reading, ...yearAround(now, getter) });
  for (const name of flow.exported) exported.add({ name, home: script.scriptId, reading, scriptsSeen: 0 });
}

/** The readings that have come into use since the last call. */
export function takeKeptReadings(): KeptReading[] {
  for (const entry of exported) {
    const { name, home, reading, scriptsSeen } = entry;
    const mayImport = ({ scriptId, url }: (typeof scripts)[number]) =>
      scriptId !== home && !isTool(url) && (reading.byLibrary || !isInPackage(url));
    entry.scriptsSeen = scripts.length;
    if (!scripts.slice(scriptsSeen).some((script) => mayImport(script) && sourceOf(script).includes(name))) continue;
    exported.delete(entry);
    kept.push(reading);
  }
  const taken = kept;
  kept = [];
  return taken;
}

/** False when some use cannot be watched. */
function watchUsers(
  { scriptId }: { scriptId: string },
  source: string,
  { users }: Flow,
  reading: KeptReading,
): boolean {
  const lines = new LineIndex(source);
  const locate = (offset: number) => {
    const [line, columnNumber] = lines.positionOf(offset);
    return { scriptId, lineNumber: line - 1, columnNumber };
  };
  if (users.length > mostBreakpoints) return false;
  return users.every(({ start, end }) => {
    const range = { start: locate(start), end: locate(end), restrictToFunction: true };
    const { locations = [] } = ask<{ locations: Debugger.Location[] }>("getPossibleBreakpoints", range);
    for (const location of locations.slice(0, mostBreakpoints)) {
      const place = placeOf(location);
      if (!breakpoints.has(place)) ask("setBreakpoint", { location });
      breakpoints.set(place, [...(breakpoints.get(place) ?? []), reading]);
    }
    return locations.length > 0 && locations.length <= mostBreakpoints;
  });
}

function openDebugger(): Session {
  session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.push(params));
  session.on("Debugger.paused", ({ params: { hitBreakpoints = [], callFrames } }) => {
    const place = callFrames[0] ? placeOf(callFrames[0].location) : "";
    kept.push(...(breakpoints.get(place) ?? []));
    breakpoints.delete(place);
    for (const breakpointId of hitBreakpoints) ask("removeBreakpoint", { breakpointId });
    ask("resume");
  });
  ask("enable");
  return session;
}

/** Within one thread, the debugger answers before `post` returns. */
function ask<T>(method: string, parameters: object = {}): Partial<T> {
  let answer: object | undefined;
  session?.post(`Debugger.${method}`, parameters, (_error, result) => {
    answer = result;
  });
  return answer ?? {};
}

function sourceOf({ scriptId }: { scriptId: string }): string {
  return ask<{ scriptSource: string }>("getScriptSource", { scriptId }).scriptSource ?? "";
}

function placeOf({ scriptId, lineNumber, columnNumber }: Debugger.Location): string {
  return `${scriptId} ${lineNumber} ${columnNumber}`;
}

function yearAround(now: Instant, getter: "getFullYear" | "getUTCFullYear"): Pick<KeptReading, "from" | "until"> {
  const year = new Date(now)[getter]();
  const startOf = (year: number) => (getter === "getFullYear" ? new Date(year, 0).getTime() : Date.UTC(year, 0));
  return { from: startOf(year), until: startOf(year + 1) };
}
