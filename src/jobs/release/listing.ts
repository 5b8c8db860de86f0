import { sourceOf } from "../../config/config.ts";
import { describeOutcome } from "../../core/compare/compare.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Instant } from "../../core/model/time.ts";
import { isGood } from "../../core/snapshots/retention.ts";
import { clip } from "../../core/text/words.ts";
import { readResult } from "../../store/outcomes.ts";
import { captureStates, listReadings } from "../../store/readings.ts";
import { capturedSources, lastSeen, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { OutcomeCache } from "../parsing/cache.ts";
import type { Executor } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parseInto } from "../parsing/parse.ts";
import { fixturesOf } from "../snapshots/fixtures.ts";
import type { Reader } from "./reader.ts";

// What is listed now: which sources a build scrapes, their newest good pages, and what it reads there.

export interface Parsing {
  executor: Executor;
  signal?: AbortSignal;
}

/**
 * The ids of those in its config, and of those that live on imports alone. One of the latter is new, and not its own,
 * where the config lists others, and only another config lists this one.
 */
export function sourcesOf({ context, setAside }: Reader, otherConfigs: readonly Context[]): string[] {
  const { store, config } = context;
  const lists = ({ config }: Context, id: string) => config.sources.some((source) => source.id === id);
  const imported = capturedSources(store).filter((id) => {
    if (lists(context, id)) return false;
    if (config.sources.length > 0 && otherConfigs.some((other) => lists(other, id))) return false;
    const captures = captureStates(store, id);
    return captures.every(({ imported }) => imported) && captures.some(({ at }) => at >= (setAside.get(id) ?? at));
  });
  return [...config.sources.flatMap(({ id, retired }) => (retired === undefined ? id : [])), ...imported].sort();
}

/** Drift is what one build made of a capture. A build that mends the parser is asked for its own opinion. */
export async function reconsiderDrift({ context, build }: Reader, source: string, parsing: Parsing): Promise<void> {
  const [reading] = listReadings(context.store, source, 1);
  if (!reading?.drifted || reading.build === build.id) return;
  const { checkAgain } = await import("../snapshots/drift.ts");
  await checkAgain(context, sourceOf(context.config, source), { build, ...parsing });
}

/** Undefined for a source that was never captured. `snapshots` is left out where no capture is good. */
export function newestGood({ context: { store }, setAside }: Reader, source: string) {
  const captures = captureStates(store, source);
  if (captures.length === 0) return undefined;
  const good = captures.find((capture) => isGood(capture) && capture.at >= (setAside.get(source) ?? capture.at));
  // After a failed capture the site may be as it was. After a drifted one it is known not to be.
  const whole = captures.find(({ whole }) => whole);
  const drifted = whole && whole !== good ? snapshotsOf(store, whole.id) : undefined;
  return { snapshots: good && snapshotsOf(store, good.id), isNewest: good === captures[0], drifted, last: captures[0] };
}

/** A source's `files` stand for its pages until it is captured. They may be kept out of git, beside the config. */
export async function fixturePages({ context }: Reader, configured: Context, id: string) {
  const source = sourceOf(context.config, id);
  const fixtures = await fixturesOf(context, source).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    return fixturesOf(configured, source);
  });
  return fixtures.length > 0 ? fixtures : undefined;
}

export interface ReadPage {
  snapshot: Snapshot;
  seenAt: Instant;
  /** From the store, each time: a million records do not fit in memory. */
  outcome(): Outcome;
}

/** Each page is read at the instant when it was last seen, as the scraper read it. An event may have ended since the first. */
export async function readPages(
  { context, build }: Reader,
  snapshots: readonly Snapshot[],
  { executor, signal }: Parsing,
): Promise<ReadPage[]> {
  const { store } = context;
  const pages = await pagesOf(context, snapshots);
  const items = snapshots.map((snapshot, index) => {
    const seenAt = lastSeen(store, snapshot.id) ?? snapshot.capturedAt;
    return { snapshot, seenAt, page: { ...(pages[index] as Page), now: seenAt }, id: 0 };
  });
  const take = (item: (typeof items)[number], id: number) => Object.assign(item, { id });
  await parseInto(context, executor, new OutcomeCache(context, build), items, take, { signal });
  return items.map(({ snapshot, seenAt, id }) => ({
    snapshot,
    seenAt,
    outcome: () => readResult(store, id).outcome,
  }));
}

/** Why an outcome does not say which records its page holds. */
export function whyUnread(outcome: Outcome): string | undefined {
  if (outcome.unanswered?.length) return "the parser made a request that has no stored response";
  return outcome.kind === "records" ? undefined : clip(describeOutcome(outcome), 200);
}
