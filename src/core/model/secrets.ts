import { sha256 } from "./hash.ts";
import { isObject, type Json, jsonIn } from "./json.ts";

/** Names are compared in lower case, without their punctuation. */
const passwordName = /(password|passwd|passphrase)$|^(pwd|pass)$/;
const secretName =
  /(token|secret|credentials?|authorization|sess(ion)?id|jwt|(api|app|auth|access|secret|service|private|license|subscription)key)$/;
const pagingName = /page|paging|next|prev|cursor|continu|resum|skip|sync|after|before/;
/** As often a product's as a user's, so they count only in a URL or a header, and only with a random value. */
const doubtfulName = /^(x?key|x?auth|x?session|sid|sig|appid|ticket)$|(signature|hmac)$/;

const parameter = /([?&;#])([\w.-]{1,60})=([^?&;#\s"'<>]*[^?&;#\s"'<>:,.)])/g;
/** The same in a URL that is itself the value of a parameter. */
const innerParameter = /(%3F|%26)([\w.-]{1,60}%3D)((?:(?!%26|%23)[^&])+)/gi;
const field = /(\b([\w-]{1,60})"?[:=] ?")([^"\n]+)/g;
const webToken = /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+/g;
const redacted = "REDACTED";

export function isPassword(name: string): boolean {
  return passwordName.test(plain(name));
}

/** Whether a parameter, header, cookie or JSON key of this name holds a secret. */
export function isSecret(name: string, value: string): boolean {
  if (value === "" || value.startsWith(redacted) || /^(\w+ )?\$?\{.*\}$/.test(value)) return false;
  return isPassword(name) || (value.length >= 6 && secretName.test(plain(name)) && !pagingName.test(plain(name)));
}

/** The value of a parameter or a header as it may be stored. */
export function maskValue(name: string, value: string): string {
  const isDoubtful = doubtfulName.test(plain(name)) && isRandom(value) && !value.startsWith(redacted);
  return isDoubtful || isSecret(name, value) ? standIn(name, decoded(value)) : value;
}

/** Masks the secrets of every URL in a text. Doing it twice changes nothing. */
export function maskUrls(text: string): string {
  const maskInner = (value: string) =>
    value.replace(innerParameter, (_, mark, name, inner) => mark + name + maskValue(name.slice(0, -3), inner));
  return text
    .replace(/(\b[a-z][a-z+]{1,20}:\/\/)[^/?#\s]*@/gi, "$1")
    .replace(parameter, (_, mark, name, value) => `${mark}${name}=${maskInner(maskValue(name, value))}`)
    .replace(webToken, (token) => standIn("", token));
}

/** Masks its URLs, and each quoted value that stands behind a secret's name, as in a record or a diff. */
export function maskText(text: string): string {
  return maskUrls(text).replace(field, (all, label, name, value) =>
    isSecret(name, value) ? label + standIn(name, value) : all,
  );
}

/** The long random words of a text, such as the key in a webhook's path. */
export function randomWordsIn(text: string): string[] {
  return (text.match(/[\w-]{16,}/g) ?? []).filter((word) => isRandom(word) && !word.includes(redacted));
}

export function maskRandomWords(text: string): string {
  return randomWordsIn(text).reduce((masked, word) => masked.replace(word, standIn("", word)), text);
}

export function isMasked(text: string | Buffer): boolean {
  return text.includes(redacted);
}

/** The secrets that a JSON reply hands out. Lists are passed over: they hold a listing's items, not a user's keys. */
export function secretsInJson(value: Json | undefined, depth = 0): [name: string, value: string][] {
  if (!isObject(value) || depth > 4) return [];
  return Object.entries(value).flatMap(([name, inner]): [string, string][] => {
    if (typeof inner !== "string") return secretsInJson(inner, depth + 1);
    return isSecret(name, inner) ? [[name, inner]] : [];
  });
}

/** The fields of a URL's query, a form or a JSON body that hold secrets. */
export function secretsInFields(text: string): [name: string, value: string][] {
  if (/^\s*\{/.test(text)) return secretsInJson(jsonIn(text));
  return [...`?${text}`.matchAll(parameter)]
    .map(([, , name = "", value = ""]): [string, string] => [name, decoded(value)])
    .filter(([name, value]) => isSecret(name, value));
}

/** Values that are known to be secret, and so are masked wherever a page repeats them. */
export class Secrets {
  /** By each spelling of a value, what stands for it. */
  readonly #standIns = new Map<string, string>();
  readonly #values = new Map<string, string>();
  #pattern?: RegExp;

  /** A short value, a plain word or a number would match a page's own text by chance. */
  add(name: string, value: string): void {
    if (value.length < 8 || value.length > 8192 || /^([A-Z]?[a-z]+|\d+)$/.test(value)) return;
    const mask = standIn(name, value);
    const inJson = JSON.stringify(value).slice(1, -1);
    const inForm = new URLSearchParams({ value }).toString().slice("value=".length);
    for (const spelling of [value, inJson, inJson.replaceAll("/", "\\/"), inForm, inForm.replaceAll("+", "%20")]) {
      this.#standIns.set(spelling, mask).set(Buffer.from(spelling).toString("latin1"), mask);
    }
    this.#values.set(mask, value);
    this.#pattern = undefined;
  }

  /** A URL, a form or a JSON body. */
  addFields(text: string): void {
    for (const [name, value] of secretsInFields(text)) this.add(name, value);
  }

  addHeader(name: string, value: string): void {
    if (!/cookie$/i.test(name)) {
      if (isSecret(name, value)) this.add(name, value.replace(/^\w+ +/, ""));
      return;
    }
    for (const [, cookie = "", crumb = ""] of value.matchAll(/([^=;,\s]+)=([^;\s]+)/g)) {
      if (isSecret(cookie, crumb) || (/sess|sid$|auth/i.test(cookie) && isRandom(crumb))) this.add(cookie, crumb);
    }
  }

  mask(text: string): string {
    if (this.#standIns.size === 0) return text;
    const literal = (value: string) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    this.#pattern ??= new RegExp(
      [...this.#standIns.keys()]
        .sort((a, b) => b.length - a.length)
        .map(literal)
        .join("|"),
      "g",
    );
    return text.replace(this.#pattern, (found) => this.#standIns.get(found) ?? redacted);
  }

  /** Every other byte stays as it is. */
  maskBytes(bytes: Uint8Array): Uint8Array {
    return this.#standIns.size === 0 ? bytes : editBytes(bytes, (text) => this.mask(text));
  }

  maskHeaders(headers: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, this.mask(value)]));
  }

  /** Puts the true values back, in a request that a parser made from a masked page. */
  reveal(text: string, escaped: (value: string) => string = String): string {
    return text.replace(/REDACTED(-[0-9a-f]{8})?/g, (mask) => escaped(this.#values.get(mask) ?? mask));
  }
}

export function editBytes(bytes: Uint8Array, edit: (text: string) => string): Buffer {
  return Buffer.from(edit(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1")), "latin1");
}

/** Equal secrets get equal masks, so that URLs stay apart. What a person chose could be guessed from its hash. */
function standIn(name: string, value: string): string {
  return isPassword(name) || value.length < 8 ? redacted : `${redacted}-${sha256(value).slice(0, 8)}`;
}

function isRandom(value: string): boolean {
  return /^[\w%+/=.:~-]{16,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && !/^(%[89a-f]\w)/i.test(value);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, "");
}

function decoded(value: string): string {
  return new URLSearchParams(`v=${value.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("v") ?? value;
}
