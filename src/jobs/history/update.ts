import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { sourceOf } from "../../config/config.ts";
import { recordsOf } from "../../core/compare/compare.ts";
import {
  eventsBetween,
  type ItemEvent,
  itemKey,
  type Listed,
  needsCause,
  withCauses,
} from "../../core/history/events.ts";
import { titleFinder, titleOf } from "../../core/history/words.ts";
import type { CompareRules } from "../../core/model/change.ts";
import { ignoreUserError, UserError } from "../../core/model/errors.ts";
import type { Json } from "../../core/model/json.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Instant } from "../../core/model/time.ts";
import type { Release } from "../../core/release/release.ts";
import type { CaptureState } from "../../core/snapshots/retention.ts";
import { suggestKey } from "../../core/suggest/key.ts";
import { currentRelease } from "../../store/decisions.ts";
import {
  type HistoryMark,
  historyMark,
  listedItems,
  type NewEvent,
  saveEvents,
  sourcesBehind,
} from "../../store/history.ts";
import { captureStates } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { whyUnread } from "../release/listing.ts";
import { type Reader, readerOf } from "../release/reader.ts";
import { outcomesAt, type Promoted, textsOf } from "../snapshots/drift-reading.ts";

/** How far back a history starts, or catches up. */
const mostUnread = 30;
const blankMark: HistoryMark = { capture: 0, at: 0, release: 0, lookedAt: 0, key: [] };

/**
 * Has the released build read the captures that the history lacks. A build that cannot run leaves it as it is, and a
 * check for drift says why.
 */
export async function updateHistories(context: Context, signal?: AbortSignal): Promise<void> {
  const release = currentRelease(context.store);
  const behind = release ? sourcesBehind(context.store, release.number) : [];
  if (!release || behind.length === 0) return;
  const reader = await readerOf(context, release.build).catch(ignoreUserError);
  if (!reader) return;
  await withLocalExecutor(context, async (executor) => {
    const promoted = { build: release.build, executor, signal };
    const limit = pLimit(executor.width);
    const updates = behind.map((source) =>
      limit(() => new Update(reader, promoted, release, source).run().catch(ignoreUserError)),
    );
    // The executor must outlive every update.
    await allEnded(updates);
  });
}

/** A capture as the released build reads it at some instant. */
interface Read {
  pages: Snapshot[];
  records: { record: Json; page: Snapshot }[];
}

/** One source's history, brought up to date. Each cause is found by a run that differs from the last in that alone. */
class Update {
  readonly #reader: Reader;
  readonly #promoted: Promoted;
  readonly #release: Release;
  readonly #source: string;
  readonly #rules: CompareRules;
  #mark: HistoryMark;

  constructor(reader: Reader, promoted: Promoted, release: Release, source: string) {
    const { config, store } = reader.context;
    this.#reader = reader;
    this.#promoted = promoted;
    this.#release = release;
    this.#source = source;
    this.#rules = { ...config.compare, ignore: [...config.compare.ignore, ...sourceOf(config, source).ignoreDrift] };
    this.#mark = historyMark(store, source) ?? blankMark;
  }

  async run(): Promise<void> {
    const { store, config } = this.#reader.context;
    const captures = captureStates(store, this.#source);
    const isFetched = sourceOf(config, this.#source).url !== undefined;
    // An import may be of any day, and is a whole listing only where the source lives on imports.
    const counts = ({ imported, at }: CaptureState) => !imported || (!isFetched && at >= this.#mark.at);
    // A capture that another release could not read, or that was in quarantine then, may be good now.
    const after = this.#mark.release === this.#release.number ? this.#mark.lookedAt : this.#mark.capture;
    const unread = captures
      .filter((one) => one.id > after && one.whole && counts(one))
      .slice(0, mostUnread)
      .reverse();

    if (this.#mark.release !== this.#release.number)
      await this.#takeRelease(Math.min(this.#release.at, unread[0]?.at ?? this.#release.at));
    for (const capture of unread) await this.#takeCapture(capture);
    this.#save({ lookedAt: captures.reduce((last, { id }) => Math.max(last, id), 0) }, 0, []);
  }

  async #takeRelease(at: Instant): Promise<void> {
    const read = await this.#read(this.#mark, this.#mark.at);
    const key = read ? this.#keyOf(read) : this.#mark.key;
    const before = this.#listed();
    const events = read ? eventsBetween(before, this.#byKey(read, key), this.#rules, "release") : [];
    const told = read ? await this.#withEvidence(events, { before, key, read, old: read }) : [];
    this.#save({ release: this.#release.number, key, lookedAt: this.#mark.capture }, Math.max(at, this.#mark.at), told);
  }

  async #takeCapture({ id: capture, at }: CaptureState): Promise<void> {
    const read = await this.#read({ capture, at }, at);
    if (!read) return;
    const key = this.#keyOf(read);
    const [before, after] = [this.#listed(), this.#byKey(read, key)];
    const isSamePages = isDeepStrictEqual(read.pages, snapshotsOf(this.#reader.context.store, this.#mark.capture));
    const plain = eventsBetween(before, after, this.#rules, this.#mark.capture === 0 ? null : "page");
    const old = isSamePages ? read : needsCause(plain) ? await this.#read(this.#mark, at) : undefined;
    const events = old
      ? withCauses(plain, this.#byKey(old, key), after, this.#rules)
      : plain.map(([name, event]): [string, ItemEvent] => [
          name,
          event.kind === "appeared" ? event : { ...event, cause: null },
        ]);
    this.#save(
      { capture, at, lookedAt: capture, key },
      at,
      await this.#withEvidence(events, { before, key, read, old }),
    );
  }

  /** Undefined where the pages are pruned or in an old design, or where the build gives no whole answer on them. */
  async #read({ capture, at }: Pick<HistoryMark, "capture" | "at">, now: Instant): Promise<Read | undefined> {
    const { context, setAside } = this.#reader;
    const pages = snapshotsOf(context.store, capture);
    if (pages.length === 0 || at < (setAside.get(this.#source) ?? at)) return undefined;
    const outcomes = await outcomesAt(context, this.#promoted, pages, now);
    if (outcomes.some(whyUnread)) return undefined;
    const records = outcomes.flatMap((outcome, index) =>
      recordsOf(outcome).map((record) => ({ record, page: pages[index] as Snapshot })),
    );
    return { pages, records };
  }

  /** A key that was only guessed stays, or every item would leave when the guess changed. */
  #keyOf({ records }: Read): string[] {
    const known = [this.#reader.key, this.#mark.key].find((key) => key.length > 0);
    return known ?? suggestKey(records.slice(0, 50).map(({ record }) => record)) ?? [];
  }

  #byKey({ records }: Read, key: string[]): Listed {
    return new Map(records.toReversed().map(({ record }) => [itemKey(record, key, this.#rules), record]));
  }

  #listed(): Listed {
    return listedItems(this.#reader.context.store, this.#source);
  }

  async #withEvidence(
    events: [string, ItemEvent][],
    known: { before: Listed; key: string[]; read: Read; old?: Read },
  ): Promise<NewEvent[]> {
    const { before, key, read, old } = known;
    const placesIn = (some?: Read) =>
      new Map(some?.records.toReversed().map((one) => [itemKey(one.record, key, this.#rules), one]));
    const [places, oldPlaces] = [placesIn(read), placesIn(old)];
    const texts = events.some(([, { kind }]) => kind === "left") ? await textsOf(this.#reader.context, read.pages) : [];
    const isOnPage = titleFinder(
      texts,
      read.records.map(({ record }) => record),
    );
    const appeared = events.flatMap(([name, { kind }]) => (kind === "appeared" && places.get(name)?.record) || []);
    const newTitles = new Set(appeared.map(titleOf).filter(Boolean));
    const isAtLimit = read.pages.length >= sourceOf(this.#reader.context.config, this.#source).maxPages;
    const firstUnsure = read.pages.length - Number(isAtLimit);
    return events.map(([name, event]) => {
      const [place, previous] = [places.get(name), oldPlaces.get(name)?.page];
      const record = place?.record ?? before.get(name) ?? null;
      const page = place?.page ?? read.pages.find(({ url }) => url === previous?.url) ?? read.pages[0];
      const evidence = {
        page: page && read.pages.indexOf(page),
        previous: previous && previous.id !== page?.id ? old?.pages.indexOf(previous) : undefined,
      };
      const traces = !place && {
        isStillOnPage: isOnPage(record) || undefined,
        isRekeyed: newTitles.has(titleOf(record)) || undefined,
        mayBeFurtherOn: (previous && old && old.pages.indexOf(previous) >= firstUnsure) || undefined,
      };
      return { key: name, event: { ...event, ...evidence, ...traces }, record, url: place?.page.url };
    });
  }

  /** Another process may have done the same work meanwhile. Then this one ends. */
  #save(moved: Partial<HistoryMark>, at: Instant, events: NewEvent[]): void {
    const { store } = this.#reader.context;
    store.db.transaction(() => {
      if (!isDeepStrictEqual(historyMark(store, this.#source) ?? blankMark, this.#mark))
        throw new UserError(`Another process is writing the history of ${this.#source}.`);
      this.#mark = { ...this.#mark, ...moved };
      saveEvents(store, this.#source, this.#mark, at, events);
    });
  }
}
