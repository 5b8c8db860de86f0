import { itemsOf } from "../../build/core/drift/items.js";
import { profileOf } from "../../build/core/drift/profile.js";
import { driftSignsOf } from "../../build/core/drift/signs.js";
import { chooseUsual } from "../../build/core/drift/usual.js";
import { expectedRecords } from "../../examples/kpop-shops/simulator/index.mjs";

export const now = "2026-08-05T03:00:00+09:00";

/** What the right parser reads on each page. */
export const recordsOf = (shop) => shop.pages.map((page) => expectedRecords(shop, page));

/** Drift's rules for one simulated shop, with its history in memory. */
export class Watcher {
  #rules;
  #good = [];
  #last;

  constructor(key) {
    this.#rules = { key, allowEmpty: false, ignore: [] };
  }

  /** What a capture of the shop would show. Nothing is remembered. */
  signsOf(shop) {
    return this.#check(shop).signs;
  }

  /** Takes the capture into the history. After an alert, as with `drift --accept`, the history starts anew. */
  capture(shop) {
    const { listing, profile, signs } = this.#check(shop);
    this.#good = [...(signs.length > 0 ? [] : this.#good), { at: listing.at, profile }];
    this.#last = listing;
    return signs;
  }

  #check(shop) {
    const outcomes = recordsOf(shop).map((records) => ({ kind: "records", records }));
    const listing = { at: shop.now.getTime(), items: itemsOf(outcomes) };
    const profile = profileOf(outcomes, this.#rules.key, listing.items);
    const chosen = chooseUsual(this.#good);
    const [usual, monthAgo] = [chosen.usual, chosen.monthAgo].map((some) => some.map((each) => each.profile));
    return {
      listing,
      profile,
      signs: driftSignsOf(listing, profile, { usual, monthAgo, last: this.#last }, this.#rules),
    };
  }
}
