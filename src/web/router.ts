import { useEffect, useState } from "preact/hooks";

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
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new Event(navigatedEvent));
  if (!isNewView) return;
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** The address, kept current. Plain links to the page's own views change it without a reload. */
export function useAddress(): URL {
  const [address, setAddress] = useState(location.href);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    for (const name of ["popstate", navigatedEvent])
      addEventListener(name, () => setAddress(location.href), { signal });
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
