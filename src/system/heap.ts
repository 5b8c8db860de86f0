import { getHeapStatistics } from "node:v8";
import { inflateRawSync } from "node:zlib";
import { UserError } from "../core/model/errors.ts";
import { formatSize } from "../core/text/size.ts";

// Out of heap, Node aborts with no word of the cause. So what cannot fit is refused before it is read.

const heapBytes = getHeapStatistics().heap_size_limit;

/** A sweep holds a dozen copies of one page's records: of both builds, run again, and in its changes and its report. */
export const largestOutputBytes = Math.floor(heapBytes / 32);
export const largestDocumentBytes = Math.floor(heapBytes / 4);

export function tooLargeForHeap(what: string, mostBytes: number): UserError {
  return new UserError(
    `${what} is over ${formatSize(mostBytes)}, which is too large for Node's heap of ${formatSize(heapBytes)}. ` +
      `Rerun with NODE_OPTIONS=--max-old-space-size=${Math.max(4096, Math.ceil(heapBytes / 2 ** 19))}`,
  );
}

export function inflateAtMost(packed: Uint8Array, mostBytes: number, what: string): string {
  try {
    return inflateRawSync(packed, { maxOutputLength: mostBytes }).toString();
  } catch (error) {
    throw Object(error).code === "ERR_BUFFER_TOO_LARGE" ? tooLargeForHeap(what, mostBytes) : error;
  }
}
