import { promisify } from "node:util";
import { brotliDecompress, inflateRaw, unzip } from "node:zlib";
import type { CaptureFailure } from "../core/drift/failure.ts";
import { isHome } from "../core/snapshots/address.ts";
import { formatSize } from "../core/text/size.ts";

export interface HttpRequest {
  url: URL;
  method: string;
  /** Names in lower case. Values have one character for each byte. */
  headers: Record<string, string>;
  body?: Uint8Array;
  /** The page or redirect that led here. Left out for a URL that the user wrote. */
  from?: URL;
}

export interface HttpResponse {
  url: URL;
  status: number;
  /** Names in lower case. Cookies are apart, since they cannot be joined into one line. */
  headers: Record<string, string>;
  cookies: string[];
  /** Whole and unpacked. */
  body: Buffer;
}

/** A page could not be had, through the site's fault or the network's. It fails one capture and no other. */
export class FetchError extends Error {
  readonly worthRetrying: boolean;
  /** Unless it says otherwise, the site answered, and not as the source expects. */
  readonly failure: CaptureFailure;

  constructor(message: string, options: { worthRetrying?: boolean; failure?: CaptureFailure } = {}) {
    super(message);
    this.worthRetrying = options.worthRetrying ?? false;
    this.failure = options.failure ?? (this.worthRetrying ? "down" : "changed");
  }
}

/** The path and query that a request for the URL names. `search` is empty for a bare `?` too, which browsers send. */
export function targetOf({ pathname, search, href }: URL): string {
  return pathname + (search || (/^[^#]*\?/.test(href) ? "?" : ""));
}

/** Text as a header's value, in UTF-8. */
export function headerValue(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The request that a redirect asks for, or undefined when the response is none. */
export function redirectOf(request: HttpRequest, { status, headers }: HttpResponse): HttpRequest | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || headers.location === undefined) return undefined;
  const url = URL.parse(headers.location, request.url.href);
  if (!url) throw new FetchError("it redirects to something that is no URL");
  const staysHome = isHome(request.url, url);
  if (status >= 307 && request.body && !staysHome) {
    throw new FetchError(
      `it redirects the request's body to another origin, ${url.origin}. If that is right, use it as the url`,
    );
  }
  const next = { url, from: request.url, headers: staysHome ? request.headers : {} };
  return status >= 307 ? { ...request, ...next } : { ...next, method: request.method === "HEAD" ? "HEAD" : "GET" };
}

/** The headers that ask for a page only if it differs from the one that came with `earlier`. */
export function conditionsOf(earlier: Record<string, string> = {}): Record<string, string> {
  const { etag, date = "", "last-modified": modified = "" } = earlier;
  if (etag) return { "if-none-match": etag };
  // A page that was fetched in the second of its last change may have changed again within that second.
  return Date.parse(modified) < Date.parse(date) ? { "if-modified-since": modified } : {};
}

export class TooLargeError extends FetchError {
  constructor(maxBytes: number) {
    super(`the body is over the limit of ${formatSize(maxBytes)}. Raise maxSize if that is expected`);
  }
}

export async function readAtMost(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > maxBytes) throw new TooLargeError(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Undoes a Content-Encoding. A stream that is cut short is an error, never a shorter page. */
export async function unpack(body: Buffer, contentEncoding: string | undefined, maxBytes: number): Promise<Buffer> {
  const codings = (contentEncoding?.toLowerCase().match(/gzip|deflate|br\b|zstd|compress/g) ?? []).reverse();
  if (codings.length > 3) throw new FetchError(`the body is packed ${codings.length} times over`);
  let bytes = body;
  for (const coding of body.length > 0 ? codings : []) {
    const options = { maxOutputLength: maxBytes };
    bytes = await promisify(decoderOf(coding, bytes))(bytes, options).catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ERR_BUFFER_TOO_LARGE") throw new TooLargeError(maxBytes);
      throw new FetchError(`the ${coding} body is damaged or cut short (${error.message})`, { worthRetrying: true });
    });
  }
  return bytes;
}

function decoderOf(coding: string, bytes: Buffer): typeof unzip {
  if (coding === "br") return brotliDecompress;
  if (coding === "gzip") return unzip;
  // Some servers send deflate without the zlib header, whose low four bits are 8.
  if (coding === "deflate") return (bytes.readUInt8(0) & 0x0f) === 8 ? unzip : inflateRaw;
  throw new FetchError(`the body is packed with ${coding}, which cannot be read`);
}
