import { type Code, everyPart, type Numbering, numberOf } from "./tree.ts";

const variableTypes = ["Identifier", "Name", "arg", "FunctionDefStatement", "AsyncFunctionDefStatement"];

/** Where a name can be renamed. Other files may use a top-level one, so its definition has no scope, and stays a change. */
export function scopeOf({ scope, ofFile }: Code): Code["scope"] {
  return ofFile ? [0, Number.POSITIVE_INFINITY] : scope;
}

/**
 * The baseline's code, with each variable that the candidate renamed under its new name. That never changes what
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
  const variableOf = (name: Code) => `${scopeOf(name)} ${name.title}`;
  const renames = new Map<string, Code>();
  for (const [was, is] of edited) {
    const [from, to] = [scopeOf(was), scopeOf(is)];
    if (!from || !to || renames.has(variableOf(was))) continue;
    const isTaken = [...renames.values()].some((other) => variableOf(other) === variableOf(is));
    if (!isTaken && isUnknownIn(old, from, is.title) && isUnknownIn(fresh, to, was.title))
      renames.set(variableOf(was), is);
  }

  function renamed(node: Code): Code {
    const { label, title } = (scopeOf(node) && renames.get(variableOf(node))) ?? node;
    const parts = new Map([...node.parts].map(([field, list]) => [field, list.map(renamed)]));
    return { ...node, label, title, parts, id: numberOf(node.type, label, parts, numbering) };
  }
  return renames.size > 0 ? before.map(renamed) : undefined;
}
