import { type DriftSign, remainingSigns } from "../../core/drift/drift.ts";
import { type CapturedItems, itemsOf } from "../../core/drift/items.ts";
import { findsNothing } from "../../core/drift/likeness.ts";
import { type Profile, profileOf } from "../../core/drift/profile.ts";
import { type DriftRules, driftSignsOf, type Past } from "../../core/drift/signs.ts";
import { chooseUsual } from "../../core/drift/usual.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Source } from "../../core/model/source.ts";
import type { CaptureState } from "../../core/snapshots/retention.ts";
import { ordinaryMoves } from "../../store/history.ts";
import { currentFlips, saveProfile, saveReading, storedProfile } from "../../store/readings.ts";
import { setFailure, setQuarantine, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { callingOf } from "../parsing/cache.ts";
import { failureOfStored, withBlockPagesQuarantined } from "./drift-quarantine.ts";
import { outcomesOn, ownSourcesOf, type Promoted } from "./drift-reading.ts";

/** How many unread captures a check catches up on. */
const mostUnread = 10;

export interface Seen {
  capture: CaptureState;
  profile?: Profile;
}

export interface Checked {
  /** About the latest capture. */
  signs: DriftSign[];
  latest?: Profile;
  lastGood?: Seen;
}

interface Read {
  outcomes: Outcome[];
  listing: CapturedItems;
}

/**
 * One source's captures as the promoted build reads them. That build reads the old ones too, so that what differs is
 * the site's doing. Only good captures join "usual", so a fault that goes on stays a fault.
 */
export class DriftCheck {
  readonly #context: Context;
  readonly #source: Source;
  readonly #promoted: Promoted;
  readonly #rules: DriftRules;
  /** Names all that a stored profile depends on. */
  readonly #reader: string;
  readonly #read = new Map<number, Read>();

  constructor(context: Context, source: Source, promoted: Promoted, rules: DriftRules) {
    this.#context = context;
    this.#source = source;
    this.#promoted = promoted;
    this.#rules = rules;
    this.#reader = idOf(callingOf(context, promoted.build), source, rules.key);
  }

  /** Judges the captures that no check has read, and then the latest. `earlier` is newest first. */
  async run(latest: CaptureState, earlier: CaptureState[]): Promise<Checked> {
    const whole = earlier.filter((capture) => capture.whole);
    const lastRead = whole.findIndex(({ drifted, accepted }) => drifted !== null || accepted);
    const unread = (lastRead < 0 ? whole : whole.slice(0, lastRead)).slice(0, mostUnread).reverse();
    const good = whole.filter(({ drifted, accepted }) => drifted === false || accepted).reverse();
    for (const capture of unread) {
      if ((await this.#judge(capture, good))?.signs.length === 0) good.push(capture);
    }
    const checked = latest.whole ? await this.#judge(latest, good) : undefined;
    return checked ?? { signs: [], lastGood: (await this.#profiled(chooseUsual(good).usual)).at(-1) };
  }

  /** Undefined for a capture that the build has no parser for, or that turns out to hold a block page. */
  async #judge(capture: CaptureState, good: CaptureState[]): Promise<Checked | undefined> {
    const { outcomes, listing } = await this.#readCapture(capture);
    if (outcomes.every(({ kind }) => kind === "unsupported")) return undefined;
    if (good.length === 0 && outcomes.every(findsNothing) && (await this.#isNewerThanBuild())) return undefined;
    if (!capture.accepted && (await this.#quarantineBlockPages(capture, outcomes))) return undefined;

    const chosen = chooseUsual(good);
    const [usual, monthAgo] = [await this.#profiled(chosen.usual), await this.#profiled(chosen.monthAgo)];
    const lastGood = usual.at(-1);
    const { store } = this.#context;
    const past: Past = {
      usual: usual.map((each) => each.profile),
      monthAgo: monthAgo.map((each) => each.profile),
      last: lastGood && (await this.#readCapture(lastGood.capture)).listing,
      ordinary: () => ordinaryMoves(store, this.#source.id, capture.id),
      flips: currentFlips(store).filter(({ source }) => source !== this.#source.id),
    };
    const profile = await this.#profileOf(capture);
    const signs = remainingSigns(driftSignsOf(listing, profile, past, this.#rules), capture.accepted);

    const reading = { capture: capture.id, build: this.#promoted.build.id, records: profile.records };
    store.db.transaction(() => {
      saveReading(store, { ...reading, signs, history: usual.length });
      saveProfile(store, capture.id, this.#reader, profile);
    });
    return { signs, latest: profile, lastGood };
  }

  /** The config has gained the source, and its parser is yet to be released. */
  async #isNewerThanBuild(): Promise<boolean> {
    return !(await ownSourcesOf(this.#context, this.#promoted)).some(({ id }) => id === this.#source.id);
  }

  /** For a capture that was taken before this build was promoted. */
  async #quarantineBlockPages({ id, at }: CaptureState, outcomes: Outcome[]): Promise<boolean> {
    if (!outcomes.some(findsNothing)) return false;
    const { store } = this.#context;
    const capture = { source: this.#source, at };
    const pages = await withBlockPagesQuarantined(this.#context, this.#promoted, capture, snapshotsOf(store, id));
    const blocked = pages.filter(({ quarantined }) => quarantined !== null);
    for (const page of blocked) setQuarantine(store, page.id, page.quarantined, false);
    if (blocked[0]) setFailure(store, id, await failureOfStored(this.#context, blocked[0]));
    return blocked.length > 0;
  }

  /** Good captures with their profiles, less those that this build has outgrown. */
  async #profiled(captures: CaptureState[]): Promise<Required<Seen>[]> {
    const { store } = this.#context;
    const seen: Required<Seen>[] = [];
    for (const capture of captures) {
      const stored = storedProfile(store, capture.id, this.#reader);
      const profile = stored ?? (await this.#profileOf(capture));
      if (!stored) saveProfile(store, capture.id, this.#reader, profile);
      if (!isOutgrown(capture, profile)) seen.push({ capture, profile });
    }
    return seen;
  }

  async #profileOf(capture: CaptureState): Promise<Profile> {
    const { outcomes, listing } = await this.#readCapture(capture);
    return profileOf(outcomes, this.#rules.key, listing.items);
  }

  async #readCapture({ id, at }: CaptureState): Promise<Read> {
    const known = this.#read.get(id);
    if (known) return known;
    const outcomes = await outcomesOn(this.#context, this.#promoted, snapshotsOf(this.#context.store, id));
    const read = { outcomes, listing: { at, items: itemsOf(outcomes) } };
    this.#read.set(id, read);
    return read;
  }
}

/** A parser that was mended for a new design may read little of the old one, and little must not become usual. */
function isOutgrown({ records: before }: CaptureState, { records }: Profile): boolean {
  return before !== null && before > 0 && records * 2 <= before;
}
