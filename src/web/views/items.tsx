import {
  describeEvent,
  describeLine,
  type ItemLine,
  type ItemStory,
  itemName,
  standingOf,
  type Why,
  withoutStories,
} from "../../core/history/story.ts";
import { showValue } from "../../core/model/change.ts";
import { plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Empty, Loaded } from "../parts/states.tsx";
import { dayOf } from "../parts/text.tsx";
import { setQuery, useTitle, withQuery } from "../router.ts";

/** `sweepgate why`. */
export function ItemsPage({ query }: { query: URLSearchParams }) {
  useTitle("Items");
  const text = query.get("text") ?? "";
  const why = useApi<Why>(text.trim() ? withQuery("/items", { text }) : null, undefined, true);
  return (
    <>
      <div class="title">
        <h1>Items</h1>
      </div>
      <input
        type="search"
        aria-label="Find an item"
        placeholder="Find an item by its key, or by words of its title"
        autocapitalize="off"
        maxLength={500}
        value={text}
        onInput={({ currentTarget }) => setQuery({ text: currentTarget.value })}
      />
      {text.trim() ? (
        <Loaded from={why}>{(answer) => <Answer why={answer} />}</Loaded>
      ) : (
        <Empty title="Why did it vanish?">
          Each item has a history: when it appeared, changed and left, and what did that.
        </Empty>
      )}
    </>
  );
}

function Answer({ why }: { why: Why }) {
  if (why.items.length > 0)
    return (
      <>
        {why.items.map((item) => (
          <Story key={itemName(item)} item={item} />
        ))}
      </>
    );
  return (
    <>
      <p>{withoutStories(why).join(" ")}</p>
      {why.others.length > 0 && (
        <ul class="card rows">
          {why.others.map((item) => (
            <li key={itemName(item)}>
              <a class="row" href={withQuery("/items", { text: searchFor(item) })}>
                {visible(describeLine(item))}
              </a>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function searchFor({ source, key, title }: ItemLine): string {
  return [source, ...(Object.keys(key).length > 0 ? Object.values(key) : [title])].join(" ").slice(0, 500);
}

function Story({ item }: { item: ItemStory }) {
  const { source, events, earlier, trouble, record } = item;
  const link = (name: string, snapshot: string | null) =>
    snapshot && <a href={`/sources/${encodeURIComponent(source)}/snapshots/${snapshot}`}>{name}</a>;
  return (
    <section class="stack">
      <h2>{visible(itemName(item))}</h2>
      <p>{standingOf(item)}</p>
      {trouble && (
        <p>
          But mind <a href={`/sources/${encodeURIComponent(source)}`}>{source}</a>: {visible(trouble)}
        </p>
      )}
      <ul class="card rows">
        {events.toReversed().map((event) => (
          <li key={`${event.at} ${event.kind} ${event.cause}`} class="row">
            <div>
              <strong>{dayOf(event.at)}</strong> {describeEvent(event)}
              <p class="soft">
                {link("The page", event.snapshot) ?? "Its page is pruned."}{" "}
                {event.previous && <>· {link("The page before", event.previous)}</>}
              </p>
            </div>
          </li>
        ))}
      </ul>
      <p class="soft">
        {earlier > 0 && `${plural(earlier, "earlier event")} left out. `}
        <code>{showValue(record, 1000)}</code>
      </p>
    </section>
  );
}
