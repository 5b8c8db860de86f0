import { UserError } from "../core/model/errors.ts";
import { pageText } from "../core/text/page-text.ts";
import type { PageBytes } from "./found.ts";

/** A name and its value, as JSON, YAML, XML, a dict, a header or a netstring has them. */
const entry = (name: string, value = "") =>
  new RegExp(
    `(?:^|[\\s"'<{,:])(?:${name})(?:["']?\\s*[:>;]|(?<=<\\w+)[ /])(?:<!\\[CDATA\\[|\\d+:|[\\s"'[-]){0,40}(?:${value})`,
    "im",
  );

const verb = "(?:GET|POST|PUT|PATCH|DELETE|HEAD)\\b";
const headers = entry("\\w*headers?");

/** Cassettes and caches have many formats, and all hold what no page does. Each row is enough, if all of it is found. */
const signs: RegExp[][] = [
  // A request with its answer.
  [entry("method", verb), entry("response"), entry("\\w*headers?|request|content_type")],
  [new RegExp(`^\\s*${verb} \\S+ HTTP/\\d`)],
  // An answer, or a request, in its envelope.
  [headers, entry("content-type|user-agent"), entry("status(?:_?code)?|method")],
  // A login's headers, or a jar of cookies.
  [entry("authorization", "(?:Bearer|Basic|Token) ")],
  [entry("(?:set-)?cookie", "[\\w.-]+=")],
  [entry("httpOnly"), entry("domain"), entry("value")],
  [/^(# (Netscape )?HTTP Cookie File|#LWP-Cookies)/],
  // A database or a pickle, as caches keep.
  [/^(SQLite format 3|€[\p{Cc}](•|[(}\]]))/u],
];

/** Stored as a page, such a file would be parsed as one, and its secrets would be exported. */
export function refuseRecording(path: string, { body }: PageBytes): void {
  const start = body.subarray(0, 1024 * 1024);
  const text = pageText(start, {}, start[0] === 0x80 ? "windows-1252" : null);
  const isMarkup = /^\s*</.test(text) && !/<request\b/.test(text);
  if (isMarkup || !signs.some((all) => all.every((sign) => sign.test(text)))) return;
  throw new UserError(
    `${path} is no page: it records requests or logins, as a cassette or a cache does, and may hold secrets. ` +
      "Nothing was imported. Import the traffic as HAR or WARC, or the bodies as files of their own. " +
      "If it is a page after all, give its source `unpack: false`.",
  );
}
