import { unescape as percentDecoded } from "node:querystring";
import type { CookieJar } from "tough-cookie";
import { entryOf } from "../core/model/collections.ts";
import { idOf } from "../core/model/hash.ts";
import { isSecret } from "../core/model/secrets.ts";
import { maskedCookiesHeader } from "../core/model/snapshot.ts";
import { shortId } from "../core/text/words.ts";

/** A parser may act on a short value, such as `lang=ko`. Any longer one could be a session's. */
const shortestMasked = 8;

/**
 * A parser sees each cookie under a mask, live and in every sweep alike, so that it runs the same way in both and no
 * session is stored. What it then sends gets the true value back on its way out.
 */
export class CookieMasks {
  readonly #jar: CookieJar;
  readonly #masked = new Map<string, { value: string; origin: string }>();

  constructor(jar: CookieJar) {
    this.#jar = jar;
  }

  /** The header that stands for these `Set-Cookie` lines in the store. */
  header(lines: readonly string[], { origin }: URL): Record<string, string> {
    const masked = lines.map((line) =>
      line.replace(
        /^([^=;]*)=("?)([^;"]*)/,
        (_, name, quote, value) => `${name}=${quote}${this.#mask(name, value, origin)}`,
      ),
    );
    return lines.length > 0 ? { [maskedCookiesHeader]: encodeURIComponent(masked.join("\n")) } : {};
  }

  /** The same for all that the source holds for a page, which its redirects may have set. */
  async headerFor(url: URL): Promise<Record<string, string>> {
    const cookies = await this.#jar.getCookies(url.href, { allPaths: true });
    return this.header(
      cookies.map((cookie) => `${cookie.cookieString()}; Path=${cookie.path}`),
      url,
    );
  }

  /** Gives true values only to the origin that set them, and to hosts that get those cookies anyway. */
  async revealerFor(url: URL): Promise<(text: string, escaped?: (value: string) => string) => string> {
    const sent = new Set((await this.#jar.getCookies(url.href, { allPaths: true })).map(({ value }) => value));
    return (text, escaped = String) =>
      text.replace(/(MASKED-[0-9a-f]{8})(%252E|%2E|\.)?/g, (found, mask, ending = "") => {
        const known = this.#masked.get(mask);
        if (!known || !(known.origin === url.origin || sent.has(known.value))) return found;
        if (!known.value.includes("%")) return escaped(known.value) + ending;
        if (ending === "%252E") return encodeURIComponent(known.value);
        return ending === "." ? escaped(percentDecoded(known.value)) : known.value;
      });
  }

  /** It follows the name and not the value, so an unchanged page is still the same snapshot in a new session. */
  #mask(name: string, value: string, origin: string): string {
    if (value.length < shortestMasked && !isSecret(name, value) && !/sess|sid$|auth|[cx]srf/i.test(name)) return value;
    for (let version = 0; ; version++) {
      const mask = `MASKED-${shortId(idOf(name, version))}`;
      const known = entryOf(this.#masked, mask, () => ({ value, origin }));
      // Where the value has escapes, so has the mask. What comes back then shows whether the parser decoded it.
      if (known.value === value && known.origin === origin) return value.includes("%") ? `${mask}%2E` : mask;
    }
  }
}
