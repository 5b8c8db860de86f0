import { entryOf } from "../core/model/collections.ts";
import type { ChangedLine, Position } from "../core/model/coverage.ts";
import type { Side } from "../core/model/side.ts";
import { clip } from "../core/text/words.ts";
import type { NamedFunction } from "./functions.ts";
import { sharedStatements } from "./shared.ts";
import { type Code, type Numbering, readCode } from "./tree.ts";
import { diffTrees } from "./tree-diff.ts";

const longestText = 300;

/** One version of a JavaScript or TypeScript file. */
export class Script {
  readonly file: string;
  readonly code: Code[];
  readonly #text: string;
  readonly #lineStarts: number[];

  private constructor(file: string, text: string, code: Code[]) {
    this.file = file;
    this.code = code;
    this.#text = text;
    this.#lineStarts = [0, ...[...text.matchAll(/\r\n?|[\n\u2028\u2029]/g)].map((end) => end.index + end[0].length)];
  }

  /** Undefined for bad syntax. */
  static read(file: string, content: string, numbering: Numbering): Script | undefined {
    const text = content.replace(/^\ufeff/, "");
    const code = readCode(file, text, numbering);
    return code && new Script(file, text, code);
  }

  positionOf(offset: number): Position {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return [low + 1, offset - (this.#lineStarts[low] ?? 0)];
  }

  /** Names the line that a node's own token stands on, and its function. */
  placeOf(node: Code): string {
    return `${this.positionOf(node.at)[0]} ${node.function?.start}`;
  }

  /** The lines on which these nodes have their own tokens, each once for every function that has some there. */
  linesOf(nodes: Code[], side: Side): ChangedLine[] {
    if (nodes.length === 0) return [];
    const shared = sharedStatements(this.code);
    const lines = new Map<string, ChangedLine>();
    for (const node of nodes.toSorted((a, b) => a.at - b.at)) {
      const [number, column] = this.positionOf(node.at);
      const line = entryOf(lines, this.placeOf(node), () => this.#blankLine(number, side, node.function));
      if (line.columns.at(-1) !== column) line.columns.push(column);
      if (!node.function) line.shared ||= shared.has(node.statement);
    }
    return [...lines.values()];
  }

  #blankLine(line: number, side: Side, around: NamedFunction | undefined): ChangedLine {
    const text = clip(this.#text.slice(this.#lineStarts[line - 1], this.#lineStarts[line]).trim(), longestText);
    const span = around && {
      name: around.name,
      start: this.positionOf(around.start),
      end: this.positionOf(around.end),
    };
    return { side, file: this.file, line, text, columns: [], function: span ?? null, shared: false };
  }
}

/** A side is undefined where the file does not exist. */
export function changedLines(before: Script | undefined, after: Script | undefined): ChangedLine[] {
  const { added, deleted, replaced, edited } = diffTrees({ before: before?.code ?? [], after: after?.code ?? [] });
  // A line that was rewritten is reported once, on the candidate.
  const reported = new Set(added.map((node) => after?.placeOf(node)));
  const succeeded = edited.filter(([, fresh]) => reported.has(after?.placeOf(fresh))).map(([old]) => old);
  const rewritten = new Set([...replaced, ...succeeded].map((node) => before?.placeOf(node)));
  const onlyDeleted = deleted.filter((node) => !rewritten.has(before?.placeOf(node)));
  const lines = [...(after?.linesOf(added, "candidate") ?? []), ...(before?.linesOf(onlyDeleted, "baseline") ?? [])];

  const inSignatures = [...added, ...deleted, ...replaced].filter((node) => node.at < (node.function?.bodyStart ?? 0));
  const withNewSignature = new Set(inSignatures.map((node) => node.function?.name));
  return lines.map((line) => (withNewSignature.has(line.function?.name) ? { ...line, newSignature: true } : line));
}
