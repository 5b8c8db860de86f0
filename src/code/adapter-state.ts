import { isScript } from "../core/model/build.ts";
import { scopesOf } from "./scope.ts";
import { child, children, isFunction, nameOf, nodesIn, parseProgram, type Syntax, withoutTypes } from "./syntax.ts";

const mutatingMethod = /^(set|add|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill)$/;
const memoizer = /memo|^once$/i;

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
  const program = isScript(file) ? parseProgram(file, text) : undefined;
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
