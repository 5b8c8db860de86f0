import { child, childNodes, children, type Syntax } from "../../code/syntax.ts";
import { codeStart, insertion, type Wrap } from "./switches.ts";

interface Span {
  start: number;
  end: number;
}

/** For each kind of node, its parts that may be passed over when it runs, and that are not lists of statements. */
const optionalParts: Record<string, string[]> = {
  IfStatement: ["consequent", "alternate"],
  ConditionalExpression: ["consequent", "alternate"],
  LogicalExpression: ["right"],
  AssignmentPattern: ["right"],
  ArrowFunctionExpression: ["body"],
  FunctionDeclaration: ["body"],
  FunctionExpression: ["body"],
  CatchClause: ["body"],
  PropertyDefinition: ["value"],
  WhileStatement: ["body"],
  ForStatement: ["body"],
  ForInStatement: ["body"],
  ForOfStatement: ["body"],
};

/** Puts the expression `mark` where it runs just when the code of a span is about to. */
export function marksFor(program: Syntax, text: string, spans: readonly Span[], mark: string): Wrap[] {
  const first = codeStart(program);
  return spans.map((span) => {
    const inside = text.slice(span.start, span.end);
    const start = span.start + inside.length - inside.trimStart().length;
    const wrap = markIn(program, { start, end: start + inside.trim().length }, mark);
    return wrap && wrap.start >= first ? wrap : insertion(first, `;${mark};`);
  });
}

/** The innermost place in `node` that is entered on every way to the span. */
function markIn(node: Syntax, span: Span, mark: string): Wrap | undefined {
  const holder = childNodes(node).find(({ start, end }) => start <= span.start && span.end <= end);
  const inner = holder && markIn(holder, span, mark);
  if (inner) return inner;

  const statements = statementsOf(node);
  // A change to the braces themselves, or to the test of a `case`, belongs to what stands around them.
  const inside = node.type === "SwitchCase" ? (statements?.[0]?.start ?? node.end) : node.start + 1;
  if (statements && span.start >= inside) {
    const touched = statements.find(({ start, end }) => start <= span.start && span.start < end);
    const previous = statements.findLast(({ end }) => end <= span.start);
    return insertion(touched?.start ?? previous?.end ?? inside, `;${mark};`);
  }
  if (!holder || !optionalParts[node.type]?.some((field) => child(node, field) === holder)) return undefined;
  if (holder.type === "BlockStatement") return insertion(holder.start + 1, `${mark};`);
  const [before, after] = /(Statement|Declaration)$/.test(holder.type) ? [`{${mark};`, "}"] : [`(${mark},`, ")"];
  return { start: holder.start, end: holder.end, before, after };
}

function statementsOf(node: Syntax): Syntax[] | undefined {
  if (node.type === "SwitchCase") return children(node, "consequent");
  return node.type === "Program" || node.type === "BlockStatement" ? children(node, "body") : undefined;
}
