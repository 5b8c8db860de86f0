import type { Socket } from "node:net";
import { buildConnector, type Dispatcher, Pool } from "undici";
import { type Head, headOf, largestHeadBytes } from "./raw-response.ts";

/** undici's parser refuses what browsers and curl read every day, so each head is written anew before it sees it. */
export function forgivingPool(origin: string | URL, options: Pool.Options): Dispatcher {
  const connect = typeof options.connect === "function" ? options.connect : buildConnector(options.connect ?? {});
  return new Pool(origin, {
    ...options,
    maxHeaderSize: largestHeadBytes,
    connect: (target, done) =>
      connect(target, (...result) => {
        if (result[1]) tidyHeads(result[1]);
        done(...result);
      }),
  });
}

/** Requests are not pipelined, so the bytes that follow one are a head. */
function tidyHeads(socket: Socket): void {
  const [write, push] = [socket.write.bind(socket), socket.push.bind(socket)];
  let held: Buffer | undefined;
  socket.write = ((...values: Parameters<typeof write>) => {
    held ??= Buffer.of();
    return write(...values);
  }) as typeof write;
  socket.push = (chunk: Buffer | null) => {
    if (!held || !chunk) return push(chunk);
    const bytes = Buffer.concat([held, chunk]);
    const head = headOf(bytes);
    const mayBecomeOne = bytes.length < 16 || /^\s*HTTP\//i.test(bytes.toString("latin1", 0, 16));
    if (!head && mayBecomeOne && bytes.length <= largestHeadBytes) {
      held = bytes;
      return true;
    }
    // An interim answer, such as 103 Early Hints, is followed by the real one.
    held = head && head.status < 200 ? Buffer.of() : undefined;
    if (head && held) return socket.push(bytes.subarray(head.end));
    return push(head ? Buffer.concat([strictForm(head), bytes.subarray(head.end)]) : bytes);
  };
}

/** Lengths that differ are left for the parser to refuse: the body's end cannot be known. */
function strictForm({ line, fields }: Head): Buffer {
  const valuesOf = (wanted: string) =>
    new Set(fields.flatMap(([name, value]) => (name === wanted ? value.split(",").map((each) => each.trim()) : [])));
  const framing = [...valuesOf("transfer-encoding")].some((coding) => /^chunked$/i.test(coding))
    ? ["transfer-encoding: chunked"]
    : [...valuesOf("content-length")]
        .filter((length) => /^\d+$/.test(length))
        .map((length) => `content-length: ${length}`);
  const others = fields.filter(([name]) => !/^(content-length|transfer-encoding)$/.test(name));
  return Buffer.from([line, ...others.map((field) => field.join(": ")), ...framing, "", ""].join("\r\n"), "latin1");
}
