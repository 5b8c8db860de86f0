import { select } from "cheerio-select";
import { Parser as XmlParser } from "htmlparser2";
import { defaultTreeAdapter, Parser, type Token } from "parse5";
import { formatCount } from "../core/text/words.ts";

/** So many fit a heap of 256 MB. */
export const mostNodes = 1_500_000;
/** Each tag makes the HTML parser look through all that are still open. */
const deepest = 4096;
const chunkLength = 256 * 1024;
const none: Node[] = [];
const noAttributes = "{}";

/** A page is past a limit of what can be searched. The message says which, as a clause. */
export class TooComplexError extends Error {}

/** For what no one has asked for. A page that is too large to search is a good one, unless a pattern must search it. */
export function unlessTooComplex<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooComplexError) return undefined;
    throw error;
  }
}

/**
 * What cheerio's selector engine asks of a node, in a sixth of the memory of cheerio's own. A page within `maxSize` can
 * hold a million of them.
 */
export class Node {
  /** A tag's name, or `#text` or `#root`. */
  readonly name: string;
  /** The text, or the attributes as JSON. */
  data: string;
  readonly namespace: string;
  parent: Node | null = null;
  prev: Node | null = null;
  children = none;

  constructor(name: string, data = "", namespace = "") {
    this.name = name;
    this.data = data;
    this.namespace = namespace;
  }

  get type(): string {
    return this.name.startsWith("#") ? this.name.slice(1) : "tag";
  }

  get attribs(): Record<string, string | undefined> {
    return this.data === noAttributes ? {} : JSON.parse(this.data);
  }

  get text(): string {
    return this.name === "#text" ? this.data : this.children.map((child) => child.text).join("");
  }

  find(selector: string, limit?: number): Node[] {
    return select(selector, this as never, { context: [this as never], root: this as never }, limit) as never;
  }
}

/** Parses a page as a browser would. Without `withText` only the title's text is kept. */
export function parseTree(source: string, { isXml, withText }: { isXml: boolean; withText: boolean }): Node {
  const builder = new Builder(withText);
  if (isXml) parseXml(source, builder);
  else parseHtml(source, builder);
  return builder.root;
}

class Builder {
  readonly root = new Node("#root");
  readonly #withText: boolean;
  /** A list repeats the same few names and classes. */
  readonly #shared = new Map<string, string>();
  #count = 0;
  #depth = 0;

  constructor(withText: boolean) {
    this.#withText = withText;
  }

  element(name: string, attributes: object, namespace?: string): Node {
    this.#countOne();
    return new Node(this.#share(name), this.#share(JSON.stringify(attributes)), namespace);
  }

  insert(parent: Node, node: Node, before?: Node): void {
    if (parent.children === none) parent.children = [];
    const index = before ? parent.children.lastIndexOf(before) : parent.children.length;
    parent.children.splice(index, 0, node);
    node.parent = parent;
    node.prev = parent.children[index - 1] ?? null;
    if (before) before.prev = node;
  }

  detach(node: Node): void {
    const siblings = node.parent?.children ?? [];
    const index = siblings.indexOf(node);
    const [, after] = siblings.slice(index, index + 2);
    if (after) after.prev = node.prev;
    siblings.splice(index, 1);
    node.parent = null;
  }

  text(parent: Node, text: string, before?: Node): void {
    if (!this.#withText && parent.name !== "title") return;
    const last = before ? before.prev : parent.children.at(-1);
    if (last?.name === "#text") last.data += flat(text);
    else {
      this.#countOne();
      this.insert(parent, new Node("#text", flat(text)), before);
    }
  }

  open(): void {
    if (++this.#depth > deepest) throw new TooComplexError(`its tags are nested over ${formatCount(deepest)} deep`);
  }

  /** A growing array reserves room for 16 more. */
  close(node: Node): void {
    this.#depth--;
    if (node.children !== none) node.children = node.children.slice();
    for (const child of node.children) flat(child.data);
  }

  #countOne(): void {
    if (++this.#count > mostNodes) throw new TooComplexError(`it has over ${formatCount(mostNodes)} elements`);
  }

  #share(text: string): string {
    const known = this.#shared.get(text);
    if (known === undefined && this.#shared.size < 10_000) this.#shared.set(text, text);
    return known ?? flat(text);
  }
}

function parseHtml(source: string, builder: Builder): void {
  const attributesOf = (list: Token.Attribute[]) => Object.fromEntries(list.map(({ name, value }) => [name, value]));
  const comment = new Node("#comment");
  const treeAdapter = {
    ...defaultTreeAdapter,
    createDocument: () => builder.root,
    createDocumentFragment: () => new Node("#root"),
    createCommentNode: () => comment,
    createElement: (name: string, namespace: string, list: Token.Attribute[]) =>
      builder.element(name, attributesOf(list), namespace),
    appendChild: (parent: Node, node: Node) => node === comment || builder.insert(parent, node),
    insertBefore: (parent: Node, node: Node, before: Node) => builder.insert(parent, node, before),
    detachNode: (node: Node) => builder.detach(node),
    insertText: (parent: Node, text: string) => builder.text(parent, text),
    insertTextBefore: (parent: Node, text: string, before: Node) => builder.text(parent, text, before),
    setTemplateContent: (template: Node, content: Node) => builder.insert(template, content),
    getTemplateContent: (template: Node) => template.children[0],
    setDocumentType() {},
    adoptAttributes(node: Node, list: Token.Attribute[]) {
      node.data = JSON.stringify({ ...attributesOf(list), ...node.attribs });
    },
    getFirstChild: (node: Node) => node.children[0],
    getParentNode: (node: Node) => node.parent,
    getTagName: (node: Node) => node.name,
    getNamespaceURI: (node: Node) => node.namespace,
    getAttrList: (node: Node) => Object.entries(node.attribs).map(([name, value]) => ({ name, value })),
    onItemPush: () => builder.open(),
    onItemPop: (node: Node) => builder.close(node),
  };
  const { tokenizer } = new Parser({ treeAdapter: treeAdapter as never });
  for (let start = 0; start < source.length; start += chunkLength) {
    tokenizer.write(source.slice(start, start + chunkLength), start + chunkLength >= source.length);
    // parse5 adds to a token by the character, at 32 bytes each, and an inlined image or script can have millions.
    const { currentCharacterToken, currentAttr, currentToken } = tokenizer as never as Record<string, object | null>;
    for (const value of Object.values({ ...currentCharacterToken, ...currentAttr, ...currentToken })) {
      if (typeof value === "string") flat(value);
    }
  }
}

/** As in a browser's selectors, a name has no prefix: `link` finds `<atom:link>`. */
function parseXml(source: string, builder: Builder): void {
  let current = builder.root;
  const handler = {
    onopentag(name: string, attributes: object) {
      const node = builder.element(name.slice(name.indexOf(":") + 1), attributes);
      builder.open();
      builder.insert(current, node);
      current = node;
    },
    onclosetag() {
      builder.close(current);
      current = current.parent ?? current;
    },
    ontext: (text: string) => builder.text(current, text),
  };
  new XmlParser(handler, { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true }).end(source);
}

/** V8 keeps a string that was built by pieces as those pieces, until something reads it. */
function flat(text: string): string {
  Number(text);
  return text;
}
