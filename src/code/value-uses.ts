import { posix } from "node:path";
import type { Piece, ValueName, ValueUse } from "../core/proof/outline.ts";
import { anyKey, keysOnly } from "../core/proof/outline.ts";
import { type Scopes, scopesOf } from "./scope.ts";
import type { Syntax } from "./syntax.ts";
import { child, childNodes, children, nameOf, nodesIn } from "./syntax.ts";

const passesOn = /^(Await|Chain|TSAs|TSSatisfies|TSNonNull|TSInstantiation)Expression$|^TSTypeAssertion$/;
const fileName = /^[^\s<>]{0,200}\.\w{2,5}$/;

export type Uses = Pick<Piece, "uses" | "keysOfThis" | "fileNames">;

/** Finds which parts of which values a program's code uses. `site.parser(page)` uses `site.parser`, and not `site.url`. */
export class ValueUses {
  readonly #program: Syntax;
  readonly #scopes: Scopes;
  readonly #parents = new Map<Syntax, Syntax>();

  constructor(program: Syntax) {
    this.#program = program;
    this.#scopes = scopesOf(program);
    for (const node of nodesIn(program)) for (const part of childNodes(node)) this.#parents.set(part, node);
  }

  /** `holder` is the object that `this` most likely stands for. */
  within(code: Syntax, holder: ValueName): Uses {
    const found: Uses = { uses: [], keysOfThis: [], fileNames: [] };
    for (const node of nodesIn(code)) {
      const origin = this.#originOf(node);
      for (const path of origin ? this.#keysTaken(node) : []) {
        found.uses.push({ module: origin?.module, path: [...(origin?.path ?? []), ...path] });
      }
      for (const [key = anyKey] of node.type === "ThisExpression" ? this.#keysTaken(node) : []) {
        if (key !== anyKey && key !== keysOnly) found.keysOfThis.push(key);
        else found.uses.push({ path: holder });
      }
      if (node.type === "Literal" && typeof node.value === "string" && fileName.test(node.value)) {
        found.fileNames.push(posix.basename(node.value));
      }
    }
    return found;
  }

  /** The value that an expression only names, as `a.b` and `require("./a").b` do. */
  named(expression: Syntax): ValueUse | undefined {
    if (passesOn.test(expression.type)) return this.named((expression.expression ?? expression.argument) as Syntax);
    const origin = this.#originOf(expression);
    if (origin || expression.type !== "MemberExpression") return origin;
    const [object, key] = [this.named(expression.object as Syntax), memberKey(expression)];
    return object && key !== anyKey ? { ...object, path: [...object.path, key] } : undefined;
  }

  /** A top-level variable, this file's exports, or another module. */
  #originOf(node: Syntax): ValueUse | undefined {
    const specifier = this.#specifierOf(node);
    if (specifier !== undefined) {
      return { module: { specifier, byAdapter: child(node, "callee")?.type === "MemberExpression" }, path: [] };
    }
    if (
      node.type === "MemberExpression" &&
      memberKey(node) === "exports" &&
      this.#isGlobal(node.object as Syntax, "module")
    ) {
      return { path: ["exports"] };
    }
    if (this.#isGlobal(node, "exports")) return { path: ["exports"] };
    // Evaluated text can use any name of the file.
    if (this.#isGlobal(node, "eval")) return { path: [] };
    const variable = this.#scopes.referenceAt(node)?.variable;
    return variable?.scope === this.#program ? { path: [variable.name] } : undefined;
  }

  /** What `import()`, `require()` or the adapter's `build.import()` is given. */
  #specifierOf(node: Syntax): string | undefined {
    const callee = node.type === "CallExpression" ? child(node, "callee") : undefined;
    const isImport =
      callee?.name === "require" || (callee?.type === "MemberExpression" && memberKey(callee) === "import");
    const given = node.type === "ImportExpression" ? child(node, "source") : isImport && children(node, "arguments")[0];
    if (!given) return undefined;
    if (given.type === "Literal") return String(given.value);
    const [head, more] = children(given, "quasis");
    return (head ? Object(head.value).cooked : "") + (head && !more ? "" : anyKey);
  }

  #isGlobal(node: Syntax, name: string): boolean {
    const reference = node.name === name ? this.#scopes.referenceAt(node) : undefined;
    return reference !== undefined && reference.variable === undefined;
  }

  /** The keys that are taken from an expression's value, as far as they can be followed. [] is the whole value. */
  #keysTaken(node: Syntax, followed = new Set<Syntax>()): ValueName[] {
    const parent = this.#parents.get(node);
    if (!parent) return [[]];
    if (passesOn.test(parent.type)) return this.#keysTaken(parent, followed);
    if (parent.type === "MemberExpression" && parent.object === node) {
      const key = memberKey(parent);
      if (key === "then" || key in Object.prototype) return [[]];
      return this.#keysTaken(parent, followed).map((path) => [key, ...path]);
    }
    if (this.#asksForKeys(parent, node)) return [[keysOnly]];
    const isBound = parent.type === "VariableDeclarator" && parent.init === node;
    return isBound ? this.#keysBound(parent.id as Syntax, followed) : [[]];
  }

  /** `Object.keys(value)`, `Object.hasOwn(value, key)` or `key in value`. */
  #asksForKeys(use: Syntax, value: Syntax): boolean {
    if (use.operator === "in") return use.right === value;
    const callee = child(use, "callee");
    if (callee?.type !== "MemberExpression" || children(use, "arguments")[0] !== value) return false;
    return this.#isGlobal(callee.object as Syntax, "Object") && /^(keys|hasOwn)$/.test(memberKey(callee));
  }

  /** The same, for a value that is bound to a local variable or taken apart. */
  #keysBound(pattern: Syntax, followed: Set<Syntax>): ValueName[] {
    if (pattern.type === "AssignmentPattern") return this.#keysBound(pattern.left as Syntax, followed);
    if (pattern.type === "ObjectPattern") {
      return children(pattern, "properties").flatMap((property) =>
        property.type === "RestElement"
          ? [[]]
          : this.#keysBound(property.value as Syntax, followed).map((path) => [memberKey(property), ...path]),
      );
    }
    const variable = this.#scopes.variableOf(pattern);
    if (!variable || variable.scope === this.#program || followed.has(pattern)) return [[]];
    followed.add(pattern);
    const reads = variable.references.filter(({ reads }) => reads);
    return reads.flatMap(({ identifier }) => this.#keysTaken(identifier, followed));
  }
}

/** The key of a member or a property. */
export function memberKey(node: Syntax): string {
  const key = (node.key ?? node.property) as Syntax;
  return key.type === "Literal" || !node.computed ? (nameOf(key) ?? anyKey) : anyKey;
}
