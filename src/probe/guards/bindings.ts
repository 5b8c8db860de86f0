import type { Scopes, Variable } from "../../code/scope.ts";
import { child, children, isFunction, nodesIn, type Syntax, withoutTypes } from "../../code/syntax.ts";

/** What a name was declared as, or what is assigned to it. */
export interface Binding {
  /** The node that the name is visible in. */
  scope: Syntax;
  /** `const { a: { b } } = value` has the steps a and b. A parameter has steps and no value. */
  steps: string[];
  value?: Syntax;
  /** `name` is "*" for a whole module. */
  imported?: { from: string; name: string };
}

/** Stands for a key or an object that only running the code could name. */
export const unknown = "?";

/** For each variable, its declarations and then what is assigned to it. */
export function bindingsIn(program: Syntax, scopes: Scopes): Map<Variable | undefined, Binding[]> {
  const bindings = new Map(
    scopes.variables.map((variable) => {
      const declared = variable.definitions.map((definition) => ({ scope: variable.scope, ...declaredBy(definition) }));
      return [variable as Variable | undefined, declared];
    }),
  );
  for (const assignment of nodesIn(program).filter(({ type }) => type === "AssignmentExpression")) {
    for (const { identifier, steps } of namesIn(child(assignment, "left"))) {
      const variable = scopes.variableOf(identifier);
      if (variable) bindings.get(variable)?.push({ scope: variable.scope, steps, value: child(assignment, "right") });
    }
  }
  return bindings;
}

function declaredBy({ identifier, node, parent }: Variable["definitions"][number]): Omit<Binding, "scope"> {
  if (parent?.type === "ImportDeclaration") {
    const named = child(node, "imported");
    const whole = node.type === "ImportDefaultSpecifier" ? "default" : "*";
    const from = String(child(parent, "source")?.value);
    return { steps: [], imported: { from, name: named ? exportName(named) : whole } };
  }
  const patterns = isFunction(node) ? children(node, "params") : [...children(node, "id"), ...children(node, "param")];
  for (const pattern of patterns) {
    const found = namesIn(pattern).find((each) => each.identifier === identifier);
    if (found) return { steps: found.steps, value: child(node, "init") ?? child(pattern, "right") };
  }
  return { steps: [] };
}

function namesIn(pattern: Syntax | undefined, steps: string[] = []): { identifier: Syntax; steps: string[] }[] {
  switch (pattern?.type) {
    case "Identifier":
      return [{ identifier: pattern, steps }];
    case "ObjectPattern":
      return children(pattern, "properties").flatMap((property) =>
        property.type === "RestElement"
          ? namesIn(property, steps)
          : namesIn(child(property, "value"), [...steps, propertyName(property)]),
      );
    case "ArrayPattern":
      return children(pattern, "elements").flatMap((element) => namesIn(element, [...steps, unknown]));
    case "AssignmentPattern":
    case "RestElement":
    case "TSParameterProperty":
      return namesIn(child(pattern, "left") ?? child(pattern, "argument") ?? child(pattern, "parameter"), steps);
    default:
      return [];
  }
}

/** The key of a property or member: `a.key`, `a["key"]`, `{ key: a }`. */
export function propertyName(node: Syntax): string {
  const key = withoutTypes(child(node, "key") ?? (node.property as Syntax));
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  if (!node.computed && key.name !== undefined) return String(key.name);
  return textOf(key) ?? unknown;
}

/** The value of a literal, or of a template with nothing to fill in. */
export function textOf(node: Syntax | undefined): string | undefined {
  if (node?.type === "Literal") return String(node.value);
  const [only, more] = node?.type === "TemplateLiteral" ? children(node, "quasis") : [];
  return only && !more ? (only.value as { cooked: string }).cooked : undefined;
}

export function exportName(node: Syntax): string {
  return String(node.name ?? node.value);
}
