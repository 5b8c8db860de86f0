import type { Scopes } from "./scope.ts";
import { child, children, nameOf, nodesIn, type Syntax, withoutTypes } from "./syntax.ts";

const logCall = /^((_?log(ger|ging)?|console)\.(log|trace|debug|info|warn|error)|(_?log|debug|warn)|stderr\.write)$/i;
const commonJsNames = ["require", "module", "exports", "__dirname", "__filename"];
/** What is handed to these runs in a browser, with its globals. */
const runsInBrowser = /^(evaluate\w*|\$\$?eval|waitForFunction|addInitScript|executeScript)$/;

/** For a statement that only logs, whether its arguments can throw. */
export function logOf(statement: Syntax): "safe" | "mayThrow" | undefined {
  const call = statement.type === "ExpressionStatement" ? child(statement, "expression") : undefined;
  if (call?.type !== "CallExpression") return undefined;
  const callee = child(call, "callee");
  const name = [nameOf(child(callee, "object")), nameOf(callee)].filter(Boolean).join(".");
  if (!logCall.test(name) || nodesIn(call).some(({ type }) => /^(Assignment|Update)Expression$/.test(type)))
    return undefined;
  return children(call, "arguments").every(cannotThrow) ? "safe" : "mayThrow";
}

/** Texts, numbers and plain names, alone or joined, and what is taken from them with `?.`. */
function cannotThrow(written: Syntax): boolean {
  const node = withoutTypes(written);
  const partsCannot = (...fields: string[]) => fields.flatMap((field) => children(node, field)).every(cannotThrow);
  if (node.type === "MemberExpression") return node.optional === true && partsCannot("object", "property");
  if (node.type === "BinaryExpression") return node.operator === "+" && partsCannot("left", "right");
  const isPlain = /^(Literal|Identifier|TemplateLiteral|Property|(Object|Array|Chain|Logical)Expression)$/.test(
    node.type,
  );
  return isPlain && partsCannot("expressions", "properties", "key", "value", "elements", "expression", "left", "right");
}

/** The uses of names that neither the file nor Node defines. One that the file asks about with `typeof` may be absent. */
export function undefinedUses(program: Syntax, scopes: Scopes): Syntax[] {
  const free = scopes.references.filter(({ variable, identifier }) => {
    const name = String(identifier.name);
    return !variable && !(name in globalThis) && !commonJsNames.includes(name);
  });
  if (free.length === 0) return [];
  const nodes = nodesIn(program);
  const isModule = children(program, "body").some(({ type }) => /^(Import|Export)/.test(type));
  const excused = new Set([
    ...nodes.filter(({ operator }) => operator === "typeof").map((node) => nameOf(child(node, "argument"))),
    // Outside a module, writing to a name makes it a global.
    ...free.filter(({ reads }) => !reads && !isModule).map(({ identifier }) => nameOf(identifier)),
  ]);
  const elsewhere = nodes.filter((node) => node.type === "CallExpression" && runsInBrowser.test(nameOf(node) ?? ""));
  return free
    .map(({ identifier }) => identifier)
    .filter((use) => !excused.has(nameOf(use)) && !elsewhere.some((call) => holds(call, use.start)));
}

function holds({ start, end }: Syntax, offset: number): boolean {
  return start <= offset && offset < end;
}
