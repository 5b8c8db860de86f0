import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { prepareBuild } from "../../builds/prepare.ts";
import { displayName } from "../../config/yaml-file.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import { entryOf, groupBy, spread } from "../../core/model/collections.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { RunResult } from "../../core/model/run.ts";
import { traceOf } from "../../core/model/run.ts";
import type { Instant } from "../../core/model/time.ts";
import { clip, formatCount, plural } from "../../core/text/words.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { pathFrom, realPath } from "../../system/paths.ts";
import { Harness, type HarnessOptions, withHarness } from "../job/harness.ts";
import { type PageChoice, type ProbePages, withProbePages } from "../job/pages.ts";
import { withScratch } from "../job/scratch.ts";
import { inSlots, slotNumbers } from "../job/slots.ts";
import type { ProbeOptions, ProbeSubject } from "../job/subject.ts";
import {
  type BuildClockReport,
  buildClockReport,
  type Cause,
  type ClockRead,
  type Contrast,
  canContrast,
  movingFields,
  requireComparable,
} from "../rules/moving.ts";
import { CannotTell } from "../rules/report.ts";
import { type ClockSetting, stagesFrom } from "../rules/stages.ts";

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
  subject: ProbeSubject,
  ref: BuildRef,
  request: BuildClockRequest,
  options: ProbeOptions,
): Promise<BuildClockReport> {
  return withScratch(subject.builds, (scratch) =>
    withProbePages(subject, ref, request, scratch, async (probePages) => {
      const harnessOptions = { context: probePages.context, scratch, signal: options.signal };
      const build = await prepareBuild(ref, subject.builds);
      return compareStages(harnessOptions, build, probePages, request, options);
    }),
  );
}

async function compareStages(
  harnessOptions: HarnessOptions,
  build: Build,
  probePages: ProbePages,
  request: BuildClockRequest,
  { onProgress }: ProbeOptions,
): Promise<BuildClockReport> {
  const { parser, compare } = harnessOptions.context.config;
  const settings = { key: parser.key, rules: compare };
  const all = [...probePages.golden, ...probePages.snapshots].map(({ page }) => page);
  const pages = sampleOf(all, request.mostPages);
  const start = request.now ?? pages.reduce((latest, { now }) => Math.max(latest, now), 0);
  const stages = stagesFrom(start, request.timezone, request.zones);
  const runs = new StagedRuns(harnessOptions, build, pages);

  onProgress("Parsing", 0, stages.length);
  const [asStored, again] = await Promise.all([runs.parse({}), runs.parse({}, { watchesTime: true })]);
  requireComparable(asStored, again, settings);

  const contrastAt = async ({ name: stage, now, timezone }: ClockSetting): Promise<Contrast> => {
    const home = await runs.atHome(now);
    if (timezone === request.timezone) return { stage, cause: "clock", before: asStored, after: home };
    return { stage, cause: "zone", before: home, after: await runs.parse({ now, timezone }) };
  };
  const slots = slotNumbers(request.jobs ?? availableParallelism());
  const contrasts = await inSlots(slots, stages, contrastAt, (...count) => onProgress("Parsing", ...count));

  const compared = asStored.filter(canContrast).length;
  const urls = pages.map(({ url }) => url);
  const notes = [
    pages.length < all.length &&
      `${formatCount(pages.length)} of ${formatCount(all.length)} pages were used. Raise --pages for more.`,
    compared < pages.length &&
      `No field could move on ${plural(pages.length - compared, "page")} where the build fails, has no parser or lacks a response.`,
    parser.command !== undefined && "The lines that read the clock are found only in JavaScript and TypeScript.",
  ];
  return buildClockReport(reported(build.ref), {
    pages: compared,
    stages: stages.map(({ name }) => name),
    fields: movingFields(contrasts, urls, settings, request.allow),
    lines: readsIn(runs.logged, build, parser.adapter),
    notes: notes.filter((note) => note !== false),
  });
}

/** Parses the same pages at other times and in other zones, each time in a new process. */
class StagedRuns {
  /** What the processes logged of their reads of the clock and zone. */
  readonly logged = new Set<string>();
  readonly #harnessOptions: HarnessOptions;
  readonly #build: Build;
  readonly #pages: Page[];
  readonly #atHome = new Map<Instant, Promise<Outcome[]>>();

  constructor(harnessOptions: HarnessOptions, build: Build, pages: Page[]) {
    this.#harnessOptions = harnessOptions;
    this.#build = build;
    this.#pages = pages;
  }

  /** Watching for reads is slow, so only one run should. */
  parse(change: Partial<Page>, { watchesTime = false } = {}): Promise<Outcome[]> {
    const staged = this.#pages.map((page) => ({ ...page, ...change }));
    const environment = watchesTime ? { SWEEPGATE_PROBE_TIME: "1" } : {};
    return withHarness(new Harness(this.#harnessOptions, this.#build, environment), async (harness) => {
      const result = await harness.parse(staged);
      requireStaged(staged, result);
      for (const line of result.lines) this.logged.add(line);
      return result.results.map(({ outcome }) => outcome);
    });
  }

  /** Each page in its own zone. Several stages share one instant, and so one run. */
  atHome(now: Instant): Promise<Outcome[]> {
    return entryOf(this.#atHome, now, () => this.parse({ now }));
  }
}

/** Some pages of every source. */
function sampleOf(pages: Page[], most: number): Page[] {
  if (pages.length <= most) return pages;
  const sources = [...groupBy(pages, ({ source }) => source).values()];
  return sources.flatMap((own) => spread(own, Math.ceil(most / sources.length)));
}

function requireStaged(pages: Page[], { results, runs }: RunResult): void {
  const isOff = results.some(({ staged, outcome }, index) => {
    // A process that hung or crashed could not say, and its outcome differs anyway.
    if (!staged) return outcome.kind !== "failure";
    return staged.now !== pages[index]?.now || staged.timezone !== pages[index]?.timezone;
  });
  if (!isOff && !traceOf({ runs }).notPinned.some((pin) => pin === "clock" || pin === "zone")) return;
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
