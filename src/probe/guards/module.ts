import { posix } from "node:path";
import { type Scopes, scopesOf, type Variable } from "../../code/scope.ts";
import { child, children, nameOf, parseProgram, type Syntax, withoutTypes } from "../../code/syntax.ts";
import { type Binding, bindingsIn, exportName, propertyName, textOf, unknown } from "./bindings.ts";

/** One way to name a value, such as ["state", "crisis"]. */
export type ValuePath = string[];

export interface ModuleResolver {
  /** Undefined for a file that is missing or does not parse. */
  module(file: string): Module | undefined;
}

/** Far more than real code gives one value. It bounds the work on generated code. */
const mostPaths = 32;
const endings = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
const wrappers: Record<string, string> = { ChainExpression: "expression", AwaitExpression: "argument" };

/** A parsed file, which knows what its names stand for: through variables, destructuring, imports and re-exports. */
export class Module {
  readonly file: string;
  readonly text: string;
  readonly program: Syntax;
  readonly #project: ModuleResolver;
  readonly #scopes: Scopes;
  readonly #bindings: Map<Variable | undefined, Binding[]>;
  readonly #known = new Map<Binding | string, ValuePath[]>();

  private constructor(file: string, text: string, program: Syntax, project: ModuleResolver) {
    this.file = file;
    this.text = text;
    this.program = program;
    this.#project = project;
    this.#scopes = scopesOf(program);
    this.#bindings = bindingsIn(program, this.#scopes);
  }

  static read(file: string, text: string, project: ModuleResolver): Module | undefined {
    const program = parseProgram(file, text);
    return program && new Module(file, text, program, project);
  }

  bindingsOf(identifier: Syntax): Binding[] {
    return this.#bindings.get(this.#scopes.variableOf(identifier)) ?? [];
  }

  /** Every name by which an expression's value is known. */
  pathsOf(expression: Syntax | undefined): ValuePath[] {
    const node = expression && withoutTypes(expression);
    if (!node) return [[unknown]];
    const inner = wrappers[node.type];
    if (inner) return this.pathsOf(child(node, inner));
    const from = requiredBy(node);
    if (from !== undefined) return this.#imported(from, "*");
    switch (node.type) {
      case "Identifier":
      case "JSXIdentifier":
        return this.#named(String(node.name), this.bindingsOf(node));
      case "ThisExpression":
        return [["this"]];
      case "MemberExpression":
      case "JSXMemberExpression":
        return this.step(this.pathsOf(child(node, "object")), this.#keyOf(node));
      case "LogicalExpression":
        return [...this.pathsOf(child(node, "left")), ...this.pathsOf(child(node, "right"))];
      case "ConditionalExpression":
        return [...this.pathsOf(child(node, "consequent")), ...this.pathsOf(child(node, "alternate"))];
      case "NewExpression":
        return this.step(this.pathsOf(child(node, "callee")), "prototype");
      case "CallExpression": {
        const callee = this.pathsOf(child(node, "callee"));
        return callee.map((path) => (path.at(-1) === "bind" ? path.slice(0, -1) : [...path, unknown]));
      }
      default:
        return [[unknown]];
    }
  }

  /** From a value to one of its members. A whole module of the project is written ["/file"]. */
  step(paths: ValuePath[], key: string): ValuePath[] {
    return paths.slice(0, mostPaths).flatMap((path) => {
      const owner = path.length === 1 && path[0]?.startsWith("/") ? this.#project.module(path[0].slice(1)) : undefined;
      return [[...path, key], ...(owner ? owner.#exported(key) : [])];
    });
  }

  /** `state[key]` is `state.crisis` where `key` is a constant. */
  #keyOf(member: Syntax): string {
    const [only, reassigned] = member.computed ? this.bindingsOf(member.property as Syntax) : [];
    return (only?.value && !reassigned && textOf(withoutTypes(only.value))) || propertyName(member);
  }

  #named(name: string, bindings: Binding[]): ValuePath[] {
    const paths = bindings.flatMap((binding) => this.#once(binding, () => this.#bound(binding)));
    // `import { isStopped as isRunning }` is no isRunning.
    const isRenamed = !["*", "default", undefined].includes(bindings[0]?.imported?.name);
    // A local `Date` is not the global one, so it starts as unknown.
    return isRenamed ? paths : [bindings.length > 0 ? [unknown, name] : [name], ...paths].slice(0, mostPaths);
  }

  #bound({ imported, value, steps }: Binding): ValuePath[] {
    if (!imported) return steps.reduce((paths, key) => this.step(paths, key), this.pathsOf(value));
    const whole = this.#imported(imported.from, "*");
    if (imported.name === "*") return whole;
    return [...this.step(whole, imported.name), ...(imported.name === "default" ? whole : [])];
  }

  #imported(from: string, name: string): ValuePath[] {
    if (name !== "*") return this.step(this.#imported(from, "*"), name);
    if (!from.startsWith(".")) return [[from.replace(/^node:/, "")]];
    const stem = posix.join(posix.dirname(this.file), from).replace(/\.[cm]?[jt]sx?$/, "");
    const candidates = [stem, `${stem}/index`].flatMap((start) => endings.map((ending) => `${start}.${ending}`));
    const module = candidates.map((file) => this.#project.module(file)).find(Boolean);
    return module ? [[`/${module.file}`], ...module.#exported("module.exports")] : [[unknown]];
  }

  #exported(name: string): ValuePath[] {
    return this.#once(name, () => children(this.program, "body").flatMap((node) => this.#exportedBy(node, name)));
  }

  #exportedBy(statement: Syntax, name: string): ValuePath[] {
    const from = textOf(child(statement, "source"));
    const declared = child(statement, "declaration");
    switch (statement.type) {
      case "ExportDefaultDeclaration":
        return name === "default" ? this.pathsOf(child(declared, "id") ?? declared) : [];
      case "ExportAllDeclaration":
        return from === undefined || statement.exported || name === "module.exports" ? [] : this.#imported(from, name);
      case "ExportNamedDeclaration": {
        if (declared) return this.#named(name, this.#bindings.get(this.#scopes.topLevel.get(name)) ?? []);
        const specifier = children(statement, "specifiers").find(
          (each) => exportName(each.exported as Syntax) === name,
        );
        const local = child(specifier, "local");
        if (!local) return [];
        return from === undefined ? this.pathsOf(local) : this.#imported(from, exportName(local));
      }
      default: {
        const exported = commonJsExports(child(statement, "expression")).find(([key]) => key === name);
        return exported ? this.pathsOf(exported[1]) : [];
      }
    }
  }

  /** Remembers an answer, and ends the circles of `a = b; b = a` and of files that import each other. */
  #once(key: Binding | string, find: () => ValuePath[]): ValuePath[] {
    if (!this.#known.has(key)) this.#known.set(key, []).set(key, find().slice(0, mostPaths));
    return this.#known.get(key) ?? [];
  }
}

/** The specifier of `require("x")` or `import("x")`. */
export function requiredBy(node: Syntax | undefined): string | undefined {
  if (node?.type === "AwaitExpression") return requiredBy(child(node, "argument"));
  if (node?.type === "ImportExpression") return textOf(child(node, "source"));
  const isRequire = node?.type === "CallExpression" && child(node, "callee")?.name === "require";
  return isRequire ? textOf(children(node, "arguments")[0]) : undefined;
}

/** The names and values that `module.exports = { a }` or `exports.a = a` exports. */
export function commonJsExports(node: Syntax | undefined): [string, Syntax][] {
  const [left, right] = [child(node, "left"), child(node, "right")];
  if (node?.type !== "AssignmentExpression" || left?.type !== "MemberExpression" || !right) return [];
  if (nameOf(left) !== "module.exports") {
    return /^(module\.)?exports$/.test(nameOf(child(left, "object")) ?? "") ? [[propertyName(left), right]] : [];
  }
  const properties = children(right, "properties").filter(({ type }) => type === "Property");
  return [
    ["module.exports", right],
    ...properties.map((each): [string, Syntax] => [propertyName(each), each.value as Syntax]),
  ];
}

/** `state.crisis` is also `this.state.crisis` and `store.state.crisis`. */
export function endsIn(paths: ValuePath[], name: string): boolean {
  const wanted = name.split(".");
  return paths.some((path) => wanted.every((word, index) => path.at(index - wanted.length) === word));
}
