import { child, children, isFunction, nameOf, type Syntax, withoutTypes } from "./syntax.ts";

/** Offsets in the file. */
export interface NamedFunction {
  name: string;
  start: number;
  end: number;
}

/** For each node that gives a value a name: the field of the name, and that of the value. */
const bindings: Record<string, [string, string]> = {
  VariableDeclarator: ["id", "init"],
  Property: ["key", "value"],
  MethodDefinition: ["key", "value"],
  PropertyDefinition: ["key", "value"],
  AccessorProperty: ["key", "value"],
  AssignmentExpression: ["left", "right"],
};

/** The function that a node defines. `export const f = () => {}` does so from its first word. */
export function functionDefinedBy(node: Syntax): NamedFunction | undefined {
  if (isFunction(node)) return node.id ? named(node, "") : undefined;
  const [nameField, valueField] = bindings[node.type] ?? [];
  if (nameField && valueField) return named(child(node, valueField), nameOf(child(node, nameField)) ?? "(computed)");
  if (node.type === "ExportDefaultDeclaration") return named(child(node, "declaration"), "default");
  if (node.type === "TSExportAssignment") return named(child(node, "expression"), "default");
  const only = onlyPartOf(node);
  return only && functionDefinedBy(only);
}

/** What a statement declares or a member is called, by which its old and new versions find each other. */
export function titleOf(node: Syntax): string | undefined {
  const only = onlyPartOf(node);
  if (only) return titleOf(only);
  return nameOf(child(node, bindings[node.type]?.[0] ?? "id") ?? node);
}

/** An anonymous function at the top level is named after the call, or else the value, that it stands in. */
export function anonymousFunction(node: Syntax, around: string | undefined): NamedFunction {
  return withName(node, around ?? "(anonymous)");
}

function onlyPartOf(node: Syntax): Syntax | undefined {
  if (node.type === "ExportNamedDeclaration") return child(node, "declaration");
  if (node.type === "ExpressionStatement") return child(node, "expression");
  const declarations = children(node, "declarations");
  return declarations.length === 1 ? declarations[0] : undefined;
}

function named(value: Syntax | undefined, name: string): NamedFunction | undefined {
  const inner = value && withoutTypes(value);
  if (!inner || !isFunction(inner)) return undefined;
  return withName(inner, nameOf(child(inner, "id")) ?? name);
}

function withName(node: Syntax, name: string): NamedFunction {
  return { name, start: node.start, end: node.end };
}
