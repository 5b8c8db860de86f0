import { entryOf } from "../core/model/collections.ts";
import { anonymousFunction, functionDefinedBy, type NamedFunction, titleOf } from "./functions.ts";
import { logOf } from "./line-facts.ts";
import type { Scopes, Variable } from "./scope.ts";
import { labelOf, ownToken, partsOf, plainValue } from "./spelling.ts";
import { child, children, isFunction, isInert, isTypeScript, type Syntax } from "./syntax.ts";

/** A file's code with all else taken out: comments, types, layout, and the choice among equal spellings. */
export interface Code {
  type: string;
  label: string;
  title: string | undefined;
  /** Equal exactly when the code is. */
  id: number;
  /** The offset of its own token. */
  at: number;
  parts: Map<string, Code[]>;
  function: NamedFunction | undefined;
  /** The top-level statement that it stands in. */
  statement: Syntax;
  /** For a local variable, the offsets between which it is visible. */
  scope?: [start: number, end: number];
  /** It uses a name that the file's top level defines. */
  ofFile?: boolean;
  /** Set in a log statement. */
  log?: Log;
}

/** Whether a log statement's arguments can throw. */
export type Log = "safe" | "mayThrow";

/** Numbers each distinct piece of code. Trees that are to be compared share one. */
export type Numbering = Map<string, number>;

export function numberOf(type: string, label: string, parts: Code["parts"], numbering: Numbering): number {
  const shape = [...parts].map(([field, list]) => `${field}:${list.map(({ id }) => id)}`).sort();
  return entryOf(numbering, `${type} ${shape.join(" ")}|${label}`, () => numbering.size);
}

interface Around {
  log?: Log;
  function: NamedFunction | undefined;
  title: string | undefined;
  statement: Syntax;
}

const noParts: Code["parts"] = new Map();

/** The top-level statements of a file. */
export function readCode(file: string, text: string, program: Syntax, scopes: Scopes, numbering: Numbering): Code[] {
  function convert(written: Syntax, around: Around): Code {
    // `export` is one more word of its declaration.
    const exported = written.type === "ExportNamedDeclaration" ? child(written, "declaration") : undefined;
    const node = exported ?? plainValue(written);
    const title = node.type === "Key" ? String(node.name) : titleOf(node);
    const unnamed = !around.function && isFunction(node) ? anonymousFunction(node, around.title) : undefined;
    const inside = {
      ...around,
      title: title ?? around.title,
      log: around.log ?? logOf(node),
      function: functionDefinedBy(node) ?? around.function ?? unnamed,
    };
    const label = labelOf(node) + (exported ? "export" : "");
    const converted = partsOf(node, text).map(
      ([field, parts]) => [field, parts.map((part) => convert(part, inside))] as const,
    );
    const parts = converted.length > 0 ? new Map(converted) : noParts;
    const id = numberOf(node.type, label, parts, numbering);
    const at = exported ? written.start : ownToken(node, text);
    const { statement, log } = inside;
    const place = node.type === "Identifier" ? placeOfVariable(node, scopes.variableOf(node), program) : undefined;
    return { type: node.type, label, title, id, at, parts, function: inside.function, statement, log, ...place };
  }
  const topLevel = (statement: Syntax) => convert(statement, { function: undefined, title: undefined, statement });

  const written = children(program, "body");
  const code = written.filter((statement) => !isInert(statement)).map(topLevel);
  return isTypeScript(file) ? withoutTypeNames(code, typeNameTest(written, code), topLevel) : code;
}

type TypeNameTest = (name: string, statementType: string) => boolean;

/** Reads each list of imports or exports again without its types, and drops one that holds nothing else. */
function withoutTypeNames(code: Code[], isType: TypeNameTest, read: (statement: Syntax) => Code): Code[] {
  return code.flatMap((whole) => {
    const { statement } = whole;
    const specifiers = children(statement, "specifiers");
    const isReexport = statement.source && statement.type !== "ImportDeclaration";
    if (specifiers.length === 0 || isReexport) return whole;
    const values = specifiers.filter((specifier) => !isType(String(child(specifier, "local")?.name), statement.type));
    return values.every(isInert) ? [] : read({ ...statement, specifiers: values });
  });
}

/** TypeScript also drops an import that is never used as a value, and the export of a type, with no `type` written. */
function typeNameTest(written: Syntax[], code: Code[]): TypeNameTest {
  const used = new Set<string | undefined>();
  const declared = new Set(code.map(({ title }) => title));
  let hasJsx = false;
  for (const node of everyPart(code.filter(({ type }) => type !== "ImportDeclaration"))) {
    if (node.type === "Identifier") used.add(node.title);
    hasJsx ||= node.type.startsWith("JSX");
  }
  const declarations = written.flatMap((statement) => [statement, ...children(statement, "declaration")]);
  const types = new Set(declarations.filter(({ type }) => /^TS(Interface|TypeAlias)/.test(type)).map(titleOf));
  // JSX uses its factory without naming it.
  return (name, statementType) =>
    statementType === "ImportDeclaration" ? !hasJsx && !used.has(name) : types.has(name) && !declared.has(name);
}

/** These nodes and all below them, nearest first, but for what lies inside those that `enter` turns down. */
export function everyPart(nodes: Code[], enter: (node: Code) => boolean = () => true, most = Infinity): Code[] {
  const found = [...nodes];
  for (const node of found) {
    if (!enter(node)) continue;
    for (const parts of node.parts.values()) {
      for (const part of parts) if (found.push(part) >= most) return found;
    }
  }
  return found;
}

function placeOfVariable(
  name: Syntax,
  variable: Variable | undefined,
  program: Syntax,
): Pick<Code, "scope" | "ofFile"> {
  if (!variable) return {};
  if (variable.scope !== program) return { scope: [variable.scope.start, variable.scope.end] };
  return {
    ofFile: variable.definitions.every(({ identifier, node }) => identifier !== name && !/^Import/.test(node.type)),
  };
}
