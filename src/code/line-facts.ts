import { scopesOf } from "./scope.ts";
import { child, childNodes, children, isFunction, nameOf, nodesIn, type Syntax } from "./syntax.ts";

const loggers = /^(_?log(ger|ging)?|console|debug|warn|stderr)$/i;
const commonJsNames = ["require", "module", "exports", "__dirname", "__filename"];
/** What is handed to these runs in a browser, with its globals. */
const runsInBrowser = /^(evaluate\w*|\$\$?eval|waitForFunction|addInitScript|executeScript)$/;

/** The outermost statements and functions that do nothing but log or throw. */
export function reportingCode(program: Syntax): Syntax[] {
  const found: Syntax[] = [];
  const pending = childNodes(program);
  for (const node of pending) {
    if (onlyReports(node)) found.push(node);
    else for (const part of childNodes(node)) pending.push(part);
  }
  return found;
}

function onlyReports(node: Syntax | undefined): boolean {
  if (!node) return false;
  if (isFunction(node) || node.type === "CatchClause") return onlyReports(child(node, "body"));
  switch (node.type) {
    case "ThrowStatement":
      return true;
    case "BlockStatement":
      return children(node, "body").length > 0 && children(node, "body").every(onlyReports);
    case "IfStatement":
      return [...children(node, "consequent"), ...children(node, "alternate")].every(onlyReports);
    case "ExpressionStatement":
    case "ChainExpression":
      return onlyReports(child(node, "expression"));
    case "CallExpression": {
      const callee = child(node, "callee");
      const isLogger = loggers.test(nameOf(child(callee, "object") ?? callee) ?? "");
      return isLogger && !nodesIn(node).some(({ type }) => /^(Assignment|Update)Expression$/.test(type));
    }
    default:
      return false;
  }
}

/** The uses of names that neither the file nor Node defines. One that the file asks about with `typeof` may be absent. */
export function undefinedUses(program: Syntax): Syntax[] {
  const free = scopesOf(program).references.filter(({ variable, identifier }) => {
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

export function holds({ start, end }: Syntax, offset: number): boolean {
  return start <= offset && offset < end;
}
