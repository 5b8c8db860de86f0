import { itemsOf } from "../../build/core/drift/items.js";
import { profileOf } from "../../build/core/drift/profile.js";
import { driftSignsOf } from "../../build/core/drift/signs.js";
import { chooseUsual } from "../../build/core/drift/usual.js";
import { eventsBetween } from "../../build/core/history/events.js";
import { expectedRecords } from "../../examples/kpop-shops/simulator/index.mjs";

export const now = "2026-08-05T03:00:00+09:00";

/** What the right parser reads on each page. */
export const recordsOf = (shop) => shop.pages.map((page) => expectedRecords(shop, page));

export const exactly = { ignore: [], ignoreParams: {}, tolerance: {}, order: true };
const listedIn = (listing) => new Map(listing?.items.map(({ record }) => [JSON.stringify([record.id]), record]));

/** The flips in some shops' signs, as the other shops hear of them. */
export const flipsIn = (source, signs) => signs.flatMap(({ field, flip }) => (flip ? { source, field, ...flip } : []));

/** Drift's rules for one simulated shop, with its history in memory. */
export class Watcher {
  #rules;
  #good = [];
  #last;
  #ordinary = [];

  constructor(key) {
    this.#rules = { key, allowEmpty: false, ignore: [], timezone: "Asia/Seoul" };
  }

  /** What a capture of the shop would show, beside other shops' `flips`. Nothing is remembered. */
  signsOf(shop, flips) {
    return this.#check(shop, flips).signs;
  }

  /** Takes the capture into the history. After an alert, as with `drift --accept`, the history starts anew. */
  capture(shop, flips) {
    const { listing, profile, signs } = this.#check(shop, flips);
    const events = eventsBetween(listedIn(this.#last), listedIn(listing), exactly, "page");
    this.#ordinary.push(...events.flatMap(([, { changes = [] }]) => changes));
    this.#good = [...(signs.length > 0 ? [] : this.#good), { at: listing.at, profile }];
    this.#last = listing;
    return signs;
  }

  #check(shop, flips) {
    const outcomes = recordsOf(shop).map((records) => ({ kind: "records", records }));
    const listing = { at: shop.now.getTime(), items: itemsOf(outcomes) };
    const profile = profileOf(outcomes, this.#rules.key, listing.items);
    const chosen = chooseUsual(this.#good);
    const [usual, monthAgo] = [chosen.usual, chosen.monthAgo].map((some) => some.map((each) => each.profile));
    return {
      listing,
      profile,
      signs: driftSignsOf(
        listing,
        profile,
        { usual, monthAgo, last: this.#last, ordinary: () => this.#ordinary, flips },
        this.#rules,
      ),
    };
  }
}
