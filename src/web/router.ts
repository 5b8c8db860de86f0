import { useEffect, useState } from "preact/hooks";
import { keep, recall } from "./kept.ts";

type Query = Record<string, string | number | string[] | null | undefined>;

const navigatedEvent = "sweepgate-navigated";
/** As served, with the config's `name`. */
const siteTitle = globalThis.document?.title;

/** A path with a query. Empty values are left out. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().flatMap((value) => (value === "" ? [] : [[name, String(value)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function navigate(to: string, { replace = false } = {}): void {
  const isNewView = new URL(to, location.href).pathname !== location.pathname;
  // Back returns to this place.
  if (!replace) history.replaceState({ scroll: scrollY }, "");
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new Event(navigatedEvent));
  if (!isNewView) return;
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Changes a part of the address's query, and adds no step to the history. */
export function setQuery(changes: Query): void {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  navigate(withQuery(location.pathname, { ...query, ...changes }), { replace: true });
}

/** Whether the view was reached by Back or by a reload, and so will be scrolled to where it was left. */
export function isReturning(): boolean {
  return history.state?.scroll !== undefined;
}

/** The browser would seek the place before the view has its data. */
export function keepPlaceOverReload(): void {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const scroll = load?.type === "navigate" ? undefined : recall<number>(location.href);
  if (scroll !== undefined) history.replaceState({ scroll }, "");
  returnToPlace();
  addEventListener("pagehide", () => keep(location.href, scrollY));
}

/** A view loads its data first, so the place is sought again as the page grows, until the user takes over. */
function returnToPlace(): void {
  if (!isReturning()) return;
  const { scroll } = history.state;
  const growth = new ResizeObserver(() => scrollTo(0, scroll));
  growth.observe(document.body);
  const stop = new AbortController();
  stop.signal.addEventListener("abort", () => growth.disconnect());
  for (const name of ["wheel", "pointerdown", "keydown", "popstate", navigatedEvent]) {
    addEventListener(name, () => stop.abort(), { signal: stop.signal });
  }
}

/** The address, kept current. Plain links to the page's own views change it without a reload. */
export function useAddress(): URL {
  const [address, setAddress] = useState(location.href);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    for (const name of ["popstate", navigatedEvent])
      addEventListener(name, () => setAddress(location.href), { signal });
    addEventListener("popstate", returnToPlace, { signal });
    addEventListener("click", followLink, { signal });
    setAddress(location.href);
    return () => stop.abort();
  }, []);
  return new URL(address);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · ${siteTitle}`;
  }, [title]);
}

function followLink(event: MouseEvent): void {
  const href = (event.target as Element).closest("a")?.getAttribute("href");
  const isPlain = event.button === 0 && !event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey;
  if (!isPlain || !href?.startsWith("/") || href.startsWith("/api/")) return;
  event.preventDefault();
  navigate(href);
}
