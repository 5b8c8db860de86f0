import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import { formatCount } from "../../core/text/words.ts";
import type { Loading } from "../api.ts";
import { useKept, Within } from "../kept.ts";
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
      <Within.Provider value={`${useContext(Within)}/${props.title}`}>{props.children}</Within.Provider>
    </section>
  );
}

/** The first few of a list, and more on request, so that a long list costs no more than a short one. */
export function Some<T>(props: {
  of: readonly T[];
  first?: number;
  class?: string;
  children: (item: T, place: number) => VNode;
}) {
  const { of: items, first = 10 } = props;
  const within = useContext(Within);
  const [more, setMore] = useKept(props.class ?? "", 0);
  const most = first + more;
  return (
    <ul class={props.class ?? "card rows"}>
      {items.slice(0, most).map((item, place) => {
        const row = props.children(item, place);
        return (
          <Within.Provider key={row.key ?? place} value={`${within}/${row.key ?? place}`}>
            {row}
          </Within.Provider>
        );
      })}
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

/** Something to unfold. A function as its child is called only then, so that it loads nothing until it is wanted. */
export function Fold(props: {
  name: string;
  summary?: VNode;
  children: ComponentChildren | (() => ComponentChildren);
}) {
  const { name, summary = <summary>{name}</summary>, children } = props;
  const [isOpen, setOpen] = useKept(name, false);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      {summary}
      {typeof children === "function" ? isOpen && children() : children}
    </details>
  );
}

/** A search whose text lives in the address. */
export function Search(props: { name: string; hint: string; value: string; onInput(text: string): void }) {
  return (
    <input
      type="search"
      aria-label={props.name}
      placeholder={props.hint}
      autocapitalize="off"
      maxLength={200}
      value={props.value}
      onInput={({ currentTarget }) => props.onInput(currentTarget.value)}
    />
  );
}
