import { entryOf, groupBy } from "../core/model/collections.ts";
import type { Position } from "../core/model/coverage.ts";
import type { DescribedNode, DescribedPiece, DescribedUse } from "../core/model/description.ts";
import type { LineIndex } from "../core/model/line-index.ts";
import type { Outline, Piece, ValueUse } from "../core/proof/outline.ts";
import { anyKey } from "../core/proof/outline.ts";
import type { NamedFunction } from "./functions.ts";
import type { Code, Numbering } from "./tree.ts";

// What a command says about a file in its own language, in the forms that JavaScript's files take.

export interface DescribedCode {
  code: Code[];
  /** The nodes in statements that only log or throw. */
  reporting: Set<Code>;
  /** The uses of names that nothing defines. */
  undefinedUses: Code[];
}

interface Around {
  function: NamedFunction | undefined;
  title: string | undefined;
  statement: Code["statement"];
  onlyReports: boolean;
}

export function describedCode(statements: DescribedNode[], lines: LineIndex, numbering: Numbering): DescribedCode {
  const reporting = new Set<Code>();
  const undefinedUses: Code[] = [];

  /** A function without a name belongs to the one around it or, at the top level, is named after its value. */
  function functionOf({ function: own }: DescribedNode, around: Around): NamedFunction | undefined {
    if (!own || (own.name === null && around.function)) return around.function;
    const [start, end] = [lines.offsetOf(own.start), lines.offsetOf(own.end)];
    return { name: own.name ?? around.title ?? "(anonymous)", start, end };
  }

  function convert(node: DescribedNode, around: Around): Code {
    const { type, label = "", undefinedName, title = undefinedName } = node;
    const inside: Around = {
      function: functionOf(node, around),
      title: title ?? around.title,
      statement: around.statement,
      onlyReports: around.onlyReports || node.onlyReports === true,
    };
    const listed = Object.entries(node.parts ?? {}).filter(([, list]) => list.length > 0);
    const parts = new Map(listed.map(([field, list]) => [field, list.map((part) => convert(part, inside))]));
    const shape = [...parts].map(([field, list]) => `${field}:${list.map(({ id }) => id)}`).sort();
    const id = entryOf(numbering, `${type} ${shape.join(" ")}|${label}`, () => numbering.size);
    const at = lines.offsetOf(node.at);
    const code = { type, label, title, id, at, parts, function: inside.function, statement: around.statement };
    if (inside.onlyReports) reporting.add(code);
    if (undefinedName !== undefined) undefinedUses.push(code);
    return code;
  }

  const code = statements.map((node) => {
    const start = lines.offsetOf(node.at);
    const statement = { type: node.type, start, end: start };
    return convert(node, { function: undefined, title: undefined, statement, onlyReports: false });
  });
  return { code, reporting, undefinedUses };
}

const nowhere: Position = [1, 0];

/** Turns the pieces of a build's files into outlines. A use of a module that the build does not hold drops out. */
export function outlinerFor(files: readonly string[]): (pieces: DescribedPiece[]) => Outline {
  const byName = groupBy(files, nameOf);
  const usesOf = ({ files: endings, path }: DescribedUse): ValueUse[] => {
    if (!endings) return [{ path }];
    if (endings.includes(anyKey)) return [{ module: { specifier: anyKey, byAdapter: false }, path }];
    const found = endings.flatMap((end) =>
      (byName.get(nameOf(end)) ?? []).filter((file) => `/${file}`.endsWith(`/${end}`)),
    );
    return found.map((file) => ({ module: { specifier: `./${file}`, byAdapter: true }, path }));
  };
  const convert = (described: DescribedPiece): Piece[] => {
    const { start = nowhere, end = nowhere, name, hasEffect = false, keys = [], fileNames = [] } = described;
    const piece = {
      start,
      end,
      name,
      hasEffect,
      uses: (described.uses ?? []).flatMap(usesOf),
      keysOfThis: keys,
      fileNames,
    };
    const targets = described.sameAs ? usesOf(described.sameAs) : [];
    return targets.length > 0 ? targets.map((sameAs) => ({ ...piece, sameAs })) : [piece];
  };
  return (pieces) => ({ pieces: pieces.flatMap(convert), isCommonJs: false });
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
