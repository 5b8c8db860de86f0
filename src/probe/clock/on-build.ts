import { availableParallelism } from "node:os";
import type { BuildRef } from "../../core/model/build.ts";
import { entryOf, groupBy, spread } from "../../core/model/collections.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { type RunResult, traceOf } from "../../core/model/run.ts";
import type { Instant } from "../../core/model/time.ts";
import { proveStaged, stagingFault } from "../../core/proof/staged.ts";
import { formatCount, plural } from "../../core/text/words.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { type Executor, withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { type PageChoice, type ProbePages, withProbePages } from "../job/pages.ts";
import { withScratch } from "../job/scratch.ts";
import { inSlots, slotNumbers } from "../job/slots.ts";
import type { ProbeOptions, ProbeSubject } from "../job/subject.ts";
import {
  type BuildClockReport,
  buildClockReport,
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

/** Parses the same pages at each stage, in fresh modules, and lists what moved. */
export function probeBuildClock(
  subject: ProbeSubject,
  ref: BuildRef,
  request: BuildClockRequest,
  options: ProbeOptions,
): Promise<BuildClockReport> {
  return withScratch(subject.builds, (scratch) =>
    withProbePages(subject, ref, request, scratch, (probePages) =>
      withLocalExecutor(probePages.context, (executor) => compareStages(executor, ref, probePages, request, options)),
    ),
  );
}

async function compareStages(
  executor: Executor,
  build: BuildRef,
  probePages: ProbePages,
  request: BuildClockRequest,
  { onProgress, signal }: ProbeOptions,
): Promise<BuildClockReport> {
  const { parser, compare } = probePages.context.config;
  const settings = { key: parser.key, rules: compare };
  const all = [...probePages.golden, ...probePages.snapshots].map(({ page }) => page);
  const pages = sampleOf(all, request.mostPages);
  const start = request.now ?? pages.reduce((latest, { now }) => Math.max(latest, now), 0);
  const stages = stagesFrom(start, request.timezone, request.zones);
  const parse = async (change: Partial<Page>): Promise<Outcome[]> => {
    const staged = pages.map((page) => ({ ...page, ...change }));
    const result = await executor.run({ build, instrument: false, fresh: true, pages: staged }, { signal });
    requireStaged(staged, result);
    return result.results.map(({ outcome }) => outcome);
  };

  onProgress("Parsing", 0, stages.length);
  const [asStored, again] = await Promise.all([parse({}), parse({})]);
  requireComparable(asStored, again, settings);

  // Each page in its own zone. Several stages share one instant, and so one run.
  const atHome = new Map<Instant, Promise<Outcome[]>>();
  const contrastAt = async ({ name: stage, now, timezone }: ClockSetting): Promise<Contrast> => {
    const home = await entryOf(atHome, now, () => parse({ now }));
    if (timezone === request.timezone) return { stage, cause: "clock", before: asStored, after: home };
    return { stage, cause: "zone", before: home, after: await parse({ now, timezone }) };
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
  ];
  return buildClockReport(reported(build), {
    pages: compared,
    stages: stages.map(({ name }) => name),
    fields: movingFields(contrasts, urls, settings, request.allow),
    notes: notes.filter((note) => note !== false),
  });
}

/** Some pages of every source. */
function sampleOf(pages: Page[], most: number): Page[] {
  if (pages.length <= most) return pages;
  const sources = [...groupBy(pages, ({ source }) => source).values()];
  return sources.flatMap((own) => spread(own, Math.ceil(most / sources.length)));
}

function requireStaged(pages: Page[], { results, runs }: RunResult): void {
  const trace = traceOf({ runs });
  const fault = results.map(({ staged }, index) => stagingFault(pages[index] as Page, staged)).find(Boolean);
  const { ok, detail } = proveStaged({ baseline: trace, candidate: trace }, fault);
  if (!ok) throw new CannotTell(detail);
  if (trace.notPinned.some((pin) => pin === "clock" || pin === "zone")) {
    throw new CannotTell(
      "The staged clock did not take effect. A parser.command must pin both the clock and the zone.",
    );
  }
}
