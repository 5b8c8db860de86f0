import { parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import { child, children, isFunction, nameOf, nodesIn, type Syntax } from "../../code/syntax.ts";

/** The text between two offsets of a file, replaced. */
export interface Replacement {
  start: number;
  end: number;
  replacement: string;
}

/** The edits that one kind of change has for a node. */
type Mutator = (node: Syntax, parent: Syntax, text: string) => Replacement[];

type Swaps = Record<string, string[]>;

const arithmetic: Swaps = { "+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "%": ["*"] };
const comparisons: Swaps = {
  "<": ["<=", ">="],
  "<=": ["<", ">"],
  ">": [">=", "<="],
  ">=": [">", "<"],
  "==": ["!="],
  "!=": ["=="],
  "===": ["!=="],
  "!==": ["==="],
};
const assignments: Swaps = {
  "+=": ["-="],
  "-=": ["+="],
  "*=": ["/="],
  "/=": ["*="],
  "%=": ["*="],
  "&&=": ["||="],
  "||=": ["&&="],
  "??=": ["&&="],
};
const signs: Swaps = { "+": ["-"], "-": ["+"], "~": [""] };
const steps: Swaps = { "++": ["--"], "--": ["++"] };

const droppedMethods = ["charAt", "filter", "reverse", "slice", "sort", "substr", "substring", "trim"];
const oppositeMethods = [
  ["startsWith", "endsWith"],
  ["every", "some"],
  ["toLowerCase", "toUpperCase"],
  ["toLocaleLowerCase", "toLocaleUpperCase"],
  ["trimStart", "trimEnd"],
  ["min", "max"],
];

/** The names are Stryker's, so that its `disable` comments hold here too. */
export const mutators: Record<string, Mutator> = {
  ArithmeticOperator: (node, _, text) => (joinsText(node) ? [] : swapped(node, arithmetic, text, "BinaryExpression")),
  AssignmentOperator: (node, _, text) =>
    joinsText(node) ? [] : swapped(node, assignments, text, "AssignmentExpression"),
  EqualityOperator: (node, _, text) => swapped(node, comparisons, text, "BinaryExpression"),
  UnaryOperator: (node, _, text) => swapped(node, signs, text, "UnaryExpression"),
  UpdateOperator: (node, _, text) => swapped(node, steps, text, "UpdateExpression"),
  ConditionalExpression: fixedConditions,
  LogicalOperator: otherConnective,
  BooleanLiteral(node, parent) {
    if (node.operator === "!") return [{ start: node.start, end: node.start + 1, replacement: "" }];
    return node.type === "Literal" && typeof node.value === "boolean" && parent.test !== node
      ? replaced(node, `${!node.value}`)
      : [];
  },
  StringLiteral(node, parent) {
    if (!isText(node) || !isValue(node, parent)) return [];
    return replaced(node, node.end - node.start > 2 ? '""' : '"mutant"');
  },
  ArrayDeclaration(node) {
    if (node.type !== "ArrayExpression") return [];
    return replaced(node, children(node, "elements").length > 0 ? "[]" : '["mutant"]');
  },
  ObjectLiteral(node, parent) {
    // Node finds a CommonJS module's names in this text, and would not find them behind a switch.
    if (node.type !== "ObjectExpression" || nameOf(child(parent, "left")) === "module.exports") return [];
    return children(node, "properties").length > 0 ? replaced(node, "{}") : [];
  },
  ArrowFunction(node, parent) {
    const isResult = isFunction(parent) && parent.body === node && node.type !== "BlockStatement";
    return isResult && node.name !== "undefined" ? replaced(node, "undefined") : [];
  },
  BlockStatement(node, parent) {
    if (node.type !== "BlockStatement" || children(node, "body").every(({ directive }) => directive)) return [];
    // Without its `super()` a constructor always throws, which says nothing about a check.
    const callsSuper = isFunction(parent) && nodesIn(node).some((each) => child(each, "callee")?.type === "Super");
    return callsSuper ? [] : replaced(node, "{}");
  },
  MethodExpression: otherMethod,
  OptionalChaining(node, _, text) {
    const before = child(node, "object") ?? child(node, "callee");
    if (!before || !node.optional) return [];
    const start = tokenAfter(before, text);
    return [{ start, end: start + 2, replacement: node.type === "MemberExpression" && !node.computed ? "." : "" }];
  },
  Regex: (node, _, text) => (node.regex ? otherPatterns(node, text) : []),
};

function replaced({ start, end }: Pick<Syntax, "start" | "end">, ...replacements: string[]): Replacement[] {
  return replacements.map((replacement) => ({ start, end, replacement }));
}

/** The offset of the token that follows a node and its brackets. */
function tokenAfter({ end }: Syntax, text: string): number {
  const gap = /(?:[\s)]|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
  gap.lastIndex = end;
  return end + (gap.exec(text)?.[0].length ?? 0);
}

function swapped(node: Syntax, swaps: Swaps, text: string, type: string): Replacement[] {
  const operator = String(node.operator);
  if (node.type !== type || !swaps[operator]) return [];
  const start = node.prefix ? node.start : tokenAfter((node.left ?? node.argument) as Syntax, text);
  const end = start + operator.length;
  // `a+-b` must become neither `a--b` nor `a++b`.
  const spaceAt = (offset: number) => (/[-+/]/.test(text.charAt(offset)) ? " " : "");
  return replaced({ start, end }, ...swaps[operator].map((other) => spaceAt(start - 1) + other + spaceAt(end)));
}

function isText(node: Syntax | undefined): boolean {
  return node?.type === "TemplateLiteral" || (node?.type === "Literal" && typeof node.value === "string");
}

function joinsText(node: Syntax): boolean {
  const left = child(node, "left");
  return /^\+=?$/.test(`${node.operator}`) && [left, child(left, "right"), child(node, "right")].some(isText);
}

/** Not a key, a directive or the name of a module, where no expression may stand in for it. */
function isValue(node: Syntax, parent: Syntax): boolean {
  if (parent.key === node) return Boolean(parent.computed);
  const isName = /^(require|Symbol)$/.test(`${child(parent, "callee")?.name}`);
  return !isName && !/^(JSXAttribute|TaggedTemplateExpression|ExpressionStatement)$/.test(parent.type);
}

function fixedConditions(node: Syntax, parent: Syntax): Replacement[] {
  if (node.type === "SwitchCase") {
    const statements = children(node, "consequent");
    // The other cases may use what this one declares.
    if (!statements[0] || statements.some(({ type }) => type.endsWith("Declaration"))) return [];
    return replaced({ start: statements[0].start, end: node.end }, "");
  }
  const fixedAt = (...values: boolean[]) => replaced(node, ...values.filter((each) => each !== node.value).map(String));
  if (parent.test === node && /^(While|DoWhile|For)Statement$/.test(parent.type)) return fixedAt(false);
  if (parent.test === node && parent.type === "IfStatement") return fixedAt(true, false);
  if (!comparisons[`${node.operator}`] && node.operator !== "&&" && node.operator !== "||") return [];
  // The other value would only fix the whole condition, which has mutants of its own.
  if (parent.operator === "&&" || parent.operator === "||") return fixedAt(parent.operator === "&&");
  return fixedAt(true, false);
}

/** The operators differ in precedence, so in a chain such as `a && b && c` the mutant needs brackets. */
function otherConnective(node: Syntax, parent: Syntax, text: string): Replacement[] {
  if (node.type !== "LogicalExpression") return [];
  const left = node.left as Syntax;
  const at = tokenAfter(left, text);
  const isBareChain = left.operator === node.operator && left.start === node.start && node.operator !== "&&";
  const head = isBareChain
    ? `(${text.slice(node.start, left.end)})${text.slice(left.end, at)}`
    : text.slice(node.start, at);
  const mutated = head + (node.operator === "&&" ? "||" : "&&") + text.slice(at + 2, node.end);
  const isInChain = parent.type === node.type && (parent.start === node.start || parent.end === node.end);
  return replaced(node, isInChain ? `(${mutated})` : mutated);
}

function otherMethod(node: Syntax, _: Syntax, text: string): Replacement[] {
  const callee = node.type === "CallExpression" ? child(node, "callee") : undefined;
  const [object, method] = [child(callee, "object"), child(callee, "property")];
  if (!object || object.type === "Super" || method?.type !== "Identifier" || callee?.computed) return [];
  const name = String(method.name);
  if (droppedMethods.includes(name) && callee?.start === node.start) {
    return replaced({ start: tokenAfter(object, text), end: node.end }, "");
  }
  const pair = oppositeMethods.find((each) => each.includes(name)) ?? [];
  return replaced(method, ...pair.filter((other) => other !== name));
}

/** Drops an anchor or a quantifier, or negates a class or a lookaround. */
function otherPatterns(node: Syntax, text: string): Replacement[] {
  const edits: Replacement[] = [];
  const edit = (start: number, end: number, replacement = "") =>
    edits.push({ start: node.start + start, end: node.start + end, replacement });
  const literal = text.slice(node.start, node.end);
  if (!isPattern(literal)) return [];
  visitRegExpAST(parseRegExpLiteral(literal), {
    onQuantifierEnter: ({ element, end }) => edit(element.end, end),
    onCharacterClassEnter: ({ start, negate }) => edit(start, start + (negate ? 2 : 1), negate ? "[" : "[^"),
    onCharacterSetEnter(set) {
      if (set.kind === "any") return;
      const letter = set.raw.charAt(1);
      edit(set.start + 1, set.start + 2, set.negate ? letter.toLowerCase() : letter.toUpperCase());
    },
    onAssertionEnter({ kind, start, end, raw }) {
      if (kind === "start" || kind === "end") edit(start, end);
      else if (kind !== "word")
        edit(
          start,
          end,
          raw.replace(/[=!]/, (sign) => (sign === "=" ? "!" : "=")),
        );
    },
  });
  return edits.filter((each) => isPattern(applied(each, node, text)));
}

function isPattern(literal: string): boolean {
  try {
    parseRegExpLiteral(literal);
    return true;
  } catch {
    return false;
  }
}

/** The text of a span, with an edit that lies in it. */
export function applied(edit: Replacement, { start, end }: Pick<Syntax, "start" | "end">, text: string): string {
  return text.slice(start, edit.start) + edit.replacement + text.slice(edit.end, end);
}
