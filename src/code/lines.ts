import type { ChangedLine, Position, Side } from "../core/coverage.ts";
import { clip } from "../core/words.ts";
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

  /** The lines on which these nodes have their own tokens. */
  linesOf(nodes: Code[], side: Side): ChangedLine[] {
    if (nodes.length === 0) return [];
    const shared = sharedStatements(this.code);
    const lines = new Map<number, ChangedLine>();
    for (const node of nodes.toSorted((a, b) => a.at - b.at)) {
      const [number, column] = this.positionOf(node.at);
      const line = lines.get(number) ?? this.#blankLine(number, side);
      lines.set(number, line);
      if (line.columns.at(-1) !== column) line.columns.push(column);
      if (!node.function) {
        line.shared ||= shared.has(node.statement);
        continue;
      }
      const { name, start, end } = node.function;
      line.function ??= { name, start: this.positionOf(start), end: this.positionOf(end) };
    }
    return [...lines.values()];
  }

  #blankLine(line: number, side: Side): ChangedLine {
    const text = clip(this.#text.slice(this.#lineStarts[line - 1], this.#lineStarts[line]).trim(), longestText);
    return { side, file: this.file, line, text, columns: [], function: null, shared: false };
  }
}

/** A side is undefined where the file does not exist. */
export function changedLines(before: Script | undefined, after: Script | undefined): ChangedLine[] {
  const { added, deleted, replaced, edited } = diffTrees({ before: before?.code ?? [], after: after?.code ?? [] });
  const onCandidate = after?.linesOf(added, "candidate") ?? [];
  // A line that was rewritten is reported once, on the candidate.
  const reported = new Set<number | undefined>(onCandidate.map(({ line }) => line));
  const succeeded = edited.filter(([, fresh]) => reported.has(after?.positionOf(fresh.at)[0])).map(([old]) => old);
  const rewritten = new Set([...replaced, ...succeeded].map(({ at }) => before?.positionOf(at)[0]));
  const onBaseline = before?.linesOf(deleted, "baseline").filter(({ line }) => !rewritten.has(line)) ?? [];
  return [...onCandidate, ...onBaseline];
}
