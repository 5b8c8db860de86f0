import { type DriftSign, driftSignsOf, type Profile, profileOf } from "../../core/drift/profile.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { BuildError } from "../../core/model/errors.ts";
import type { Source } from "../../core/model/source.ts";
import type { CaptureState } from "../../core/snapshots/retention.ts";
import { saveReading } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";

/** How many good captures make "usual", and how many unread ones a check catches up on. */
const usualCaptures = 5;
const mostUnread = 10;

/** The promoted build, ready to run. */
export interface Profiler {
  build: BuildRef;
  executor: Executor;
  signal?: AbortSignal;
}

export interface Seen {
  capture: CaptureState;
  reading?: Profile;
}

export interface History {
  /** About the latest capture. */
  findings: DriftSign[];
  latest?: Profile;
  lastGood?: Seen;
}

/**
 * Reads the last good captures again, and then judges each later one in turn. Today's build reads them all, so that
 * what differs is the site's doing. Only good captures join "usual", so a fault that goes on stays a fault.
 */
export async function readHistory(
  context: Context,
  source: Source,
  reader: Profiler,
  latest: CaptureState,
  earlier: CaptureState[],
): Promise<History> {
  const good: Required<Seen>[] = [];
  try {
    for (const capture of capturesToRead(latest, earlier)) {
      const reading = await readCapture(context, reader, capture);
      if (!reading) continue;
      const isSettled = capture !== latest && isKnownGood(capture);
      if (isSettled && isOutgrown(capture, reading)) continue;

      const usual = capture.accepted ? [reading] : good.slice(-usualCaptures).map((each) => each.reading);
      const findings = isSettled ? [] : driftSignsOf(reading, usual, source.allowEmpty);
      const drifted = findings.length > 0;
      // A settled capture keeps the reading of its day, which is what a chart should show.
      if (!isSettled || capture.drifted !== false) {
        saveReading(context.store, { capture: capture.id, build: reader.build.id, ...reading, drifted });
      }
      if (capture === latest) return { findings, latest: reading, lastGood: good.at(-1) };
      if (!drifted) good.push({ capture, reading });
    }
    return { findings: [], lastGood: good.at(-1) };
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    return { findings: [{ kind: "threw", sentence: `The promoted build cannot run: ${error.message}` }] };
  }
}

/** Oldest first: the last good ones, those that no check has read since, and the latest. All are whole. */
function capturesToRead(latest: CaptureState, earlier: CaptureState[]): CaptureState[] {
  const whole = earlier.filter((capture) => capture.whole);
  const lastRead = whole.findIndex(({ drifted, accepted }) => drifted !== null || accepted);
  const unread = (lastRead < 0 ? whole : whole.slice(0, lastRead)).slice(0, mostUnread);
  const known = whole.filter(isKnownGood).slice(0, usualCaptures);
  return [...(latest.whole ? [latest] : []), ...unread, ...known].reverse();
}

function isKnownGood({ drifted, accepted }: CaptureState): boolean {
  return drifted === false || accepted;
}

/** A parser that was mended for a new design may read little of the old one, and little must not become usual. */
function isOutgrown({ records: before }: CaptureState, { records }: Profile): boolean {
  return before !== null && before > 0 && records * 2 <= before;
}

/** Undefined when the build has no parser for the source. */
async function readCapture(context: Context, reader: Profiler, { id }: CaptureState): Promise<Profile | undefined> {
  const pages = await pagesOf(context, snapshotsOf(context.store, id));
  const { results } = await parsePages(context, reader.executor, reader.build, pages, { signal: reader.signal });
  const outcomes = results.map(({ outcome }) => outcome);
  return outcomes.every(({ kind }) => kind === "unsupported") ? undefined : profileOf(outcomes);
}
