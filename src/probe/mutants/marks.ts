import { child, childNodes, children, parse, type Syntax } from "../../code/syntax.ts";

interface Span {
  start: number;
  end: number;
}

type Insertion = [offset: number, text: string];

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

/**
 * Puts the expression `mark` where it runs just when the code of a span is about to. `start` is then the offset of the
 * first statement that is no directive. Undefined for bad syntax.
 */
export function withMarks(file: string, text: string, spans: readonly Span[], mark: string) {
  const body = parse(file, text);
  if (!body) return undefined;
  const start = body.find(({ directive }) => directive === undefined)?.start ?? text.length;
  const trimmed = (span: Span) => {
    const inside = text.slice(span.start, span.end);
    const first = span.start + inside.length - inside.trimStart().length;
    return { start: first, end: first + inside.trim().length };
  };
  const program = { type: "Program", start: -1, end: text.length + 1, body };
  const insertions = spans.flatMap((span) => insertionsIn(program, trimmed(span), mark) ?? []);
  const insert = (code: string, [offset, added]: Insertion) => code.slice(0, offset) + added + code.slice(offset);
  const inCode = insertions.map(([offset, added]): Insertion => [Math.max(offset, start), added]);
  return { code: inCode.sort(([a], [b]) => b - a).reduce(insert, text), start };
}

/** The innermost place in `node` that is entered on every way to the span. */
function insertionsIn(node: Syntax, span: Span, mark: string): Insertion[] | undefined {
  const holder = childNodes(node).find(({ start, end }) => start <= span.start && span.end <= end);
  const inner = holder && insertionsIn(holder, span, mark);
  if (inner) return inner;

  const statements = statementsOf(node);
  // A change to the braces themselves, or to the test of a `case`, belongs to what stands around them.
  const inside = node.type === "SwitchCase" ? (statements?.[0]?.start ?? node.end) : node.start + 1;
  if (statements && span.start >= inside) {
    const touched = statements.find(({ start, end }) => start <= span.start && span.start < end);
    const previous = statements.findLast(({ end }) => end <= span.start);
    return [[touched?.start ?? previous?.end ?? inside, `;${mark};`]];
  }
  if (!holder || !optionalParts[node.type]?.some((field) => child(node, field) === holder)) return undefined;
  const [open, close] = /(Statement|Declaration)$/.test(holder.type) ? [`{${mark};`, "}"] : [`(${mark},`, ")"];
  if (holder.type === "BlockStatement") return [[holder.start + 1, `${mark};`]];
  return [
    [holder.start, open],
    [holder.end, close],
  ];
}

function statementsOf(node: Syntax): Syntax[] | undefined {
  if (node.type === "SwitchCase") return children(node, "consequent");
  return node.type === "Program" || node.type === "BlockStatement" ? children(node, "body") : undefined;
}
