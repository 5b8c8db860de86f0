import type { Position } from "./coverage.ts";

/** Turns the offsets of a text into lines and columns. */
export class LineIndex {
  readonly #text: string;
  readonly #starts: number[];

  constructor(text: string) {
    this.#text = text;
    this.#starts = [0, ...[...text.matchAll(/\r\n?|[\n\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
  }

  positionOf(offset: number): Position {
    let [low, high] = [0, this.#starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return [low + 1, offset - (this.#starts[low] ?? 0)];
  }

  offsetOf([line, column]: Position): number {
    const [start = this.#text.length, next = this.#text.length + 1] = this.#starts.slice(line - 1, line + 1);
    return Math.min(start + column, next - 1);
  }

  textOf(line: number): string {
    return this.#text.slice(this.#starts[line - 1], this.#starts[line]);
  }
}
