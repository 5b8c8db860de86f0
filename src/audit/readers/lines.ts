import type { Box, Drawn } from "../rules/reading.ts";

/** A line of text as a person takes it in, though it may wrap, or one picture. */
export interface Line {
  text: string;
  /** The text of each element on it. A badge is often an element of its own on the title's line. */
  runs: { text: string; box: Box; anchor?: Drawn }[];
  box: Box;
  picture: boolean;
  image?: string;
  emphasis: number;
}

/** The page's elements as a tree. In document order, an element's descendants follow it in one stretch. */
export class Tree {
  readonly elements: Drawn[];
  readonly #ends: number[];
  readonly #blocks: number[] = [];
  readonly #anchors: (Drawn | undefined)[] = [];

  constructor(elements: Drawn[]) {
    this.elements = elements;
    this.#ends = elements.map((_, index) => index + 1);
    for (const [index, { parent }] of [...elements.entries()].reverse()) {
      if (parent >= 0) this.#ends[parent] = Math.max(this.end(parent), this.end(index));
    }
    for (const [index, { parent, inline, link }] of elements.entries()) {
      this.#blocks.push(inline ? (this.#blocks[parent] ?? 0) : index);
      this.#anchors.push(link === undefined ? this.#anchors[parent] : elements[index]);
    }
  }

  /** The index after the last of an element's descendants. */
  end(index: number): number {
    return this.#ends[index] ?? index;
  }

  holds(ancestor: number, index: number): boolean {
    return ancestor <= index && index < this.end(ancestor);
  }

  commonAncestor(a: number, b: number): number {
    let ancestor = a;
    while (ancestor > 0 && !this.holds(ancestor, b)) ancestor = this.elements[ancestor]?.parent ?? 0;
    return ancestor;
  }

  /** An element and its descendants. */
  within(index: number): Drawn[] {
    return this.elements.slice(index, this.end(index));
  }

  linesOf(index: number): Line[] {
    const lines: Line[] = [];
    let open: { line: Line; block?: number } | undefined;
    for (const [offset, { text, box, picture, image, inline, emphasis = 0 }] of this.within(index).entries()) {
      const block = this.#blocks[index + offset];
      if (!inline || open?.block !== block) open = undefined;
      if (text === undefined) continue;
      const run = { text: text.trim(), box, anchor: this.#anchors[index + offset] };
      if (picture) {
        lines.push({ text: run.text, runs: [run], box, picture, image, emphasis });
      } else if (run.text === "") {
        if (open) open.line.text += " ";
      } else if (open) {
        const { line } = open;
        line.text += text;
        line.runs.push(run);
        line.box = around([line.box, box]);
        line.emphasis = Math.max(line.emphasis, emphasis);
      } else {
        open = { line: { text, runs: [run], box, picture: false, emphasis }, block };
        lines.push(open.line);
      }
    }
    return lines.map((line) => ({ ...line, text: line.text.replace(/\s+/g, " ").trim() }));
  }
}

/** The smallest box that holds them all. */
export function around(boxes: Box[]): Box {
  return boxes.reduce((a, b) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
    return { x, y, width: right - x, height: bottom - y };
  });
}
