import { isJsonPath } from "../core/snapshots/json-path.ts";
import { hasCursor, isNumbered } from "../core/snapshots/placeholders.ts";
import type { Content } from "./content.ts";
import { FetchError, type HttpRequest } from "./http.ts";
import type { Visit } from "./visit.ts";

/** The request for the next page. Without one, `doubt` is a reason to think that the listing goes on all the same. */
export interface NextPage {
  request?: HttpRequest;
  doubt?: string;
}

export interface Position {
  content: Content;
  url: URL;
  /** Counts from 1. */
  number: number;
  wasVisited(url: URL): boolean;
  /** Those that were sent. The next is added. */
  cursors: Set<string>;
}

/** Reads a page for the way to the next, by its source's `next`, `{page}` or `{cursor}`. */
export function nextPage(visit: Visit, position: Position): NextPage {
  const { source } = visit;
  const { next } = source;
  const { content, number, cursors } = position;
  if (next === undefined) return isNumbered(source) ? { request: visit.requestFor(number + 1) } : ended(position);
  if (!content.has(next)) return ended(position, `nothing on the first page matches next (${next})`);
  if (hasCursor(source)) {
    const cursor = content.value(next);
    if (cursor === true) throw new FetchError(`next (${next}) is true, which is no cursor. Make it the cursor's path`);
    if (cursor === undefined) return ended(position, `next (${next}) matches, but holds no cursor`);
    // Some APIs end by giving the same cursor again.
    if (cursors.has(String(cursor))) return {};
    cursors.add(String(cursor));
    return { request: visit.requestFor(number + 1, cursor) };
  }
  // With both, the link only says that there is another page: it is often a `javascript:` one.
  return isNumbered(source) ? { request: visit.requestFor(number + 1) } : byLink(next, position);
}

function byLink(next: string, position: Position): NextPage {
  const { content, url, wasVisited } = position;
  const value = isJsonPath(next) ? content.value(next) : undefined;
  if (value !== undefined && typeof value !== "string" && Number(value) > 0) {
    throw new FetchError(
      `next (${next}) tells of another page, and is no link to it. Put {page} in the url, or {cursor}`,
    );
  }
  if (typeof value === "string" && !/^(https?:|\/|\.\.?\/|#)|\?|\.[a-z]{2,5}$|^[a-z_-]+(\/[a-z\d_-]*)+$/.test(value)) {
    throw new FetchError(`next (${next}) gives a token, not a link. Put {cursor} in the url, body or headers`);
  }
  const [first, ...others] = content.links(next, url);
  if (first && !wasVisited(first)) return { request: { url: first, method: "GET", headers: {}, from: url } };
  const other = others.find((link) => link && !wasVisited(link));
  if (other)
    return { doubt: `only the first match of next (${next}) is followed, and a later one leads to ${other.href}` };
  return ended(
    position,
    `next (${next}) matches, but leads to no other page. If a script does, use {page} or render.click`,
  );
}

/** On a later page the same thing is only the listing's end: `next` has been seen to work. */
function ended({ content, url, number, wasVisited }: Position, onFirstPage?: string): NextPage {
  const declared = content.declaredNext(url);
  if (declared && !wasVisited(declared)) {
    return { doubt: `it names a next page, ${declared.href}. To follow it, set next: "[rel=next]"` };
  }
  return { doubt: number === 1 ? onFirstPage : undefined };
}
