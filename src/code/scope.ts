import { child, children, isFunction, type Syntax, withoutTypes } from "./syntax.ts";

/** What a name was declared as. */
export interface Binding {
  scope: Scope;
  /** `const { a: { b } } = value` has the steps a and b. A parameter has steps and no value. */
  steps: string[];
  value?: Syntax;
  /** `name` is "*" for a whole module. */
  imported?: { from: string; name: string };
}

/** Stands for a key or an object that only running the code could name. */
export const unknown = "?";

const blocks = /^(Program|BlockStatement|StaticBlock|For(In|Of)?Statement|SwitchStatement|CatchClause|TSModuleBlock)$/;

export class Scope {
  readonly #bindings = new Map<string, Binding[]>();
  readonly node: Syntax;
  readonly parent: Scope | undefined;

  constructor(node: Syntax, parent?: Scope) {
    this.node = node;
    this.parent = parent;
  }

  /** The declaration of a name, then what is assigned to it. None for a global. */
  bindingsOf(name: string): Binding[] {
    return this.#bindings.get(name) ?? this.parent?.bindingsOf(name) ?? [];
  }

  declare(name: string, binding: Binding): void {
    this.#bindings.set(name, [...(this.#bindings.get(name) ?? []), binding]);
  }

  get functionScope(): Scope {
    return isFunction(this.node) || !this.parent ? this : this.parent.functionScope;
  }
}

export function childNodes(node: Syntax): Syntax[] {
  return Object.keys(node).flatMap((field) => children(node, field));
}

/** The scope that each node of a program stands in. */
export function scopesOf(program: Syntax): Map<Syntax, Scope> {
  const scopes = new Map<Syntax, Scope>();
  const assignments: Syntax[] = [];
  const visit = (node: Syntax, around: Scope | undefined): void => {
    const scope = !around || isFunction(node) || blocks.test(node.type) ? new Scope(node, around) : around;
    scopes.set(node, scope);
    declareFrom(node, scope);
    if (node.type === "AssignmentExpression") assignments.push(node);
    for (const part of childNodes(node)) visit(part, scope);
  };
  visit(program, undefined);
  // Only now is every declaration known, the hoisted ones too.
  for (const assignment of assignments) {
    const scope = scopes.get(assignment) as Scope;
    for (const { name, steps } of namesIn(child(assignment, "left"))) {
      scope.bindingsOf(name).push({ scope, steps, value: child(assignment, "right") });
    }
  }
  return scopes;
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

function declareFrom(node: Syntax, scope: Scope): void {
  const declare = (pattern: Syntax | undefined, owner: Scope, value?: Syntax) => {
    for (const { name, steps } of namesIn(pattern)) owner.declare(name, { scope, steps, value });
  };
  if (node.type === "VariableDeclaration") {
    for (const each of children(node, "declarations")) {
      declare(child(each, "id"), node.kind === "var" ? scope.functionScope : scope, child(each, "init"));
    }
  } else if (node.type === "ImportDeclaration") {
    for (const specifier of children(node, "specifiers")) {
      const named = child(specifier, "imported");
      const whole = specifier.type === "ImportDefaultSpecifier" ? "default" : "*";
      const imported = { from: String(child(node, "source")?.value), name: named ? exportName(named) : whole };
      scope.declare(String(child(specifier, "local")?.name), { scope, steps: [], imported });
    }
  } else if (isFunction(node)) {
    declare(child(node, "id"), node.type === "FunctionDeclaration" ? (scope.parent ?? scope) : scope);
    for (const parameter of children(node, "params")) declare(parameter, scope, child(parameter, "right"));
  } else if (node.type === "ClassDeclaration" || node.type === "CatchClause") {
    declare(child(node, "id") ?? child(node, "param"), scope);
  }
}

export function exportName(node: Syntax): string {
  return String(node.name ?? node.value);
}

function namesIn(pattern: Syntax | undefined, steps: string[] = []): { name: string; steps: string[] }[] {
  switch (pattern?.type) {
    case "Identifier":
      return [{ name: String(pattern.name), steps }];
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
