import { child, childNodes, children, isFunction, type Syntax, withoutTypes } from "../../code/syntax.ts";

const shortCircuits = ["&&=", "||=", "??="];

/**
 * The calls in `later` that some path through `root` reaches without having made one of the calls in `first`.
 * Each step takes and gives whether such a call is certain by then. Where no path goes on, as after `return`, it is.
 */
export function callsNotPreceded(root: Syntax, first: ReadonlySet<Syntax>, later: ReadonlySet<Syntax>): Syntax[] {
  const early = new Set<Syntax>();
  /** What held at each `break` and `continue` of the statements being walked. */
  const jumps: boolean[] = [];

  const through = (nodes: Syntax[], called: boolean) => nodes.reduce((soFar, node) => after(node, soFar), called);

  function after(written: Syntax | undefined, called: boolean): boolean {
    const node = written && withoutTypes(written);
    if (!node) return called;
    const part = (field: string, state = called) => after(child(node, field), state);
    if (isFunction(node)) {
      // A callback runs later or never, and a declared function may be called above its declaration.
      through(childNodes(node), called && node.type !== "FunctionDeclaration");
      return called;
    }
    switch (node.type) {
      case "IfStatement":
      case "ConditionalExpression": {
        const [ifTrue, ifFalse] = branches(child(node, "test"), called);
        return [part("consequent", ifTrue), part("alternate", ifFalse)].every(Boolean);
      }
      case "LogicalExpression":
        return branches(node, called).every(Boolean);
      case "AssignmentPattern":
        part("right");
        return called;
      case "AssignmentExpression": {
        const assigned = part("left");
        const computed = part("right", assigned);
        return shortCircuits.includes(String(node.operator)) ? assigned : computed;
      }
      case "ChainExpression":
        part("expression");
        return called || isMadeByChain(child(node, "expression"));
      case "PropertyDefinition":
        // A field is set when an instance is made, if one ever is.
        part("value");
        return called;
      case "ReturnStatement":
      case "ThrowStatement":
        part("argument");
        return true;
      case "BreakStatement":
      case "ContinueStatement":
        jumps.push(called);
        return true;
      case "WhileStatement":
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement": {
        const [ifTrue, ifFalse] = branches(child(node, "test"), part("right", part("init")));
        const afterBody = withJumps(() => part("body", ifTrue));
        part("update", afterBody);
        return ifFalse && afterBody;
      }
      case "DoWhileStatement":
      case "LabeledStatement": {
        const afterBody = withJumps(() => part("body"));
        return part("test", afterBody);
      }
      case "SwitchStatement": {
        const entered = part("discriminant");
        const cases = children(node, "cases");
        const ends = withJumps(() => cases.map((each) => through(childNodes(each), entered)).at(-1) ?? entered);
        return entered || (ends && cases.some(({ test }) => !test));
      }
      case "TryStatement": {
        const ends = [part("block"), node.handler ? part("handler") : true].every(Boolean);
        return part("finalizer") || ends;
      }
      default: {
        const ready = through(childNodes(node), called);
        if (later.has(node) && !ready) early.add(node);
        return ready || first.has(node);
      }
    }
  }

  /** `bot?.isRunning()` makes the call, but `log?.debug(isRunning())` may skip its arguments. */
  function isMadeByChain(link: Syntax | undefined): boolean {
    if (link?.type === "CallExpression") return first.has(link) || isMadeByChain(child(link, "callee"));
    return link?.type === "MemberExpression" ? isMadeByChain(child(link, "object")) : after(link, false);
  }

  /** What is certain where a condition came out true, and where it came out false. */
  function branches(written: Syntax | undefined, called: boolean): [boolean, boolean] {
    const node = written && withoutTypes(written);
    if (node?.type === "UnaryExpression" && node.operator === "!") {
      const [ifTrue, ifFalse] = branches(child(node, "argument"), called);
      return [ifFalse, ifTrue];
    }
    if (node?.type !== "LogicalExpression") {
      const certain = after(node, called);
      return [certain, certain];
    }
    const [leftTrue, leftFalse] = branches(child(node, "left"), called);
    const [rightTrue, rightFalse] = branches(child(node, "right"), node.operator === "&&" ? leftTrue : leftFalse);
    if (node.operator === "&&") return [rightTrue, leftFalse && rightFalse];
    return [leftTrue && rightTrue, rightFalse && (node.operator === "||" || leftFalse)];
  }

  /** A `break` or `continue` inside also leads to the statement's end. */
  function withJumps(walk: () => boolean): boolean {
    const before = jumps.length;
    return walk() && jumps.slice(before).every(Boolean);
  }

  through(childNodes(root), false);
  return [...early];
}
