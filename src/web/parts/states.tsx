import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../core/text/words.ts";
import type { Loading } from "../api.ts";
import { Icon } from "./marks.tsx";
import { Prose } from "./text.tsx";

/** Shows what was loaded, or that it is coming, or why it is not. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, reload } = from;
  return (
    <>
      {error && (
        <div class="failure" role="alert">
          <Icon tone="bad" />
          <p>
            {data !== undefined && "What you see may be out of date. "}
            <Prose text={error.message} />
          </p>
          {error.status === 404 ? (
            <a class="button" href={`/${location.pathname.split("/")[1]}`}>
              See all
            </a>
          ) : (
            <button type="button" onClick={reload}>
              Try again
            </button>
          )}
        </div>
      )}
      {data !== undefined ? children(data) : !error && <p class="loading">Loading…</p>}
    </>
  );
}

export function ErrorNotice({ error }: { error: string | undefined }) {
  return error ? (
    <div class="failure" role="alert">
      <Icon tone="bad" />
      <p>
        <Prose text={error} />
      </p>
    </div>
  ) : null;
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Section(props: { title: string; id?: string; note?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="section" id={props.id}>
      <header>
        <h2>{props.title}</h2>
        {props.note && <span class="soft">{props.note}</span>}
      </header>
      {props.children}
    </section>
  );
}

/** The first few of a list, and more on request, so that a long list costs no more than a short one. */
export function Some<T>(props: {
  of: readonly T[];
  first?: number;
  class?: string;
  children: (item: T) => ComponentChildren;
}) {
  const { of: items, first = 10 } = props;
  const [more, setMore] = useState(0);
  const most = first + more;
  return (
    <ul class={props.class ?? "card rows"}>
      {items.slice(0, most).map(props.children)}
      {items.length > most && (
        <li class="more">
          <button type="button" class="quiet" onClick={() => setMore(more + 50)}>
            Show more ({formatCount(items.length - most)} left)
          </button>
        </li>
      )}
    </ul>
  );
}
