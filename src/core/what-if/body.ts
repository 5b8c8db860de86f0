import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import type { Splice } from "../model/edit.ts";
import { shortId } from "../text/words.ts";
import { type Part, partsIn, partsOf, type Span } from "./parts.ts";

/** A page's body, or that of a response, ready to be edited in its own format and encoding. */
export class Body {
  readonly blob: string;
  readonly raw: string;
  readonly top: Part;
  /** All of them, the shallowest first. */
  readonly parts: Part[];
  readonly #encoding: string;

  constructor(blob: string, bytes: Uint8Array, encoding: string, isCutUp = true) {
    this.blob = shortId(blob);
    this.raw = Buffer.from(bytes).toString("latin1");
    this.top = partsOf(isCutUp ? this.raw : "");
    this.parts = partsIn(this.top);
    this.#encoding = encoding;
  }

  /** A part's value as it is written, without the quotes of a JSON string. */
  valueSpan({ kind, inner: [start, end] }: Part): Span {
    return kind === "string" ? [start + 1, end - 1] : [start, end];
  }

  rawOf(span: Span): string {
    return this.raw.slice(...span);
  }

  textOf(part: Part): string {
    const raw = this.rawOf(part.inner);
    const text = /[\x80-\xff]/.test(raw) ? legacyHookDecode(Buffer.from(raw, "latin1"), this.#encoding) : raw;
    return part.kind === "string" && text.includes("\\") ? JSON.parse(text) : text.replace(/^"(.*)"$/s, "$1");
  }

  /** Text as it would be written inside a part. In an older encoding, what is not ASCII is escaped. */
  written(text: string, { kind }: Part): string {
    const isUtf8 = /^utf-8$/i.test(this.#encoding);
    const isJson = !["element", "attribute", "text"].includes(kind);
    const isPlain = kind === "text" && this.top.children[0]?.kind === "text";
    const unsafe = isUtf8 ? /[<&"']/g : /[<&"']|[^\0-\x7f]/gu;
    const inJson = () =>
      JSON.stringify(text)
        .slice(1, -1)
        .replace(/[^\0-\x7f]/g, (unit) => (isUtf8 ? unit : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));
    const inMarkup = () => (isPlain ? text : text.replace(unsafe, (character) => `&#${character.codePointAt(0)};`));
    return Buffer.from(isJson ? inJson() : inMarkup()).toString("latin1");
  }

  splice([start, end]: Span, bytes: string): Splice {
    return { blob: this.blob, start, end, bytes };
  }
}
