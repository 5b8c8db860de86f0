import type { ReadBlob } from "../core/run.ts";

const mostHeldBytes = 16 * 1024 * 1024;
/** Short, so that a blob which is damaged later is not vouched for by an old read. */
const heldMs = 5000;

/** Two builds go through the same pages side by side, so the second to ask gets the bytes that the first had read. */
export function sharedReads(read: ReadBlob): ReadBlob {
  const held = new Map<string, { bytes: Uint8Array; at: number }>();
  let heldBytes = 0;
  const take = (hash: string) => {
    const bytes = held.get(hash)?.bytes;
    held.delete(hash);
    heldBytes -= bytes?.length ?? 0;
    return bytes;
  };
  return async (hash) => {
    for (const [oldest, { at }] of held) {
      if (heldBytes <= mostHeldBytes && performance.now() - at < heldMs) break;
      take(oldest);
    }
    const bytes = take(hash);
    if (bytes) return bytes;
    const fresh = await read(hash);
    take(hash);
    held.set(hash, { bytes: fresh, at: performance.now() });
    heldBytes += fresh.length;
    return fresh;
  };
}
