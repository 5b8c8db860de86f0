import { type Code, everyPart, type Numbering, numberOf } from "./tree.ts";

const variableTypes = ["Identifier", "Name", "arg"];

/**
 * The baseline's code, with each local variable that the candidate renamed under its new name. That never changes what
 * the code does, as long as the new name meant nothing in that scope before. `edited` pairs the nodes that differ.
 */
export function withRenames(
  before: Code[],
  after: Code[],
  edited: [Code, Code][],
  numbering: Numbering,
): Code[] | undefined {
  const [old, fresh] = [before, after].map((code) =>
    everyPart(code).filter(({ type }) => variableTypes.includes(type)),
  );
  const isUnknownIn = (all: Code[] = [], [start, end]: [number, number], name: string | undefined) =>
    !all.some(({ at, title }) => title === name && start <= at && at < end);
  const variableOf = ({ scope, title }: Code) => `${scope} ${title}`;
  const renames = new Map<string, Code>();
  for (const [was, is] of edited) {
    if (!was.scope || !is.scope || renames.has(variableOf(was))) continue;
    const isTaken = [...renames.values()].some((other) => variableOf(other) === variableOf(is));
    if (!isTaken && isUnknownIn(old, was.scope, is.title) && isUnknownIn(fresh, is.scope, was.title))
      renames.set(variableOf(was), is);
  }

  function renamed(node: Code): Code {
    const { label, title } = (node.scope && renames.get(variableOf(node))) ?? node;
    const parts = new Map([...node.parts].map(([field, list]) => [field, list.map(renamed)]));
    return { ...node, label, title, parts, id: numberOf(node.type, label, parts, numbering) };
  }
  return renames.size > 0 ? before.map(renamed) : undefined;
}
