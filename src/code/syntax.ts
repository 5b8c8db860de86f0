import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { parseSync } from "oxc-parser";
import { entryOf } from "../core/model/collections.ts";
import { idOf } from "../core/model/hash.ts";

/** A node of oxc's ESTree output. The walkers here treat all kinds alike, so its fields are not spelled out. */
export interface Syntax {
  type: string;
  start: number;
  end: number;
  [field: string]: unknown;
}

const typeWrappers = /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/;
const typeDeclarations =
  /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|Abstract\w+|NamespaceExportDeclaration)$/;

/** A file's syntax tree takes some hundred times its size in memory. Only generated bundles come near. */
export const mostScriptBytes = 4 * 2 ** 20;

export function isTypeScript(file: string): boolean {
  return /\.[cm]?tsx?$/i.test(file);
}

/** The top-level statements. Undefined for bad syntax. */
export function parse(file: string, text: string): Syntax[] | undefined {
  const lang = languageOf(file);
  if (mayNestDeeply(text) && !survivesParsing(text, lang)) return undefined;
  // Only CommonJS may `return` at the top level.
  for (const sourceType of ["unambiguous", "commonjs"] as const) {
    const result = parseSync(file, text, { lang, sourceType, preserveParens: false });
    if (result.errors.length === 0) return result.program.body as unknown as Syntax[];
  }
  return undefined;
}

/** A whole file as one node. Undefined for bad syntax. */
export function parseProgram(file: string, text: string): Syntax | undefined {
  const body = parse(file, text);
  return body && { type: "Program", start: 0, end: text.length, body };
}

function mayNestDeeply(text: string): boolean {
  return text.length > 40_000 || text.replace(/[^([{]/g, "").length > 2000;
}

function languageOf(file: string) {
  const typed = /x$/i.test(file) ? "tsx" : "ts";
  return isTypeScript(file) ? typed : "jsx";
}

/** By text, whether a process survived parsing it. oxc is native code, and ends its process when it runs out of stack. */
const trials = new Map<string, boolean>();

/** Tries a long file ahead of `parse`, which would hold up a daemon to do so. Every job awaits this first. */
export async function prepareToParse(file: string, text: string): Promise<void> {
  const lang = languageOf(file);
  if (!mayNestDeeply(text) || trials.has(trialKey(text, lang))) return;
  const trial = spawn(process.execPath, trialArguments(lang), { env: {}, stdio: ["pipe", "ignore", "ignore"] });
  trial.stdin.on("error", () => {}).end(text);
  const [status] = await once(trial, "close");
  trials.set(trialKey(text, lang), status === 0);
}

function survivesParsing(text: string, lang: string): boolean {
  const tryNow = () => spawnSync(process.execPath, trialArguments(lang), { input: text, env: {} }).status === 0;
  return entryOf(trials, trialKey(text, lang), tryNow);
}

function trialKey(text: string, lang: string): string {
  return idOf(lang, text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
}

function trialArguments(lang: string): string[] {
  const parser = pathToFileURL(createRequire(import.meta.url).resolve("oxc-parser")).href;
  const trial = `import(process.argv[1]).then((oxc) => oxc.parseSync("", fs.readFileSync(0, "utf8"), { lang: "${lang}" }))`;
  return ["--eval", trial, parser];
}

function isSyntax(value: unknown): value is Syntax {
  return typeof value === "object" && value !== null && "type" in value;
}

export function child(node: Syntax | undefined, field: string): Syntax | undefined {
  const value = node?.[field];
  return isSyntax(value) ? value : undefined;
}

export function children(node: Syntax | undefined, field: string): Syntax[] {
  return [node?.[field]].flat().filter(isSyntax);
}

export function childNodes(node: Syntax): Syntax[] {
  const parts: Syntax[] = [];
  for (const value of Object.values(node)) {
    if (isSyntax(value)) parts.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isSyntax(item)) parts.push(item);
  }
  return parts;
}

/** A node and all below it, the shallowest first. */
export function nodesIn(root: Syntax): Syntax[] {
  const nodes = [root];
  for (const node of nodes) for (const part of childNodes(node)) nodes.push(part);
  return nodes;
}

/** The value inside `as`, `satisfies` and `!`. */
export function withoutTypes(node: Syntax): Syntax {
  return typeWrappers.test(node.type) ? withoutTypes(node.expression as Syntax) : node;
}

/** Whether a node leaves nothing behind to run. */
export function isInert(node: Syntax): boolean {
  if (typeDeclarations.test(node.type) || node.declare || node.importKind === "type" || node.exportKind === "type") {
    return true;
  }
  const specifiers = children(node, "specifiers");
  switch (node.type) {
    case "EmptyStatement":
    case "JSXClosingElement":
    case "JSXClosingFragment":
      return true;
    case "JSXExpressionContainer":
      return child(node, "expression")?.type === "JSXEmptyExpression";
    case "JSXText":
      return jsxText(node) === "";
    case "Identifier":
      return node.name === "this" && Boolean(node.typeAnnotation);
    case "MethodDefinition":
      return child(node, "value")?.type === "TSEmptyBodyFunctionExpression";
    case "TSModuleDeclaration":
    case "TSModuleBlock":
      return children(node, "body").every(isInert);
    case "ImportDeclaration":
      return specifiers.length > 0 && specifiers.every(isInert);
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      if (node.source && specifiers.length === 0) return false;
      return [...children(node, "declaration"), ...specifiers].every(isInert);
    default:
      return false;
  }
}

/** JSX drops the spaces around a line break. */
export function jsxText(node: Syntax): string {
  return String(node.value)
    .split(/\r\n?|\n/)
    .map((line, index) => (index > 0 ? line.trimStart() : line))
    .map((line, index, all) => (index < all.length - 1 ? line.trimEnd() : line))
    .filter(Boolean)
    .join(" ");
}

export function isFunction({ type }: { type: string }): boolean {
  return type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression";
}

/** The last word of `name`, `"name"`, `#name`, `a.name` or `a.name()`. */
export function nameOf(node: Syntax | undefined): string | undefined {
  const value = node && withoutTypes(node);
  switch (value?.type) {
    case "Identifier":
    case "JSXIdentifier":
      return String(value.name);
    case "PrivateIdentifier":
      return `#${value.name}`;
    case "Literal":
      return String(value.value);
    case "CallExpression":
    case "NewExpression":
      return nameOf(child(value, "callee"));
    case "MemberExpression": {
      const name = nameOf(child(value, "property"));
      return name === "exports" && nameOf(child(value, "object")) === "module" ? "module.exports" : name;
    }
    default:
      return undefined;
  }
}
