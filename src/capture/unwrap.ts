import { isAscii, isUtf8 } from "node:buffer";
import { lookup } from "mime-types";
import { messageOf } from "../core/model/errors.ts";
import type { Instant } from "../core/model/time.ts";
import { contentTypeOf, pageText } from "../core/text/page-text.ts";
import type { PageBytes } from "./found.ts";
import { FetchError, TooLargeError, unpack } from "./http.ts";
import { headOf, storedBody } from "./raw-response.ts";

/** A document, with what its wrapping said of it. */
export interface Unwrapped extends PageBytes {
  savedUrl?: string;
  savedAt?: Instant;
  /** Why it is still wrapped. */
  fault?: string;
}

type Layer = Partial<Unwrapped>;

const mostLayers = 4;
const packs = /^(zip|tar|tar\.gz|gz|zst|xz|bz2|7z|rar|lz4|lz|Z)$/;
const typeOfPack = /gzip|octet-stream|brotli/;

/**
 * The document inside a gzip file, an MHTML file, a Safari archive, a saved HTTP response or a browser's view of it.
 * Any other page comes back as it is. Throws a TooLargeError.
 */
export async function unwrap<Page extends PageBytes>(page: Page, name: string, maxBytes: number) {
  let current: Page & Unwrapped = page;
  for (let layers = 0; layers < mostLayers && !current.fault; layers++) {
    const layer = await layerOf(current, layers === 0 ? name : "", maxBytes).catch((error): Layer => {
      if (error instanceof TooLargeError) throw error;
      return { fault: error instanceof FetchError ? error.message : `it cannot be unwrapped: ${messageOf(error)}` };
    });
    if (!layer) break;
    current = { ...current, ...layer };
  }
  return current;
}

/** An office document is a zip file too, and one document. */
export function isOfficeFile(name: string, headers: Record<string, string> = {}): boolean {
  return (
    /\.(xls[xm]|docx|pptx|od[tsp])$/i.test(name) || /officedocument|opendocument/.test(headers["content-type"] ?? "")
  );
}

/** The type of a file that says nothing of itself. A saved page often keeps its server's extension. */
export function typeOfName(name: string): string | undefined {
  return (!/\.(php|aspx?|jsp|do|cgi|cfm)$/i.test(name) && /\.[^./]+$/.test(name) && lookup(name)) || undefined;
}

async function layerOf(page: PageBytes, name: string, maxBytes: number): Promise<Layer | undefined> {
  const body = Buffer.from(page.body.buffer, page.body.byteOffset, page.body.length);
  const start = body.toString("latin1", 0, 4096);
  if (start.startsWith("\x1f\x8b")) return unpacked(page, await unpack(body, "gzip", maxBytes), name);
  if (/\.(html?|json|xml|txt|csv)\.br$/i.test(name) && !isUtf8(body))
    return unpacked(page, await unpack(body, "br", maxBytes), name);
  if (start.startsWith("bplist00") && body.includes("WebMainResource")) return fromWebArchive(body);
  if (/^(\xef\xbb\xbf)?([\w-]+:.*\r?\n([ \t].*\r?\n)*)*?content-type:\s*multipart\/related/i.test(start))
    return fromMhtml(body);
  if (headOf(body)) return fromResponse(body, maxBytes);
  if (/^\s*(<!--.*?-->\s*)?<html/is.test(start.replace(/<!doctype html>/i, ""))) return fromViewer(page, body);
  if (isUtf8(body) && !body.includes(0)) return undefined;
  const { fileTypeFromBuffer } = await import("file-type");
  const { ext = "" } = (await fileTypeFromBuffer(body)) ?? {};
  if (!packs.test(ext) || isOfficeFile(name, page.headers)) return undefined;
  return {
    fault: `it is packed as ${ext}. Unpack it and import that or, if the parser does, give its source \`unpack: false\``,
  };
}

function unpacked({ headers }: PageBytes, body: Buffer, name: string): Layer {
  if (!typeOfPack.test(contentTypeOf(headers).type || "octet-stream")) return { body };
  const start = body.toString("utf8", 0, 100).trimStart();
  const sniffed = /^[[{]/.test(start)
    ? "application/json"
    : start.startsWith("<?xml")
      ? "application/xml"
      : "text/html";
  return { body, headers: { ...headers, "content-type": typeOfName(name.replace(/\.(gz|br)$/i, "")) ?? sniffed } };
}

/** What `curl -i` writes, which with `-L` starts with the head of each redirect. */
async function fromResponse(bytes: Buffer, maxBytes: number): Promise<Layer> {
  let [body, status, headers] = [bytes, 0, {} as Record<string, string>];
  for (let head = headOf(body); head; head = headOf(body)) {
    [body, status, headers] = [body.subarray(head.end), head.status, Object.fromEntries(head.fields)];
  }
  const whole = await storedBody(body, headers, maxBytes);
  if (whole === "tooLarge") throw new TooLargeError(maxBytes);
  return whole === "damaged"
    ? { status, headers, body, fault: "its body is cut short" }
    : { status, headers, body: whole };
}

interface Part {
  names: string[];
  headers: Record<string, string>;
  body: Uint8Array;
}

async function fromMhtml(bytes: Buffer): Promise<Layer> {
  const { parseMhtml } = await import("mhtml-stream");
  // Git and editors change line endings, on which MIME depends.
  const text = bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const mime = Buffer.from(/^[^\n]*\r\n/.test(text) ? text : text.replace(/\r?\n/g, "\r\n"), "latin1");
  const parts: Part[] = [];
  let savedAt: number | undefined;
  for await (const { headers, content } of parseMhtml(new Blob([mime]).stream() as never)) {
    savedAt ??= Date.parse(headers.get("Date") ?? "") || undefined;
    const type = headers.get("Content-Type") ?? "";
    const id = `cid:${headers.get("Content-ID")?.replace(/[<>]/g, "")}`;
    if (/^\s*(multipart|image|font)|css/i.test(type)) continue;
    parts.push({
      names: [headers.get("Content-Location") ?? "", id],
      headers: { "content-type": type },
      body: content,
    });
  }
  return { ...withFrames(parts), savedAt };
}

interface WebArchive {
  WebMainResource: Record<"WebResourceURL" | "WebResourceMIMEType", string> & {
    WebResourceData: Buffer;
    WebResourceTextEncodingName?: string;
  };
  WebSubframeArchives?: WebArchive[];
}

async function fromWebArchive(bytes: Buffer): Promise<Layer> {
  const { default: plist } = await import("bplist-parser");
  const partsOf = ({ WebMainResource: main, WebSubframeArchives = [] }: WebArchive): Part[] => {
    const type = [main.WebResourceMIMEType, main.WebResourceTextEncodingName].filter(Boolean).join("; charset=");
    const own = { names: [main.WebResourceURL], headers: { "content-type": type }, body: main.WebResourceData };
    return [own, ...WebSubframeArchives.flatMap(partsOf)];
  };
  return withFrames(partsOf(plist.parseBuffer<WebArchive>(bytes)[0]));
}

/** The first part, with the others' bodies where it frames them, as in a rendered snapshot. */
function withFrames([main, ...others]: Part[]): Layer {
  if (!main) return { fault: "it holds no page" };
  const savedUrl = main.names.find((name) => /^https?:/i.test(name));
  const unused = new Set(others);
  const filled = ({ body, headers, names }: Part): string =>
    pageText(body, headers).replace(/<iframe\b[^>]*?\ssrc="([^"]*)"[^>]*>[^<]*<\/iframe>/gi, (frame, src: string) => {
      const url =
        URL.parse(src.replaceAll("&amp;", "&"), URL.canParse(names[0] ?? "") ? names[0] : undefined)?.href ?? src;
      const part = [...unused].find((each) => each.names.includes(url));
      if (!part || !unused.delete(part)) return frame;
      const inner = filled(part)
        .replace(/^.*?<body\b[^>]*>/is, "")
        .replace(/<\/body>\s*<\/html>\s*$/i, "");
      return `${frame}<sweepgate-frame>${inner}</sweepgate-frame>`;
    });
  const text = filled(main);
  if (unused.size < others.length)
    return { savedUrl, headers: main.headers, body: Buffer.from(text), encoding: "utf-8" };
  return { savedUrl, headers: main.headers, body: main.body };
}

/** Chromium shows JSON in a `<pre>`, and a page's source as a table of lines. Saving either saves that view. */
async function fromViewer({ headers, encoding }: PageBytes, body: Buffer): Promise<Layer | undefined> {
  const isJson = body.includes('</pre><div class="json-formatter-container">');
  if (!isJson && !(body.includes('class="line-gutter-backdrop"') && body.includes('class="line-content"')))
    return undefined;
  const { Markup } = await import("./markup.ts");
  const markup = new Markup(pageText(body, headers, encoding ?? savedEncoding(body)), "text/html");
  const lines = markup.select(isJson ? "body > pre:not(:empty)" : "td.line-content:not(:empty)");
  if (lines.length === 0) return undefined;
  const text = lines.map((line) => line.text).join("\n");
  return {
    headers: { "content-type": isJson ? "application/json" : "text/html" },
    body: Buffer.from(text),
    encoding: "utf-8",
  };
}

/** Editors and scripts save a page as UTF-8 and leave its old `<meta charset>` in place. */
export function savedEncoding(body: Uint8Array): string | null {
  return isUtf8(body) && !isAscii(body) ? "utf-8" : null;
}
