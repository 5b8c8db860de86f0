import { Parser } from "htmlparser2";
import { type Node, type ParseError, parseTree } from "jsonc-parser";

export type Span = [start: number, end: number];

/** A piece of a page that can be edited. Its spans count bytes. */
export interface Part {
  kind: "page" | "element" | "attribute" | "text" | "object" | "array" | "string" | "number" | "boolean" | "null";
  /** How a report calls it: `.price`, `href` or `title`. A text, and an item of a JSON list, have none. */
  label: string;
  /** The names by which code may find it: its tag, classes and id, or its key. */
  names: string[];
  /** What goes when it is dropped. */
  whole: Span;
  /** Its content, or its value. */
  inner: Span;
  parent?: Part;
  children: Part[];
}

/** A page cut into parts. `raw` has one character for each byte, which keeps tags and brackets as they are. */
export function partsOf(raw: string): Part {
  const page = newPart("page", undefined, [0, raw.length]);
  const start = /^(?:\xef\xbb\xbf)?\s*([<[{])/.exec(raw)?.[1];
  if (start === "<") addMarkup(raw, page);
  else if (!start || !addJson(raw, page)) addLines(raw, page);
  return page;
}

/** A part and all below it, the shallowest first. */
export function partsIn(top: Part): Part[] {
  const parts = [top];
  for (const part of parts) for (const child of part.children) parts.push(child);
  return parts;
}

export function holdsText({ kind }: Part): boolean {
  return kind === "text" || kind === "attribute" || kind === "string" || kind === "number";
}

function newPart(kind: Part["kind"], parent: Part | undefined, whole: Span, inner = whole, name = ""): Part {
  const part: Part = { kind, label: name, names: name ? [name] : [], whole, inner: [...inner], parent, children: [] };
  parent?.children.push(part);
  return part;
}

function addMarkup(raw: string, page: Part): void {
  let open = page;
  const parser: Parser = new Parser(
    {
      onopentagname(name) {
        open = newPart("element", open, [parser.startIndex, raw.length], undefined, name);
      },
      onattribute(name, value, quote) {
        const end = parser.endIndex - (quote ? 1 : 0);
        newPart("attribute", open, [parser.startIndex, parser.endIndex], [end - value.length, end], name);
        if (name !== "class" && name !== "id") return;
        const words = value.split(/\s+/).filter((word) => /^[\w-]+$/.test(word));
        open.names.push(...words);
        if (name === "class" && words[0]) open.label = `.${words[0]}`;
      },
      onopentag() {
        open.inner = [parser.endIndex + 1, parser.endIndex + 1];
      },
      ontext(text) {
        const start = raw.indexOf(text, parser.startIndex) + (/^[ \t\r\n]*/.exec(text)?.[0].length ?? 0);
        const { length } = withoutBlankEnds(text);
        if (length === 0 || open.names[0] === "style") return;
        if (open.names[0] !== "script") newPart("text", open, [start, start + length]);
        else addJson(text, open, raw.indexOf(text, parser.startIndex));
      },
      onclosetag(_, isImplied) {
        const end = Math.max(open.inner[0], parser.startIndex);
        open.inner[1] = end;
        open.whole[1] = isImplied ? end : Math.max(end, raw.indexOf(">", parser.endIndex) + 1);
        open = open.parent ?? page;
      },
    },
    { decodeEntities: false, recognizeCDATA: true, recognizeSelfClosing: true, xmlMode: isXml(raw) },
  );
  parser.end(raw);
}

/** `trim` would also take the byte A0, which may be half of a character. */
function withoutBlankEnds(text: string): string {
  return /[^ \t\r\n](?:.*[^ \t\r\n])?/s.exec(text)?.[0] ?? "";
}

function isXml(raw: string): boolean {
  const start = raw.slice(0, 2048);
  return /<(\?xml|rss|feed)\b/.test(start) && !/<html\b/i.test(start);
}

/** Reads from the first bracket on, so that a script's `var data = {...}` counts too. False unless that is JSON. */
function addJson(text: string, holder: Part, textOffset = 0): boolean {
  const first = text.search(/[[{]/);
  const errors: ParseError[] = [];
  const root = first < 0 ? undefined : treeOf(text.slice(first), errors);
  if (!root || errors.some(({ offset }) => offset < root.length)) return false;
  const spanOf = ({ offset, length }: Node): Span => [
    textOffset + first + offset,
    textOffset + first + offset + length,
  ];

  const pending: [Node, Part][] = [[root, newPart(root.type as Part["kind"], holder, spanOf(root))]];
  for (const [node, part] of pending) {
    const members = node.children ?? [];
    for (const [index, member] of members.entries()) {
      const [key, value = member] = member.type === "property" ? (member.children ?? []) : [];
      const [previous, next] = [members[index - 1], members[index + 1]];
      // A member takes one of its commas with it.
      const whole: Span = next
        ? [spanOf(member)[0], spanOf(next)[0]]
        : [previous ? spanOf(previous)[1] : spanOf(member)[0], spanOf(member)[1]];
      const name = Buffer.from(key?.value ?? "", "latin1").toString();
      pending.push([value, newPart(value.type as Part["kind"], part, whole, spanOf(value), name)]);
    }
  }
  return true;
}

function treeOf(text: string, errors: ParseError[]): Node | undefined {
  try {
    return parseTree(text, errors);
  } catch (error) {
    // It is nested deeper than the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function addLines(raw: string, page: Part): void {
  for (const { 0: line, index } of raw.matchAll(/[^\r\n]+/g)) newPart("text", page, [index, index + line.length]);
}
