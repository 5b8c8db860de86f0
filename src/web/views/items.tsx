import {
  describeEvent,
  describeItem,
  type ItemLine,
  type ItemStory,
  itemName,
  type Why,
  withoutStories,
} from "../../core/history/story.ts";
import { marksOf } from "../../core/review/marks.ts";
import { clip, plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Diff } from "../parts/diff.tsx";
import { Badge } from "../parts/marks.tsx";
import { keyWords, WholeRecord } from "../parts/records.tsx";
import { Empty, Fold, Loaded, Search, Section, Some } from "../parts/states.tsx";
import { snapshotPath } from "../parts/stored-page.tsx";
import { dayOf, fullTime, Time } from "../parts/text.tsx";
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
      <Search
        name="Find an item"
        hint="Find an item by its key, or by words of its title"
        value={text}
        onInput={(text) => setQuery({ text })}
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
                <Badge tone={item.listed ? "good" : "idle"}>{item.listed ? "listed" : "gone"}</Badge>
                <div>
                  <strong>{visible(clip(item.title, 200))}</strong>
                  <p class="soft">{[item.source, ...keyWords(item.key)].join(" · ")}</p>
                </div>
                <Time at={item.at} />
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
  const { source, key, title, listed, events, earlier, trouble, record } = item;
  const marks = marksOf(record, Object.keys(key));
  const link = (name: string, snapshot: string | null) =>
    snapshot && <a href={snapshotPath(source, snapshot, marks)}>{name}</a>;
  const sourceLink = <a href={`/sources/${encodeURIComponent(source)}`}>{source}</a>;
  return (
    <Section title={visible(clip(title, 200)) || source}>
      <p class="about">
        <Badge tone={listed ? "good" : "idle"}>{listed ? "listed" : "gone"}</Badge>
        {sourceLink}
        <span>{keyWords(key).join(" · ")}</span>
      </p>
      <p>{describeItem(item, fullTime)}</p>
      {trouble && (
        <p>
          But mind {sourceLink}: {visible(trouble)}
        </p>
      )}
      <Some of={events.toReversed()} first={20} class="card rows events">
        {({ changes = [], ...event }) => (
          <li key={`${event.at} ${event.kind} ${event.cause}`} class="row">
            <time dateTime={event.at}>{dayOf(event.at)}</time>
            <div>
              <strong class="sentence">{describeEvent(event)}</strong>
              {changes.map((change) => (
                <Diff key={change.field} change={change} />
              ))}
              <p class="about">
                {link("The page", event.snapshot) ?? "Its page is pruned."}
                {link("The page before", event.previous)}
              </p>
            </div>
          </li>
        )}
      </Some>
      {earlier > 0 && <p class="soft">{plural(earlier, "earlier event")} left out.</p>}
      <Fold name={listed ? "Its record" : "Its last record"}>
        <WholeRecord record={record} />
      </Fold>
    </Section>
  );
}
