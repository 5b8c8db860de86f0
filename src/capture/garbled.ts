import { isUtf8 } from "node:buffer";
import { contentTypeOf, pageEncoding, pageText } from "../core/text/page-text.ts";
import { isText, type PageBytes } from "./found.ts";

/** A page that names its encoding may still have a few broken characters, as in a title that was cut short. */
const mostStrayBytes = 20;

export const lostEncoding =
  "it is not UTF-8, and does not say what it is. Give its source an `encoding`, or import it with --encoding";

/** In the wrong encoding, most characters outside ASCII are broken. */
export function isGarbled({ body, headers, encoding }: PageBytes): boolean {
  if (pageEncoding(body, headers, encoding) === "replacement") return true;
  if (encoding !== null || !isText(contentTypeOf(headers).type || "text/html") || isUtf8(body)) return false;
  const text = pageText(body, headers);
  let [broken, foreign] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    if (text.charCodeAt(index) > 0x7f) foreign++;
    if (text.charCodeAt(index) === 0xfffd) broken++;
  }
  const isDeclared = /(charset|encoding)\s*=/i.test(`${headers["content-type"]} ${text.slice(0, 16_384)}`);
  return broken * 2 > foreign && (!isDeclared || broken > mostStrayBytes);
}
