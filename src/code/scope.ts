import { analyze, type Reference as Found, type Variable as FoundVariable } from "@typescript-eslint/scope-manager";
import { nodesIn, type Syntax } from "./syntax.ts";

/** A name that a file declares. A function's own `arguments` is one too, with no definition. */
export interface Variable {
  name: string;
  /** The program, function, class or block that it is visible in. */
  scope: Syntax;
  /** Several for a repeated `var`, an overload or a merged namespace. */
  definitions: Definition[];
  references: Reference[];
}

export interface Definition {
  identifier: Syntax;
  /** The declarator, import specifier, function (also for its parameters), class, enum or catch clause. */
  node: Syntax;
  /** The declaration around a declarator or an import specifier. */
  parent?: Syntax;
}

/** A use of a name as a value. Uses in types are left out, since they never run. */
export interface Reference {
  identifier: Syntax;
  /** Undefined for a global, which `require`, `module` and `exports` are too. */
  variable: Variable | undefined;
  /** `a += 1` does both. `a.b = 1` only reads `a`. */
  reads: boolean;
  writes: boolean;
  /** The write is its declaration's own, as in `const a = 1`. */
  initializes: boolean;
  /** The nearest function around it. Failing that, a class field's value, a static block, a namespace or the program. */
  within: Syntax;
}

export interface Scopes {
  variables: Variable[];
  /** In the order of the text. */
  references: Reference[];
  topLevel: Map<string, Variable>;
  referenceAt(identifier: Syntax): Reference | undefined;
  /** What an identifier declares or refers to. Undefined for a global, and for a mere name such as the `b` of `a.b`. */
  variableOf(identifier: Syntax): Variable | undefined;
}

/** Resolves the names of a program. Every file counts as a module: a function declared in a block ends with it. */
export function scopesOf(program: Syntax): Scopes {
  // The analyser needs fields that oxc may leave out. They stay hidden from those who compare nodes field by field.
  for (const node of nodesIn(program)) {
    Object.defineProperty(node, "range", { value: [node.start, node.end], configurable: true });
    for (const list of ["decorators", "implements"]) if (!node[list]) Object.defineProperty(node, list, { value: [] });
  }
  const { scopes } = analyze(program as never, { sourceType: "module", lib: [], jsxPragma: null });

  const variables = new Map<FoundVariable, Variable>();
  const declared = new Map<Syntax, Variable>();
  for (const found of scopes.flatMap((scope) => scope.variables)) {
    // A declared class has its name a second time, in a scope of its own. Here the two are one.
    const outer = found.scope.type === "class" ? declared.get(asSyntax(found.identifiers[0] ?? {})) : undefined;
    const variable = outer ?? variableFrom(found);
    variables.set(found, variable);
    for (const { identifier } of variable.definitions) declared.set(identifier, variable);
  }

  const references = new Map<Syntax, Reference>();
  for (const found of scopes.flatMap((scope) => scope.references).sort(byPosition)) {
    const identifier = asSyntax(found.identifier);
    // `{ a = 1 } = b` is found twice, once for each value that it may write.
    if (!found.isValueReference || references.has(identifier)) continue;
    const reference = referenceFrom(found, (found.resolved && variables.get(found.resolved)) ?? undefined);
    references.set(identifier, reference);
    reference.variable?.references.push(reference);
  }

  const all = [...new Set(variables.values())];
  return {
    variables: all,
    references: [...references.values()],
    topLevel: new Map(all.filter(({ scope }) => scope === program).map((each) => [each.name, each])),
    referenceAt: (identifier) => references.get(identifier),
    variableOf: (identifier) => declared.get(identifier) ?? references.get(identifier)?.variable,
  };
}

function variableFrom({ name, scope, defs }: FoundVariable): Variable {
  const definitions = defs.map((definition) => ({
    identifier: asSyntax(definition.name),
    node: asSyntax(definition.node),
    parent: definition.parent ? asSyntax(definition.parent) : undefined,
  }));
  return { name, scope: asSyntax(scope.block), definitions, references: [] };
}

function referenceFrom(found: Found, variable: Variable | undefined): Reference {
  return {
    identifier: asSyntax(found.identifier),
    variable,
    reads: found.isRead(),
    writes: found.isWrite(),
    initializes: found.init === true,
    within: asSyntax(found.from.variableScope.block),
  };
}

function byPosition(a: Found, b: Found): number {
  return a.identifier.range[0] - b.identifier.range[0];
}

/** The analyser hands back oxc's own nodes, under its types. */
function asSyntax(node: object): Syntax {
  return node as Syntax;
}
