import { entryOf } from "../core/model/collections.ts";
import type { ChangedLine } from "../core/model/coverage.ts";
import type { DescribedNode } from "../core/model/description.ts";
import { idOf } from "../core/model/hash.ts";
import { LineIndex } from "../core/model/line-index.ts";
import type { Side } from "../core/model/side.ts";
import { clip } from "../core/text/words.ts";
import { describedCode } from "./described.ts";
import { holds, reportingCode, undefinedUses } from "./line-facts.ts";
import { parseProgram, type Syntax } from "./syntax.ts";
import { type Code, everyPart, type Numbering, readCode } from "./tree.ts";
import { diffTrees } from "./tree-diff.ts";

const longestText = 300;

/** What only a file's own language can tell about its code. */
interface LineFacts {
  /** The uses of names that nothing defines. */
  undefinedUses(): Code[];
  /** Gives a test for the nodes in statements that only log or throw. */
  reporting(): (node: Code) => boolean;
}

/** One version of a source file. */
export class Script {
  readonly file: string;
  readonly code: Code[];
  readonly #lines: LineIndex;
  readonly #stamps = new Map<string, string>();
  readonly #facts: LineFacts;

  private constructor(file: string, lines: LineIndex, code: Code[], facts: LineFacts) {
    this.file = file;
    this.code = code;
    this.#lines = lines;
    this.#facts = facts;
  }

  /** JavaScript or TypeScript. Undefined for bad syntax. */
  static read(file: string, content: string, numbering: Numbering): Script | undefined {
    const text = content.replace(/^\ufeff/, "");
    const program = parseProgram(file, text);
    if (!program) return undefined;
    const code = readCode(file, text, program, numbering);
    return new Script(file, new LineIndex(text), code, factsOfScript(program, code));
  }

  /** Any other language, from the tree that its command gave. Only JavaScript ends a line at U+2028 and U+2029. */
  static described(file: string, content: string, statements: DescribedNode[], numbering: Numbering): Script {
    const lines = new LineIndex(content.replace(/^\ufeff/, "").replace(/[\u2028\u2029]/g, " "));
    const { code, reporting, undefinedUses } = describedCode(statements, lines, numbering);
    const facts = { undefinedUses: () => undefinedUses, reporting: () => (node: Code) => reporting.has(node) };
    return new Script(file, lines, code, facts);
  }

  /** Names the line that a node's own token stands on, and its function. */
  placeOf(node: Code): string {
    return `${this.#lines.positionOf(node.at)[0]} ${node.function?.start}`;
  }

  /** The uses of names that nothing defines, less those of names that `former` left undefined too. */
  newlyUndefined(former: Script | undefined): Code[] {
    const uses = this.#facts.undefinedUses();
    const known = new Set((former && uses.length > 0 ? former.#facts.undefinedUses() : []).map(({ title }) => title));
    return uses.filter(({ title }) => !known.has(title));
  }

  /** The lines on which these nodes have their own tokens, each once for every function that has some there. */
  linesOf(nodes: Code[], side: Side, undefinedNames: Code[] = []): ChangedLine[] {
    const lines = new Map<string, ChangedLine>();
    const onlyReports = nodes.length > 0 ? this.#facts.reporting() : () => false;
    const isUndefined = new Set(undefinedNames);
    for (const node of [...new Set([...nodes, ...undefinedNames])].sort((a, b) => a.at - b.at)) {
      const [number, column] = this.#lines.positionOf(node.at);
      const line = entryOf(lines, this.placeOf(node), () => this.#blankLine(number, side, node));
      if (isUndefined.has(node)) line.undefinedNames = [...(line.undefinedNames ?? []), [node.title ?? "", column]];
      if (line.columns.at(-1) === column) continue;
      line.columns.push(column);
      if (onlyReports(node)) line.onlyReports = [...(line.onlyReports ?? []), column];
    }
    return [...lines.values()];
  }

  #blankLine(line: number, side: Side, node: Code): ChangedLine {
    const around = node.function;
    const text = clip(this.#lines.textOf(line).trim(), longestText);
    const span = around && {
      name: around.name,
      start: this.#lines.positionOf(around.start),
      end: this.#lines.positionOf(around.end),
    };
    return { side, file: this.file, line, text, columns: [], function: span ?? null, stamp: this.#stampOf(node) };
  }

  #stampOf({ statement, function: around }: Code): string {
    return entryOf(this.#stamps, `${statement.start} ${around?.start}`, () => {
      const all = everyPart(this.code.filter((each) => each.statement.start === statement.start));
      const own = all.filter((each) => each.function?.start === around?.start).sort((a, b) => a.at - b.at);
      return idOf(own.map(({ type, label, parts }) => [type, label, [...parts].map(([, list]) => list.length)])).slice(
        0,
        16,
      );
    });
  }
}

function factsOfScript(program: Syntax, code: Code[]): LineFacts {
  return {
    undefinedUses() {
      const offsets = new Set(undefinedUses(program).map(({ start }) => start));
      return offsets.size > 0 ? everyPart(code).filter(({ type, at }) => type === "Identifier" && offsets.has(at)) : [];
    },
    reporting() {
      const statements = reportingCode(program);
      return ({ at }) => statements.some((statement) => holds(statement, at));
    },
  };
}

/** A side is undefined where the file does not exist. */
export function changedLines(before: Script | undefined, after: Script | undefined): ChangedLine[] {
  const { added, deleted, replaced, edited } = diffTrees({ before: before?.code ?? [], after: after?.code ?? [] });
  // A line that was rewritten is reported once, on the candidate.
  const reported = new Set(added.map((node) => after?.placeOf(node)));
  const succeeded = edited.filter(([, fresh]) => reported.has(after?.placeOf(fresh))).map(([old]) => old);
  const rewritten = new Set([...replaced, ...succeeded].map((node) => before?.placeOf(node)));
  const onlyDeleted = deleted.filter((node) => !rewritten.has(before?.placeOf(node)));
  // A line that uses a name has changed when that name's definition is gone.
  return [
    ...(after?.linesOf(added, "candidate", after.newlyUndefined(before)) ?? []),
    ...(before?.linesOf(onlyDeleted, "baseline") ?? []),
  ];
}
