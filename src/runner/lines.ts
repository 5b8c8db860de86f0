import type { Readable } from "node:stream";

/** Calls back with each line. One that outgrows `maxBytes` is passed on cut short, and its rest is dropped. */
export function readLines(stream: Readable, maxBytes: number, onLine: (line: string, whole: boolean) => void): void {
  let chunks: Buffer[] = [];
  let size = 0;
  const gather = (chunk: Buffer) => {
    if (size > maxBytes) return;
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) onLine(Buffer.concat(chunks.splice(0), 1000).toString(), false);
  };
  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      gather(chunk.subarray(start, end));
      if (size <= maxBytes) onLine(Buffer.concat(chunks).toString(), true);
      chunks = [];
      size = 0;
      start = end + 1;
    }
    gather(chunk.subarray(start));
  });
}
