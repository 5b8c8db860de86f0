import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { pathFrom, realPath } from "../../builds/paths.ts";
import { prepareBuild } from "../../builds/prepare.ts";
import { displayName } from "../../config/yaml-file.ts";
import type { Build, BuildRef } from "../../core/build.ts";
import { entryOf, groupBy, spread } from "../../core/collections.ts";
import { recordsOf } from "../../core/compare/compare.ts";
import { reported } from "../../core/findings.ts";
import type { Outcome } from "../../core/outcome.ts";
import {
  type BuildClockReport,
  buildClockReport,
  type Cause,
  type ClockRead,
  MovingFields,
} from "../../core/probe/moving.ts";
import { CannotTell } from "../../core/probe/report.ts";
import { type Stage, stagesFrom } from "../../core/probe/stages.ts";
import type { Page, RunResult } from "../../core/run.ts";
import type { Instant } from "../../core/time.ts";
import { clip, formatCount, listSome } from "../../core/words.ts";
import { Bench, type Surroundings, withBench } from "./bench.ts";
import { inLanes, laneNumbers } from "./lanes.ts";
import { type Material, type PageChoice, withMaterial } from "./material.ts";
import { withScratch } from "./scratch.ts";
import type { ProbeOptions, Subject } from "./subject.ts";

export interface BuildClockRequest extends PageChoice {
  /** Where the stages start. Without it, at the newest page. */
  now?: Instant;
  timezone: string;
  zones: string[];
  allow: string[];
  mostPages: number;
  jobs?: number;
}

/** Parses the same pages at each stage, in new processes, and lists what moved. */
export function probeBuildClock(
  subject: Subject,
  ref: BuildRef,
  request: BuildClockRequest,
  options: ProbeOptions,
): Promise<BuildClockReport> {
  return withScratch(subject.builds, (scratch) =>
    withMaterial(subject, ref, request, scratch, async (material) => {
      const build = await prepareBuild(ref, subject.builds);
      return compareStages(
        { context: material.context, scratch, signal: options.signal },
        build,
        material,
        request,
        options,
      );
    }),
  );
}

async function compareStages(
  around: Surroundings,
  build: Build,
  material: Material,
  request: BuildClockRequest,
  { onProgress }: ProbeOptions,
): Promise<BuildClockReport> {
  const { parser, compare } = around.context.config;
  const all = [...material.golden, ...material.snapshots].map(({ page }) => page);
  const pages = sampleOf(all, request.mostPages);
  const start = request.now ?? pages.reduce((latest, { now }) => Math.max(latest, now), 0);
  const stages = stagesFrom(start, request.timezone, request.zones);
  const newFields = () =>
    new MovingFields(
      pages.map(({ url }) => url),
      { key: parser.key, rules: compare },
      request.allow,
    );

  const logged = new Set<string>();
  const parseAt = (change: Partial<Page>, settings = {}) =>
    withBench(new Bench(around, build, settings), async (bench): Promise<Outcome[]> => {
      const staged = pages.map((page) => ({ ...page, ...change }));
      const result = await bench.parse(staged);
      requireStaged(staged, result);
      for (const line of result.lines) logged.add(line);
      return result.results.map(({ outcome }) => outcome);
    });
  // Watching for reads is slow, so only one run does.
  const watching = { SWEEPGATE_PROBE_TIME: "1" };
  const atHome = new Map<Instant, Promise<Outcome[]>>();
  const homeAt = (now: Instant) => entryOf(atHome, now, () => parseAt({ now }));

  onProgress("Parsing", 0, stages.length);
  const [asStored, again] = await Promise.all([parseAt({}), parseAt({}, watching)]);
  if (asStored.every((outcome) => recordsOf(outcome).length === 0)) {
    throw new CannotTell(
      "The build gives no record on any page, so no field could move. See why with `sweepgate try`.",
    );
  }
  const unsteady = newFields();
  unsteady.add({ stage: "", cause: "clock", before: asStored, after: again });
  const unstable = unsteady.list().map(({ field }) => field);
  if (unstable.length > 0) {
    throw new CannotTell(
      `Two runs at the same time disagree on ${listSome(unstable)}. Make that steady, or list it in compare.ignore.`,
    );
  }

  const contrastsAt = async ({ name: stage, now, timezone }: Stage) => {
    const home = await homeAt(now);
    if (timezone === request.timezone) return [{ stage, cause: "clock" as const, before: asStored, after: home }];
    return [{ stage, cause: "zone" as const, before: home, after: await parseAt({ now, timezone }) }];
  };
  const lanes = laneNumbers(request.jobs ?? availableParallelism());
  const moving = newFields();
  for (const contrast of (
    await inLanes(lanes, stages, contrastsAt, (...count) => onProgress("Parsing", ...count))
  ).flat()) {
    moving.add(contrast);
  }

  const sampled = `${formatCount(pages.length)} of ${formatCount(all.length)} pages were used. Raise --pages for more.`;
  return buildClockReport(reported(build.ref), {
    pages: pages.length,
    stages: stages.map(({ name }) => name),
    fields: moving.list(),
    lines: readsIn(logged, build, parser.adapter),
    notes: [
      ...(pages.length < all.length ? [sampled] : []),
      ...(parser.command ? ["The lines that read the clock are found only in JavaScript and TypeScript."] : []),
    ],
  });
}

/** Some pages of every source. */
function sampleOf(pages: Page[], most: number): Page[] {
  if (pages.length <= most) return pages;
  const sources = [...groupBy(pages, ({ source }) => source).values()];
  return sources.flatMap((own) => spread(own, Math.ceil(most / sources.length)));
}

function requireStaged(pages: Page[], { results, trace }: RunResult): void {
  const isOff = results.some(({ staged, outcome }, index) => {
    // A process that hung or crashed could not say, and its outcome differs anyway.
    if (!staged) return outcome.kind !== "failure";
    return staged.now !== pages[index]?.now || staged.timezone !== pages[index]?.timezone;
  });
  if (!isOff && !trace.notPinned.some((pin) => pin === "clock" || pin === "zone")) return;
  throw new CannotTell(
    "The staged clock did not take effect: the parser's process found another time or zone. " +
      "Stop the parser from setting TZ or replacing Date. A parser.command must pin both.",
  );
}

function readsIn(logged: Set<string>, build: Build, adapter: string | undefined): ClockRead[] {
  const reads = new Map<string, ClockRead>();
  for (const entry of [...logged].sort()) {
    const [, cause, path = "", line] = /^time (\w+) (.+):(\d+)$/.exec(entry) ?? [];
    const isAdapter = adapter !== undefined && path === realPath(adapter);
    const file = isAdapter ? displayName(adapter) : pathFrom(build.root, path);
    if (!isAdapter && !Object.hasOwn(build.files, file)) continue;
    const textOf = () => readFileSync(path, "utf8").split("\n")[Number(line) - 1]?.trim() ?? "";
    const read = entryOf(reads, `${file}:${line}`, () => ({
      file,
      line: Number(line),
      reads: [],
      text: clip(textOf(), 160),
    }));
    read.reads.push(cause as Cause);
  }
  return [...reads.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
}
