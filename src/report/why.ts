import {
  describeEvent,
  describeItem,
  describeLine,
  type ItemStory,
  itemName,
  type ToldEvent,
  type Why,
  withoutStories,
} from "../core/history/story.ts";
import type { Alert } from "../core/model/alert.ts";
import { showValue } from "../core/model/change.ts";
import { minuteOf, plural, shortId, visible } from "../core/text/words.ts";

export function renderWhy(why: Why): string {
  const lines =
    why.items.length === 0
      ? [...withoutStories(why), ...why.others.map((item) => `  ${describeLine(item)}`)]
      : why.items.flatMap((item) => [itemName(item), ...storyLines(item).map((line) => `  ${line}`), ""]).slice(0, -1);
  return lines.map(visible).join("\n");
}

/** Slack cuts a long piece at its end, so there the newest event comes first. */
export function whyAlert(why: Why): Alert {
  const told = why.items.map((item) => ({
    heading: `${itemName(item)}\n${describeItem(item)}`,
    lines: [...troubleLines(item), ...item.events.toReversed().map(eventLine)],
  }));
  const listed = why.others.length > 0 ? [{ heading: "Items", lines: why.others.map(describeLine) }] : [];
  return {
    title: `Why: ${why.text}`,
    summary: told.length > 0 ? `${plural(told.length, "item fits", "items fit")}.` : withoutStories(why).join("\n"),
    details: [...told, ...listed],
    path: `/items?text=${why.text.replace(/[&#+%|<>]/g, " ")}`,
  };
}

function storyLines(item: ItemStory): string[] {
  const { events, earlier, record, listed } = item;
  const page = events.findLast(({ snapshot }) => snapshot)?.snapshot;
  return [
    describeItem(item),
    ...troubleLines(item),
    ...(earlier > 0 ? [`${plural(earlier, "earlier event")} left out`] : []),
    ...events.map(eventLine),
    `${listed ? "now" : "last"}: ${showValue(record, 400)}`,
    page ? `See a page: sweepgate snapshots show ${shortId(page)}` : `Its pages are pruned. It was on ${item.url}`,
  ];
}

function troubleLines({ source, trouble }: ItemStory): string[] {
  return trouble === null ? [] : [`But mind ${source}: ${trouble}`];
}

function eventLine(event: ToldEvent): string {
  const pages = [event.previous, event.snapshot].flatMap((id) => (id ? shortId(id) : []));
  return `${minuteOf(event.at)}  ${describeEvent(event)}${pages.length > 0 ? `  (page ${pages.join(" -> ")})` : ""}`;
}
