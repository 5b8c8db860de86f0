import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  child,
  childNodes,
  isFunction,
  isInert,
  nameOf,
  nodesIn,
  parseProgram,
  type Syntax,
} from "../../code/syntax.ts";
import { entryOf } from "../../core/model/collections.ts";
import { LineIndex } from "../../core/model/line-index.ts";
import type { Mutant } from "../rules/mutants.ts";
import { applied, mutators, type Replacement } from "./mutators.ts";
import { codeStart, insertion, switchFor, type Wrap, wired } from "./switches.ts";

export interface Mutation {
  mutants: (Mutant & { edit: Replacement })[];
  ignored: (Mutant & { why: string })[];
  /** Each file that has mutants, with all of them in it, each behind its switch. */
  switched: Record<string, string>;
  /** Those that do not parse. */
  unreadable: string[];
}

/** A mutant, with the node that it changes. Its switch goes around `host`. */
interface Found {
  mutator: string;
  edit: Replacement;
  node: Syntax;
  parent: Syntax;
  host: Syntax;
}

/** Types, and what must stay as it is written for a file to be compiled and linked. */
const fixedSyntax =
  /^(Import\w+|ExportAll\w+|ExportSpecifier|Decorator|TS(?!As|Satisfies|NonNull|TypeAssertion|Module|ParameterProperty|ExportAssignment)\w+)$/;

/** The mutants of some scripts under `root`. `isWanted` picks among them by the line on which they start. */
export function listMutants(
  root: string,
  files: readonly string[],
  isWanted: (file: string, line: number) => boolean = () => true,
): Mutation {
  const mutation: Mutation = { mutants: [], ignored: [], switched: {}, unreadable: [] };
  // What a link leads to is mutated under its own name, or is no part of the build.
  for (const file of files.filter((each) => lstatSync(join(root, each), { throwIfNoEntry: false })?.isFile())) {
    const text = sourceText(root, file);
    const program = parseProgram(file, text);
    const all = program && mutantsIn(program, text);
    if (!all) {
      mutation.unreadable.push(file);
      continue;
    }
    const lines = new LineIndex(text);
    const lineOf = ({ start }: { start: number }) => lines.positionOf(start)[0];
    const comments = silencingComments(program, text, lineOf);
    const wraps = new Map<Syntax, Wrap[]>();
    for (const found of all.filter(({ edit }) => isWanted(file, lineOf(edit)))) {
      const { mutator, edit, node, host } = found;
      const id = String(mutation.mutants.length + mutation.ignored.length + 1);
      const mutant = { id, mutator, file, line: lineOf(edit), diff: diffOf(text, edit) };
      const why = comments.findLast((comment) => comment.covers(mutator, [lineOf(node), mutant.line]))?.why;
      if (why) {
        mutation.ignored.push({ ...mutant, why });
      } else {
        mutation.mutants.push({ ...mutant, edit });
        entryOf(wraps, host, () => []).push(behindSwitch(switchFor(id), found, text));
      }
    }
    if (wraps.size > 0) mutation.switched[file] = wired(file, text, program, outermostFirst(program, wraps));
  }
  return mutation;
}

/** A file's text with one mutant in it and no switch: a build like any other. */
export function mutatedText(root: string, { file, edit }: Mutation["mutants"][number]): string {
  const text = sourceText(root, file);
  return applied(edit, { start: 0, end: text.length }, text);
}

function sourceText(root: string, file: string): string {
  return readFileSync(join(root, file), "utf8").replace(/^\ufeff/, "");
}

/** Undefined for code that is nested deeper than the stack. */
function mutantsIn(program: Syntax, text: string): Found[] | undefined {
  const found: Found[] = [];
  const visit = (node: Syntax, parent: Syntax, parentHost: Syntax) => {
    if (isFixed(node, parent)) return;
    const host = hostOf(node, parent, parentHost);
    for (const [mutator, editsOf] of Object.entries(mutators)) {
      for (const edit of editsOf(node, parent, text)) found.push({ mutator, edit, node, parent, host });
    }
    for (const part of childNodes(node)) visit(part, node, host);
  };
  try {
    for (const statement of childNodes(program)) visit(statement, program, program);
    return found;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function isFixed(node: Syntax, parent: Syntax): boolean {
  // Other files may depend on the exact type of an `as const`.
  const isConstant = nameOf(child(child(node, "typeAnnotation"), "typeName")) === "const";
  return fixedSyntax.test(node.type) || isInert(node) || isConstant || parent.source === node;
}

/** Brackets would cut `a?.b.c` in two, or part it from its `delete` or its call. So there a switch goes around the whole. */
function hostOf(node: Syntax, parent: Syntax, parentHost: Syntax): Syntax {
  if (node.type === "ChainExpression")
    return parent.operator === "delete" || parent.callee === node ? parentHost : node;
  const isLink = /^(Member|Call|TSNonNull)Expression$/.test(node.type);
  const leadsOn = [parent.object, parent.callee, parent.expression].includes(node);
  const isInChain = parent.type === "ChainExpression" || parentHost !== parent;
  return isLink && leadsOn && isInChain ? parentHost : node;
}

function behindSwitch(isOn: string, { edit, node, parent, host }: Found, text: string): Wrap {
  // What a function's body declares must keep its scope.
  if (node.type === "BlockStatement" && isFunction(parent)) {
    return insertion(codeStart(node), `;if (${isOn}) return;`);
  }
  if (node.type === "BlockStatement" || node.type === "SwitchCase") {
    return { start: edit.start, end: edit.end, before: `{if (!${isOn}) {`, after: "}}" };
  }
  return { start: host.start, end: host.end, before: `(${isOn} ? (${applied(edit, host, text)}) : (`, after: "))" };
}

function outermostFirst(program: Syntax, wraps: Map<Syntax, Wrap[]>): Wrap[] {
  const bracketed = new Set([...wraps.keys()].map(({ start }) => start));
  return nodesIn(program).flatMap((node) => {
    // After a line without a semicolon, a bracket would start a call.
    const needsWord = node.type === "ExpressionStatement" && bracketed.has(node.start);
    return needsWord ? [insertion(node.start, " void 0, ")] : (wraps.get(node) ?? []);
  });
}

/** `Stryker disable` holds for the next line, or until a `Stryker restore`, which has no `why`. */
function silencingComments(program: Syntax, text: string, lineOf: (at: { start: number }) => number) {
  const pattern =
    /\/[/*] ?Stryker (disable|restore)( next-line)? ([a-zA-Z, ]+)(?::(.*?))?(?:\*\/|$)(?=((?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*))/gm;
  const isQuoted = (at: number) =>
    nodesIn(program).some(
      ({ type, start, end }) => /^(Literal|TemplateElement)$/.test(type) && start <= at && at < end,
    );
  return [...text.matchAll(pattern)]
    .filter(({ index }) => !isQuoted(index))
    .map(({ 0: comment, 1: verb, 2: forOneLine, 3: names = "", 4: reason, 5: gap = "", index }) => {
      const first = lineOf({ start: index + comment.length + gap.length });
      const named = names.toLowerCase().split(/[, ]+/);
      return {
        why: verb === "disable" ? reason?.trim() || "Ignored using a comment" : undefined,
        covers: (mutator: string, lines: number[]) =>
          (named.includes("all") || named.includes(mutator.toLowerCase())) &&
          lines.some((line) => (forOneLine ? line === first : line >= first)),
      };
    });
}

/** The whole lines that an edit touches, before and after it, less their indent. */
function diffOf(text: string, { start, end, replacement }: Replacement): string[] {
  const head = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
  const [restOfLine = ""] = text.slice(end).split("\n", 1);
  const tail = restOfLine.trimEnd();
  const indent = /^\s*/.exec(head)?.[0] ?? "";
  const lines = (sign: string, middle: string) =>
    `${head}${middle}${tail}`
      .split(/\r?\n/)
      .map((line) => `${sign} ${line.startsWith(indent) ? line.slice(indent.length) : line}`);
  return [...lines("-", text.slice(start, end)), ...lines("+", replacement.replaceAll("\n", `\n${indent}`))];
}
