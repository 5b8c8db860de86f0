import { sha256 } from "../core/hash.ts";
import { isNumbered } from "../core/placeholders.ts";
import { Content, type PageBytes } from "./content.ts";
import { FetchError, type HttpRequest } from "./http.ts";
import type { Visit } from "./visit.ts";

export interface LoadedPage extends PageBytes {
  /** After redirects, with its secrets. */
  url: URL;
  screenshot?: Uint8Array;
  /** A reason to quarantine it that only its loader can know. */
  fault?: string;
}

/** Plain HTTP, or a browser's tab. */
export interface Loader {
  load(request: HttpRequest): Promise<LoadedPage>;
  /** How to get the next page by a click, if there is something to click. */
  nextByClick?(): Promise<(() => Promise<LoadedPage>) | undefined>;
}

export interface Walk {
  /** How many pages the listing had when it was last whole. */
  usualPages: number;
  /** Takes each page, with the reason to quarantine it. Returns whether it is good, which a person may have decided. */
  take(page: LoadedPage, fault: string | null): Promise<boolean>;
}

export interface WalkEnd {
  reachedMaxPages: boolean;
}

interface Step {
  url: URL;
  load(): Promise<LoadedPage>;
}

/** Walks a source's pages until they end, loop, repeat or go bad. Throws a FetchError that names the URL. */
export async function walkPages(visit: Visit, loader: Loader, walk: Walk): Promise<WalkEnd> {
  const { source } = visit;
  const byNumber = isNumbered(source);
  const urls = new Set<string>();
  const bodies = new Set<string>();
  const stepTo = (request: HttpRequest): Step => ({ url: request.url, load: () => loader.load(request) });
  const placeOf = (url: URL) => url.origin + url.pathname + url.search + (source.render ? url.hash : "");

  async function stepAfter(page: LoadedPage, content: Content, number: number): Promise<Step | undefined> {
    if (source.render?.click) {
      const load = await loader.nextByClick?.();
      return load && { url: page.url, load };
    }
    if (source.next === undefined) return byNumber ? stepTo(visit.requestFor(number + 1)) : undefined;
    // With both, the link only says that there is another page: it is often a `javascript:` one.
    if (byNumber) return content.has(source.next) ? stepTo(visit.requestFor(number + 1)) : undefined;
    const url = content.link(source.next, page.url);
    return url && !urls.has(placeOf(url)) ? stepTo({ url, method: "GET", headers: {}, from: page.url }) : undefined;
  }

  /** A block page and a "no results" page both lack `mustMatch`. Only the second looks like the page before it. */
  function isPastTheEnd(page: LoadedPage, content: Content, before: Content, number: number, step: Step): boolean {
    if (content.isVacant(source.mustMatch)) return true;
    // Some APIs call a page number that is too high a bad request.
    if (page.status === 400) return number > walk.usualPages;
    if (page.status >= 300 || source.next !== undefined || !(page.fault ?? content.fault(source.mustMatch)))
      return false;
    return number > walk.usualPages || (placeOf(page.url) === placeOf(step.url) && content.title() === before.title());
  }

  let step: Step | undefined = stepTo(visit.requestFor(1));
  let before: Content | undefined;
  for (let number = 1; step; number++) {
    if (number > source.maxPages) return { reachedMaxPages: true };
    const page = await naming(step);
    const content = new Content(page);
    const hash = sha256(page.body);
    const loopedBack = source.next !== undefined && !byNumber && urls.has(placeOf(page.url));
    const fault = content.fault(source.mustMatch) ?? page.fault ?? null;
    if (bodies.has(hash) || (loopedBack && !fault)) break;
    if (byNumber && before && isPastTheEnd(page, content, before, number, step)) break;
    if (!(await walk.take(page, fault))) break;
    bodies.add(hash);
    urls.add(placeOf(step.url)).add(placeOf(page.url));
    before = content;
    step = await stepAfter(page, content, number);
  }
  return { reachedMaxPages: false };
}

function naming({ url, load }: Step): Promise<LoadedPage> {
  return load().catch((error) => {
    throw error instanceof FetchError
      ? new FetchError(`${url.origin}${url.pathname}${url.search}: ${error.message}`)
      : error;
  });
}
