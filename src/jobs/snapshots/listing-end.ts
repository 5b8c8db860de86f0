import type { PageBytes } from "../../capture/found.ts";
import type { LoadedPage, Walk } from "../../capture/paging.ts";
import { conceal, type Variables } from "../../core/model/environment.ts";
import { CorruptBlobError } from "../../core/model/errors.ts";
import { type Snapshot, storedHeaders, storedUrl } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { lastAcceptedCapture, usualPageCount } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";

/** What earlier captures tell a walk about where a source's listing ends. */
export async function usualEnd(store: Store, source: string): Promise<Omit<Walk, "take">> {
  return { usualPages: usualPageCount(store, source), acceptedEnd: await acceptedEnd(store, source) };
}

/** What a snapshot says of a loaded page, less its blobs. No value from the environment is in it. */
export function factsOfPage(
  { url, status, headers, encoding, body }: LoadedPage,
  { source, at, fault }: { source: Source; at: Instant; fault: string | null },
  variables: Variables,
): Omit<Snapshot, "id" | "blob" | "screenshot"> {
  return {
    source: source.id,
    // Only a browser can show another page for another fragment.
    url: storedUrl(source.render ? url.href : url.href.replace(/#.*/, ""), variables),
    status,
    headers: storedHeaders(headers, variables),
    capturedAt: at,
    bytes: body.length,
    encoding,
    responses: [],
    quarantined: fault && conceal(fault, variables),
  };
}

/** The quarantined page at which the last accepted capture stopped. A damaged one only has to be accepted again. */
async function acceptedEnd(store: Store, source: string): Promise<PageBytes | undefined> {
  const capture = lastAcceptedCapture(store, source);
  const last = capture === undefined ? undefined : snapshotsOf(store, capture).at(-1);
  if (!last?.quarantined) return undefined;
  try {
    return { ...last, body: await store.blobs.get(last.blob) };
  } catch (error) {
    if (error instanceof CorruptBlobError) return undefined;
    throw error;
  }
}
