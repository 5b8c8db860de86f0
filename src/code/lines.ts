import { entryOf } from "../core/model/collections.ts";
import type { ChangedLine, Position } from "../core/model/coverage.ts";
import type { DescribedNode } from "../core/model/description.ts";
import { idOf } from "../core/model/hash.ts";
import { LineIndex } from "../core/model/line-index.ts";
import type { Side } from "../core/model/side.ts";
import { clip } from "../core/text/words.ts";
import { Definitions } from "./definitions.ts";
import { describedCode } from "./described.ts";
import { undefinedUses } from "./line-facts.ts";
import { withRenames } from "./renames.ts";
import { scopesOf } from "./scope.ts";
import { parseProgram } from "./syntax.ts";
import { type Code, everyPart, type Numbering, readCode } from "./tree.ts";
import { diffTrees } from "./tree-diff.ts";

const longestText = 300;

/** A changed line, with the nodes whose tokens it lists. */
export interface LineOfCode {
  line: ChangedLine;
  script: Script;
  nodes: Code[];
}

/** One version of a source file. */
export class Script {
  readonly file: string;
  readonly code: Code[];
  readonly numbering: Numbering;
  readonly #lines: LineIndex;
  readonly #stamps = new Map<string, string>();
  /** The uses of names that nothing defines. */
  readonly #undefinedUses: () => Code[];
  #definitions: Definitions | undefined;

  private constructor(file: string, lines: LineIndex, code: Code[], numbering: Numbering, undefinedUses: () => Code[]) {
    this.file = file;
    this.code = code;
    this.numbering = numbering;
    this.#lines = lines;
    this.#undefinedUses = undefinedUses;
  }

  /** JavaScript or TypeScript. Undefined for bad syntax. */
  static read(file: string, content: string, numbering: Numbering): Script | undefined {
    const text = content.replace(/^\ufeff/, "");
    const program = parseProgram(file, text);
    if (!program) return undefined;
    const scopes = scopesOf(program);
    const code = readCode(file, text, program, scopes, numbering);
    return new Script(file, new LineIndex(text), code, numbering, () => {
      const offsets = new Set(undefinedUses(program, scopes).map(({ start }) => start));
      return offsets.size > 0 ? everyPart(code).filter(({ type, at }) => type === "Identifier" && offsets.has(at)) : [];
    });
  }

  /** Any other language, from the tree that its command gave. Only JavaScript ends a line at U+2028 and U+2029. */
  static described(file: string, content: string, statements: DescribedNode[], numbering: Numbering): Script {
    const lines = new LineIndex(content.replace(/^\ufeff/, "").replace(/[\u2028\u2029]/g, " "));
    const { code, undefinedUses } = describedCode(statements, lines, numbering);
    return new Script(file, lines, code, numbering, () => undefinedUses);
  }

  get definitions(): Definitions {
    this.#definitions ??= new Definitions(this.code);
    return this.#definitions;
  }

  /** Of a node's own token. */
  positionOf(node: Code): Position {
    return this.#lines.positionOf(node.at);
  }

  /** Of a node's first token. */
  startOf(node: Code): Position {
    return this.#lines.positionOf(everyPart([node]).reduce((first, { at }) => Math.min(first, at), node.at));
  }

  /** Names the line that a node's own token stands on, and its function. */
  placeOf(node: Code): string {
    return `${this.#lines.positionOf(node.at)[0]} ${node.function?.start}`;
  }

  /** The uses of names that nothing defines, less those of names that `former` left undefined too. */
  newlyUndefined(former: Script | undefined): Code[] {
    const uses = this.#undefinedUses();
    const known = new Set((former && uses.length > 0 ? former.#undefinedUses() : []).map(({ title }) => title));
    return uses.filter(({ title }) => !known.has(title));
  }

  /** The lines on which these nodes have their own tokens, each once for every function that has some there. */
  linesOf(nodes: Code[], side: Side, undefinedNames: Code[] = []): LineOfCode[] {
    const lines = new Map<string, LineOfCode>();
    const isUndefined = new Set(undefinedNames);
    for (const node of [...new Set([...nodes, ...undefinedNames])].sort((a, b) => a.at - b.at)) {
      const [number, column] = this.positionOf(node);
      const blank = () => ({ line: this.#blankLine(number, side, node), script: this, nodes: [] });
      const { line, nodes: listed } = entryOf<string, LineOfCode>(lines, this.placeOf(node), blank);
      if (isUndefined.has(node)) line.undefinedNames = [...(line.undefinedNames ?? []), [node.title ?? "", column]];
      if (line.columns.at(-1) === column) continue;
      line.columns.push(column);
      listed.push(node);
      if (node.log) line.logs = [...(line.logs ?? []), [column, node.log]];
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
      const own = all.filter((each) => each.function?.start === around?.start && !each.log).sort((a, b) => a.at - b.at);
      const sizesOf = ({ parts }: Code) =>
        [...parts].map(([, list]) => list.filter(({ log }) => !log).length).filter(Boolean);
      return idOf(own.map((node) => [node.type, node.label, sizesOf(node)])).slice(0, 16);
    });
  }
}

/** A side is undefined where the file does not exist. */
export function changedLines(before: Script | undefined, after: Script | undefined): LineOfCode[] {
  const whole = { before: before?.code ?? [], after: after?.code ?? [] };
  const asWritten = diffTrees(whole);
  const renamed = after && withRenames(whole.before, whole.after, asWritten.edited, after.numbering);
  const { added, deleted, replaced, edited } = renamed ? diffTrees({ ...whole, before: renamed }) : asWritten;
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
