import { showPair, showValue } from "../model/change.ts";
import type { Json, JsonObject } from "../model/json.ts";
import { clip, formatCount, listSome, minuteOf, plural } from "../text/words.ts";
import type { ItemEvent } from "./events.ts";

/** For `left`: why the shop may still list the item. */
export interface Traces {
  /** The page still holds its title, so the parser misses it or leaves it out. */
  isStillOnPage?: true;
  /** An item with its title appeared at once, under another key. */
  isRekeyed?: true;
  /** It was on a page that the capture did not reach this time, or on the last that `maxPages` allows. */
  mayBeFurtherOn?: true;
}

/** An event, with its evidence. */
export interface ToldEvent extends ItemEvent, Traces {
  at: string;
  /** The release in service, whose build read the page. */
  release: number;
  /** The page that shows it, and the one that the item was on before. Null where there is none, or it is pruned. */
  snapshot: string | null;
  previous: string | null;
}

export interface ItemLine {
  source: string;
  key: JsonObject;
  title: string;
  listed: boolean;
  /** When the last thing happened to it. */
  at: string;
}

export interface ItemStory extends ItemLine {
  /** As it is now, or as it last was. */
  record: Json;
  /** The address of the page that it was on at its last event. */
  url: string;
  /** Oldest first. `earlier` counts those that are left out. */
  events: ToldEvent[];
  earlier: number;
  /** The capture that its source's history ends with. */
  asOf: string;
  /** What is wrong with its source now. */
  trouble: string | null;
}

/** The answer to `why`. All its text may be a page's. */
export interface Why {
  text: string;
  /** How many items fit. */
  total: number;
  /** Their stories, where they are few. */
  items: ItemStory[];
  /** Where they are many, the latest of them. Where there is none, those that hold some of the words. */
  others: ItemLine[];
  /** How many of those that fit each source has, the most first. */
  sources: { source: string; items: number }[];
  /** What the history covers. */
  known: { items: number; sources: number; since: string | null };
  /** Where nothing fits: the sources that are in trouble, and so may list more than was read. */
  troubled: string[];
}

export function itemName({ source, key, title }: ItemLine): string {
  const values = Object.entries(key).map(([field, value]) => `${field}=${showValue(value, 60)}`);
  return [source, ...values, clip(title, 100)].join("  ").trimEnd();
}

/** Where an item stands, in a sentence. */
export function describeItem({ listed, events, asOf }: ItemStory, timeOf = minuteOf): string {
  const last = events.at(-1);
  if (listed || !last) return `It is listed, as of ${timeOf(asOf)}.`;
  const why = {
    page: whatThePageShows(last),
    clock: "the parser leaves it out from that time on, also on the page that had it",
    release: `release ${last.release} does not give it, on the very page where the release before did`,
    unknown: `the parser no longer gives it${last.isStillOnPage ? ", though its title is still on the page" : ""}`,
  }[last.cause ?? "unknown"];
  return `It vanished at ${timeOf(last.at)}: ${last.isRekeyed ? "an item with its title took its place, under another key" : why}.`;
}

function whatThePageShows({ isStillOnPage, mayBeFurtherOn }: Traces): string {
  if (isStillOnPage) return "its title is still on the page, and the parser gives no record for it";
  if (mayBeFurtherOn) return "the shop took it off, or it is on a page past the last that was captured";
  return "the shop took it off the page";
}

/** "changed, by the clock: status "active" -> "expired"". */
export function describeEvent({ kind, cause, release, changes = [], times }: ToldEvent): string {
  const by = cause === null ? "" : `, by ${cause === "release" ? `release ${release}` : `the ${cause}`}`;
  const moves = changes.map(({ field, before, after }) => `${field} ${showPair(before, after, 70).join(" -> ")}`);
  const what = kind === "appeared" && cause === null ? "first read" : kind;
  return `${what}${times ? ` ${formatCount(times)} times` : ""}${by}${moves.length > 0 ? `: ${listSome(moves, 6)}` : ""}`;
}

/** What to say where there are no stories to tell. */
export function withoutStories({ text, total, others, sources, known, troubled }: Why): string[] {
  if (known.since === null)
    return ["No item has a history yet. The released parser writes it at each capture: promote a sweep, and capture."];
  if (total > 0) {
    const counts = sources.map(({ source, items }) => `${source} (${formatCount(items)})`);
    return [
      `${plural(total, "item")} fit ${showValue(text)}, in ${listSome(counts, 5)}. Add a word or a source's id, or give an item's key.`,
      total > others.length ? "The latest of them:" : "They are:",
    ];
  }
  return [
    `No item fits ${showValue(text)}, among ${plural(known.items, "item")} that ${plural(known.sources, "source")} listed since ${known.since.slice(0, 10)}.`,
    "If a shop shows it, the parser has never read it, or it came and went between two captures.",
    ...(troubled.length > 0 ? [`It may be at a source that is in trouble now: ${listSome(troubled, 5)}.`] : []),
    ...(others.length > 0 ? ["These hold some of the words:"] : []),
  ];
}

export function describeLine(item: ItemLine): string {
  return `${itemName(item)}  (${item.listed ? "listed" : `left ${item.at.slice(0, 10)}`})`;
}
