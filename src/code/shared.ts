import { entryOf } from "../core/model/collections.ts";
import { isFunction, type Syntax } from "./syntax.ts";
import { type Code, everyPart } from "./tree.ts";

/**
 * The top-level statements whose values other files can read without running a function of this one: exports,
 * statements that are there for their effect, and all that these read while the module loads.
 */
export function sharedStatements(statements: Code[]): Set<Syntax> {
  const declaring = new Map<string | undefined, Code[]>();
  for (const statement of statements) {
    for (const name of declaredBy(statement)) entryOf(declaring, name, () => []).push(statement);
  }
  const shared = new Set(statements.filter(isVisible));
  // Those whose functions may run while the module loads, so that what their bodies read is shared too.
  const called = new Set<Code>();
  const pending = [...shared];
  for (const statement of pending) {
    const loading = called.has(statement) ? everyPart([statement]) : runAtLoad(statement);
    const invoked = new Set(loading.flatMap(invokedBy));
    for (const use of loading.filter(({ type }) => type === "Identifier")) {
      const runs = called.has(statement) || invoked.has(use);
      for (const source of declaring.get(use.title) ?? []) {
        if (shared.has(source) && (!runs || called.has(source))) continue;
        shared.add(source);
        if (runs) called.add(source);
        pending.push(source);
      }
    }
  }
  return new Set([...shared].map(({ statement }) => statement));
}

function isVisible({ statement }: Code): boolean {
  return statement.type.startsWith("Export") || !(statement.type.endsWith("Declaration") || statement.directive);
}

function declaredBy(statement: Code): (string | undefined)[] {
  const field = (name: string) => (node: Code) => node.parts.get(name) ?? [];
  const imported = statement.type === "ImportDeclaration" ? field("specifiers")(statement).flatMap(field("local")) : [];
  const patterns = [statement, ...field("declarations")(statement)].flatMap(field("id"));
  const names = everyPart([...imported, ...patterns]).filter(({ type }) => type === "Identifier");
  return names.map(({ title }) => title);
}

/** What a call is made on or handed: either may run during the call. */
function invokedBy({ parts }: Code): Code[] {
  return [...(parts.get("callee") ?? []), ...(parts.get("arguments") ?? [])];
}

function runAtLoad(statement: Code): Code[] {
  const invoked = new Set<Code>();
  return everyPart([statement], (node) => {
    for (const part of invokedBy(node)) invoked.add(part);
    return !isFunction(node) || invoked.has(node);
  });
}
