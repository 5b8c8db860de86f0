import { sourceOf } from "../../config/config.ts";
import { keyOf } from "../../core/compare/key.ts";
import type { ItemLine, ItemStory, Why } from "../../core/history/story.ts";
import { folded, searchFor, titleOf } from "../../core/history/words.ts";
import { groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import { isWatched } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import {
  findItems,
  historyMark,
  historySize,
  readItem,
  readStep,
  type StoredItem,
  snapshotAt,
} from "../../store/history.ts";
import type { Context } from "../context.ts";
import { sourceStates } from "../review/sources.ts";

const most = { letters: 500, words: 20, stories: 5, lines: 20, near: 5, nearWords: 2, read: 200 };

/** Finds items by their key, or by words that they all hold, and tells what happened to them. It runs no parser. */
export function explain(context: Context, given: string): Why {
  const { store, config } = context;
  const text = given.trim();
  if (text === "" || text.length > most.letters)
    throw new UserError(`Give an item's key, or some words of its title, in up to ${most.letters} letters.`);
  const { words, keys } = searchFor(text, most.words);
  const exact = findItems(store, { words, keys, needsAll: true }, most.read);
  const isFit = exact.ids.length > 0;
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, most.nearWords);
  const found =
    isFit || words.length === 1 ? exact : findItems(store, { words: longest, keys: [], needsAll: false }, most.near);
  const best = found.ids.map((id) => readItem(store, id));
  const named = isFit ? best.filter((item) => isNamedBy(words, lineOf(context, item))) : [];
  const sources = named.length > 0 ? countBySource(named) : isFit ? found.sources : [];
  const total = sources.reduce((sum, { items }) => sum + items, 0);
  const shown = named.length > 0 ? named : best;
  const isFew = isFit && total <= most.stories;
  const { since, ...size } = historySize(store);
  const states = isFit ? [] : sourceStates(context, config.sources.filter(isWatched));
  return {
    text,
    total,
    items: isFew ? shown.map((item) => storyOf(context, item)) : [],
    others: isFew ? [] : shown.slice(0, isFit ? most.lines : most.near).map((item) => lineOf(context, item)),
    sources,
    known: { ...size, since: since === null ? null : formatInstant(since) },
    troubled: states.flatMap(({ id, trouble }) => (trouble ? id : [])),
  };
}

/** "north-shop 14" means the item 14 there, and not the 140 beside it. */
function isNamedBy(words: string[], { source, key }: ItemLine): boolean {
  const rest = words.filter((word) => word !== source);
  return words.length > 1 && rest.every((word) => Object.values(key).some((value) => folded(String(value)) === word));
}

function countBySource(items: StoredItem[]): Why["sources"] {
  return [...groupBy(items, ({ source }) => source)].map(([source, own]) => ({ source, items: own.length }));
}

function lineOf({ store }: Context, { source, record, listed, at }: StoredItem): ItemLine {
  const key = keyOf(record, historyMark(store, source)?.key ?? []);
  return { source, key, title: titleOf(record), listed, at: formatInstant(at) };
}

function storyOf(context: Context, item: StoredItem): ItemStory {
  const { store, config } = context;
  const { source, record, url, earlier = 0 } = item;
  const events = item.events.map(({ step, page, previous, ...event }) => {
    const { at, release, ...captures } = readStep(store, step);
    const pages = {
      snapshot: snapshotAt(store, captures.capture, page),
      previous: snapshotAt(store, captures.previous, previous),
    };
    return { at: formatInstant(at), ...event, release, ...pages };
  });
  const [state] = sourceStates(context, [sourceOf(config, source)]);
  return {
    ...lineOf(context, item),
    record,
    url,
    events,
    earlier,
    asOf: formatInstant(historyMark(store, source)?.at ?? item.at),
    trouble: state?.trouble?.sentence ?? (state?.retired ? `It is retired: ${state.retired}` : null),
  };
}
