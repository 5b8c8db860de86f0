import { child, children, isFunction, isInert, jsxText, nameOf, type Syntax, withoutTypes } from "./syntax.ts";

const noCode = new Set([
  ...["type", "start", "end", "raw", "shorthand", "selfClosing", "tail", "directive", "importKind", "exportKind"],
  ...["typeAnnotation", "typeParameters", "typeArguments", "superTypeArguments", "returnType", "implements"],
  ...["accessibility", "readonly", "override", "definite", "abstract"],
]);

/** The field after which a node's own token stands, where that is not at its start. */
const leadingField: Record<string, string> = {
  BinaryExpression: "left",
  LogicalExpression: "left",
  AssignmentExpression: "left",
  AssignmentPattern: "left",
  ConditionalExpression: "test",
  MemberExpression: "object",
  CallExpression: "callee",
};

const beforeToken = /(?:[\s)]+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;

/** What a node says apart from its parts: its operator, name or value, and marks such as `async`. */
export function labelOf(node: Syntax): string {
  if (node.type === "JSXText") return jsxText(node);
  if (node.type === "Literal") return node.regex ? String(node.raw) : `${typeof node.value} ${node.value}`;
  let label = "";
  for (const field in node) {
    const value = node[field];
    if (!value || typeof value === "object" || noCode.has(field) || field === "expression") continue;
    // Elsewhere a question mark is part of a type.
    if (field !== "optional" || /^(Member|Call)Expression$/.test(node.type)) label += `${field}=${value} `;
  }
  return label;
}

/** The offset of the token that is the node's own, such as its operator. */
export function ownToken(node: Syntax, text: string): number {
  const leading = child(node, leadingField[node.type] ?? "");
  if (!leading || isFunction(leading)) return node.start;
  beforeToken.lastIndex = leading.end;
  beforeToken.test(text);
  return beforeToken.lastIndex;
}

/** One spelling for a value that has several. */
export function plainValue(written: Syntax): Syntax {
  const node = withoutTypes(written);
  const [only, ...more] = node.type === "TemplateLiteral" && !node.tagged ? children(node, "quasis") : [];
  if (!only || more.length > 0 || /[\r\n]/.test(Object(only.value).raw)) return node;
  return { type: "Literal", start: node.start, end: node.end, value: Object(only.value).cooked };
}

/** A node's parts that are code, by field, each in one spelling. */
export function partsOf(node: Syntax, text: string): [string, Syntax[]][] {
  const parts: [string, Syntax[]][] = [];
  if (node.type === "Literal") return parts;
  for (const field in node) {
    const value = node[field];
    if (!value || typeof value !== "object" || noCode.has(field)) continue;
    const listed: (Syntax | null)[] = Array.isArray(value) ? value : [value as Syntax];
    const spelled = listed.flatMap((part) => respell(part, field, node, text)).filter((part) => !isInert(part));
    if (spelled.length > 0) parts.push([field, spelled]);
  }
  return parts;
}

function respell(part: Syntax | null, field: string, parent: Syntax, text: string): Syntax | Syntax[] {
  if (!part) return { type: "Hole", start: parent.start, end: parent.start };
  const { start, end } = part;
  // Braces that only hold a body are layout. What lies inside which body is not.
  const isBody = !Array.isArray(parent[field]) && /^(BlockStatement|ClassBody)$/.test(part.type);
  if (isBody) return children(part, "body");
  if (field === "body" && isFunction(parent)) return { type: "ReturnStatement", start, end, argument: part };
  if (/^(key|property|imported|exported)$/.test(field) && !parent.computed) {
    return { type: "Key", start, end, name: nameOf(part) };
  }
  if (field === "quasi") return { ...part, tagged: true };
  if (part.type === "TemplateElement") return templateLines(part, text);
  return part;
}

/** Line by line, so that a change in a long template is reported where it is. */
function templateLines(element: Syntax, text: string): Syntax[] {
  // The TypeScript flavour of the tree counts the delimiters in.
  const raw: string = Object(element.value).raw;
  const delimited = element.end - element.start > raw.length && text[element.end - 1] === (element.tail ? "`" : "{");
  const from = element.start + (delimited && /[`}]/.test(text[element.start] ?? "") ? 1 : 0);
  const lineEnd = /\r\n?|\n/g;
  lineEnd.lastIndex = from;
  return raw
    .replace(/\r\n?/g, "\n")
    .split(/(?<=\n)/)
    .map((line, index) => {
      if (index > 0) lineEnd.test(text);
      const start = index > 0 ? lineEnd.lastIndex : from;
      return { type: "TemplateLine", start, end: start, line, first: index === 0 };
    });
}
