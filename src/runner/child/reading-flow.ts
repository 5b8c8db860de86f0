import { createRequire } from "node:module";
import type { Node } from "oxc-parser";
import { countersName } from "../protocol.ts";

/** Where one reading of the clock can go from the place that took it. */
export interface Flow {
  /** What of it goes where it cannot be followed: all, or what a getter of its year gives. */
  escapes: Set<"all" | "getFullYear" | "getUTCFullYear">;
  /** The statements that would use it, if they ever ran. */
  users: { start: number; end: number }[];
  /** The names under which other files could take it. */
  exported: string[];
}

/** `now` is the Date as it was read, `derived` is computed from it, and a `holder` is an object with either inside. */
type Form = "now" | "derived" | "holder";

const passesOn = /^(Binary|Unary|Sequence|Chain)Expression$|^TemplateLiteral$/;
const converter = /^(BigInt|Number|String|Date|parseInt|Math\.\w+)$/;
const logger = /^console\.\w+$/;

/** Follows the result of the call at `offset` of a script. In doubt, all of it escapes. */
export function flowOf(source: string, offset: number): Flow {
  const { parseSync } = createRequire(import.meta.url)("oxc-parser") as typeof import("oxc-parser");
  const { program, errors } = parseSync("script.js", source, { sourceType: "unambiguous", preserveParens: false });
  const follower = new Follower(program, source);
  const call = follower.nodes.findLast(
    ({ type, start, end }) => /^(Call|New)Expression$/.test(type) && start <= offset && offset < end,
  );
  if (!call || errors.length > 0 || /\beval\(/.test(source)) follower.flow.escapes.add("all");
  else follower.follow(call, /^new Date(\(\))?$/.test(source.slice(call.start, call.end)) ? "now" : "derived");
  return follower.flow;
}

class Follower {
  readonly flow: Flow = { escapes: new Set(), users: [], exported: [] };
  /** The outermost first. */
  readonly nodes: Node[];
  readonly #source: string;
  readonly #parents = new Map<Node, Node>();
  readonly #followed = new Set<Node>();

  constructor(program: Node, source: string) {
    this.#source = source;
    this.nodes = [program];
    for (const node of this.nodes) {
      for (const part of Object.values(node).flat()) {
        if (!part?.type || this.#parents.has(part)) continue;
        this.#parents.set(part, node);
        this.nodes.push(part);
      }
    }
  }

  follow(node: Node, form: Form): void {
    if (this.#followed.has(node)) return;
    this.#followed.add(node);
    if (!this.#step(node, this.#parentOf(node), form)) this.flow.escapes.add("all");
  }

  /** Takes a value one node outward. False when nothing is known of that node. */
  #step(node: Node, parent: Node, form: Form): boolean {
    const onward = form === "holder" ? form : "derived";
    if (parent.type === "ExpressionStatement" || this.#isLogged(node)) return true;
    if (passesOn.test(parent.type)) this.follow(parent, parent.type === "SequenceExpression" ? form : onward);
    else if (parent.type === "ArrayExpression") this.follow(parent, "holder");
    else if (parent.type === "Property" && parent.value === node) this.#followProperty(parent, form);
    else if (parent.type === "MemberExpression" && parent.object === node) return this.#followMember(parent, form);
    else if (parent.type === "VariableDeclarator" && parent.id.type === "Identifier") this.#followName(parent.id, form);
    else if (parent.type === "ExportSpecifier") this.flow.exported.push(this.#textOf(parent.exported));
    else if (parent.type === "AssignmentExpression" && /^(module\.)?exports\.\w+$/.test(this.#textOf(parent.left))) {
      this.#followExport(this.#textOf(parent.left).replace(/.*\./, ""));
      this.follow(parent, form);
    } else if ("callee" in parent && parent.callee !== node) {
      const callee = this.#textOf(parent.callee);
      if (!converter.test(callee) && !callee.startsWith(countersName)) return false;
      this.follow(parent, onward);
    } else return false;
    return true;
  }

  #followProperty(property: Extract<Node, { type: "Property" }>, form: Form): void {
    const object = this.#parentOf(property);
    const around = this.#parentOf(object);
    const isExports = around.type === "AssignmentExpression" && this.#textOf(around.left) === "module.exports";
    if (isExports && form !== "holder" && !property.computed) this.#followExport(this.#textOf(property.key));
    else this.follow(object, "holder");
  }

  #followMember(member: Extract<Node, { type: "MemberExpression" }>, form: Form): boolean {
    const call = this.#parentOf(member);
    if (call.type !== "CallExpression" || call.callee !== member) {
      this.follow(member, form === "holder" ? form : "derived");
      return true;
    }
    // A holder's methods, and callbacks, are code that we do not follow.
    const method = this.#textOf(member.property);
    if (form === "holder" || method.startsWith("set") || call.arguments.some(({ type }) => type !== "Literal"))
      return false;
    if (form === "now" && (method === "getFullYear" || method === "getUTCFullYear")) this.flow.escapes.add(method);
    else this.follow(call, "derived");
    return true;
  }

  /** Names are not resolved: a use of another variable of the same name can only add to the doubt. */
  #followName(declared: Extract<Node, { type: "Identifier" }>, form: Form): void {
    const declaration = this.#parentOf(this.#parentOf(declared));
    if (this.#parentOf(declaration).type === "ExportNamedDeclaration") this.flow.exported.push(declared.name);
    for (const use of this.#named(declared.name)) {
      if (use === declared || this.#isKey(use)) continue;
      if (this.#functionOf(use) === this.#functionOf(declared)) this.follow(use, form);
      else this.#watch(use);
    }
  }

  /** Its own file may get at an export through `exports` or `this`. */
  #followExport(name: string): void {
    this.flow.exported.push(name.replace(/["']/g, ""));
    for (const use of this.#named(name)) if (this.#functionOf(use) || this.#isRead(use)) this.#watch(use);
  }

  #watch(use: Node): void {
    if (this.#isLogged(use)) return;
    for (let node = use; ; node = this.#parentOf(node)) {
      const parent = this.#parentOf(node);
      const isArrowBody = parent.type === "ArrowFunctionExpression" && parent.body === node;
      if (isArrowBody || /Statement$|^VariableDeclaration$/.test(node.type)) {
        this.flow.users.push({ start: node.start, end: node.end });
        return;
      }
      // A default parameter or a class's field runs in no statement.
      if (/Function|^Class|^Program$/.test(parent.type)) {
        this.flow.escapes.add("all");
        return;
      }
    }
  }

  #isLogged(node: Node): boolean {
    const parent = this.#parentOf(node);
    if (passesOn.test(parent.type)) return this.#isLogged(parent);
    return parent.type === "CallExpression" && logger.test(this.#textOf(parent.callee));
  }

  #isKey(name: Node): boolean {
    const parent = this.#parentOf(name);
    if (parent.type === "MemberExpression") return parent.property === name && !parent.computed;
    return parent.type === "Property" && parent.key === name && parent.value !== name && !parent.computed;
  }

  /** As in `exports.name`, but not in `exports.name = value`. */
  #isRead(name: Node): boolean {
    const member = this.#parentOf(name);
    const around = this.#parentOf(member);
    return member.type === "MemberExpression" && !(around.type === "AssignmentExpression" && around.left === member);
  }

  #named(name: string): Node[] {
    return this.nodes.filter((node) => node.type === "Identifier" && node.name === name);
  }

  #functionOf(node: Node): Node | undefined {
    const parent = this.#parents.get(node);
    return !parent || /Function|^Class/.test(parent.type) ? parent : this.#functionOf(parent);
  }

  #parentOf(node: Node): Node {
    return this.#parents.get(node) ?? node;
  }

  #textOf({ start, end }: Node): string {
    return this.#source.slice(start, end);
  }
}
