import type { DescribedNode } from "../core/model/description.ts";
import type { LineIndex } from "../core/model/line-index.ts";
import type { NamedFunction } from "./functions.ts";
import { type Code, type Log, type Numbering, numberOf } from "./tree.ts";

// What a command says about a file in its own language, in the forms that JavaScript's files take.

export interface DescribedCode {
  code: Code[];
  /** The uses of names that nothing defines. */
  undefinedUses: Code[];
}

interface Around {
  function: NamedFunction | undefined;
  title: string | undefined;
  statement: Code["statement"];
  log?: Log;
}

export function describedCode(statements: DescribedNode[], lines: LineIndex, numbering: Numbering): DescribedCode {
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
      log: around.log ?? node.log,
    };
    const listed = Object.entries(node.parts ?? {}).filter(([, list]) => list.length > 0);
    const parts = new Map(listed.map(([field, list]) => [field, list.map((part) => convert(part, inside))]));
    const id = numberOf(type, label, parts, numbering);
    const scope = node.scope?.map((end) => lines.offsetOf(end)) as Code["scope"];
    const { statement, log } = inside;
    const code = {
      type,
      label,
      title,
      id,
      at: lines.offsetOf(node.at),
      parts,
      function: inside.function,
      statement,
      scope,
      ofFile: node.ofFile,
      log,
    };
    if (undefinedName !== undefined) undefinedUses.push(code);
    return code;
  }

  const code = statements.map((node) => {
    const start = lines.offsetOf(node.at);
    const statement = { type: node.type, start, end: start };
    return convert(node, { function: undefined, title: undefined, statement });
  });
  return { code, undefinedUses };
}
