import { isScript } from "../core/model/build.ts";
import { scopesOf } from "./scope.ts";
import {
  child,
  childNodes,
  children,
  isFunction,
  nameOf,
  nodesIn,
  parseProgram,
  type Syntax,
  withoutTypes,
} from "./syntax.ts";

const mutatingMethod = /^(set|add|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill)$/;
const memoizer = /memo|^once$/i;

/** Whether a file may remember things from one page to the next. In doubt, it may. */
export function keepsState(file: string, text: string): boolean {
  const program = programOf(file, text);
  return !program || runAtLoad(program).some(holdsState) || writesOutward(program);
}

/** Whether a file hands a function to a memoizer. A package's then answers later pages, and no code of ours is seen to run. */
export function memoizes(file: string, text: string): boolean {
  const program = /memo|once/i.test(text) ? programOf(file, text) : undefined;
  const calls = program ? runAtLoad(program).filter(({ type }) => type === "CallExpression") : [];
  return calls.some((call) => memoizer.test(nameOf(call) ?? ""));
}

function programOf(file: string, text: string): Syntax | undefined {
  return isScript(file) ? parseProgram(file, text) : undefined;
}

/** The nodes outside all functions. Of a call that stands alone, such as `register(x)`, nothing is kept here. */
function runAtLoad(program: Syntax): Syntax[] {
  const nodes = [program];
  for (const node of nodes) {
    const isLoneCall = node.type === "ExpressionStatement" && child(node, "expression")?.type === "CallExpression";
    if (!isFunction(node) && !isLoneCall) for (const part of childNodes(node)) nodes.push(part);
  }
  return nodes;
}

/** A variable, an instance, a container that starts empty, or what a call returned. */
function holdsState(node: Syntax): boolean {
  switch (node.type) {
    case "VariableDeclaration":
      return node.kind !== "const";
    case "PropertyDefinition":
      return Boolean(node.static);
    case "CallExpression":
      return nameOf(node) !== "require";
    case "NewExpression":
      return !["RegExp", "Set"].includes(nameOf(node) ?? "") || children(node, "arguments").length === 0;
    case "ObjectExpression":
    case "ArrayExpression":
      return childNodes(node).length === 0;
    default:
      return false;
  }
}

/** Whether a function changes something that outlives its call: `this`, a global, an import or a top-level value. */
function writesOutward(program: Syntax): boolean {
  const scopes = scopesOf(program);
  return outermostFunctions(program)
    .flatMap(nodesIn)
    .some((node) => {
      const target = targetOf(node);
      const root = target && rootOf(target);
      if (root?.type !== "Identifier") return root?.type === "ThisExpression";
      const variable = scopes.variableOf(root);
      return !variable || variable.scope === program;
    });
}

function outermostFunctions(program: Syntax): Syntax[] {
  const nodes = [program];
  for (const node of nodes) if (!isFunction(node)) for (const part of childNodes(node)) nodes.push(part);
  return nodes.filter(isFunction);
}

/** What a node changes, if anything. */
function targetOf(node: Syntax): Syntax | undefined {
  if (node.type === "AssignmentExpression") return child(node, "left");
  if (node.type === "UpdateExpression" || node.operator === "delete") return child(node, "argument");
  if (node.type !== "CallExpression") return undefined;
  const method = nameOf(node) ?? "";
  if (method === "assign") return children(node, "arguments")[0];
  return mutatingMethod.test(method) ? child(child(node, "callee"), "object") : undefined;
}

/** `a` in `a.b[c]`. */
function rootOf(written: Syntax): Syntax {
  const node = withoutTypes(written);
  const object = node.type === "ChainExpression" ? child(node, "expression") : child(node, "object");
  return object ? rootOf(object) : node;
}

/** Whether an adapter may carry something from one page to the next. Its variables live in its set-up function. */
export function adapterKeepsState(file: string, text: string): boolean {
  const program = programOf(file, text);
  if (!program) return true;
  const scopes = scopesOf(program);
  const nodes = nodesIn(program);
  const hasHelpers = nodes.some((node) => /^\./.test(nameOf(child(node, "source")) ?? ""));
  const changesOuter = (inner: Syntax) =>
    nodesIn(inner).some((node) => {
      const target = targetOf(node);
      const root = target && rootOf(target);
      const scope = root?.type === "Identifier" ? scopes.variableOf(root)?.scope : undefined;
      return root !== undefined && !(scope && inner.start <= scope.start && scope.end <= inner.end);
    });
  const isMemoizer = (node: Syntax) => node.type === "CallExpression" && memoizer.test(nameOf(node) ?? "");
  return hasHelpers || nodes.some(isMemoizer) || nodes.filter(isFunction).some(changesOuter);
}
