import type { Socket } from "node:net";
import { buildConnector, type Dispatcher, Pool } from "undici";

/** As much as Chromium reads. */
const largestHeadBytes = 256 * 1024;

export interface Head {
  status: number;
  /** Names in lower case, and values as one character for each byte. */
  fields: [name: string, value: string][];
  /** The status line. */
  line: string;
  /** Where the body starts. */
  end: number;
}

/** The head that some bytes start with, read as forgivingly as browsers do. Undefined until it is whole. */
export function headOf(bytes: Buffer): Head | undefined {
  const text = bytes.toString("latin1", 0, largestHeadBytes);
  const blank = /\n\r?\n/.exec(text);
  const start = /^[\r\n]{0,4}(HTTP\/[\d.]+) +(\d{3})/i.exec(text);
  if (!blank || !start) return undefined;
  const unfolded = text.slice(start[0].length, blank.index).replace(/\r?\n[ \t]+/g, " ");
  const fields = unfolded
    .split("\n")
    .slice(1)
    .flatMap((line): Head["fields"] => {
      const [, name, written = ""] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*?)\r?$/s.exec(line) ?? [];
      const value = written.replace(/[^\t -~\x80-\xff]/g, " ");
      // A cookie with a control byte is ignored whole (RFC 6265bis).
      if (!name || (value !== written && /^set-cookie$/i.test(name))) return [];
      return [[name.toLowerCase(), value]];
    });
  const line = `${start[1]?.toUpperCase()} ${start[2]} OK`;
  return { status: Number(start[2]), fields, line, end: blank.index + blank[0].length };
}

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
