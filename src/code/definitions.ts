import { entryOf } from "../core/model/collections.ts";
import { type Code, everyPart } from "./tree.ts";

/** A part of a file's top level. Of a statement that gives nothing a name, the kind is `effect`. */
export interface Definition {
  /** A `link` only passes a value on. An `entry` stands in a table, and a `member` in a class. */
  kind: "effect" | "value" | "link" | "entry" | "member";
  node: Code;
  /** What it is called in its own file, and what other files call it. */
  names: string[];
  sharedNames: string[];
  outer?: Definition;
}

/** A place that uses a name. */
export interface Mention {
  node: Code;
  holder: Definition;
  /** The names of the functions around it. */
  functions: string[];
  /** It takes the name from some other value or file, as `a.name` and `import { name }` do. */
  isTaken: boolean;
}

const tables = /^(ObjectExpression|ArrayExpression|Dict|List|Tuple|Set)$/;
const variables = /^(Identifier|Name)$/;
const takers = /^(MemberExpression|Attribute|Literal|Constant)$/;

/** What a file defines at its top level, and where it uses which name. It serves JavaScript and Python. */
export class Definitions {
  readonly places = new Map<Code, Pick<Mention, "holder" | "functions">>();
  readonly mentions = new Map<string, Mention[]>();
  readonly names = new Set<string>();

  constructor(code: Code[]) {
    for (const statement of code) this.#walk(statement, this.#define(statement), []);
  }

  #define(node: Code): Definition {
    const definition = { node, ...readStatement(node) };
    for (const name of definition.names) this.names.add(name);
    return definition;
  }

  #walk(node: Code, holder: Definition, around: string[], isBound = false): void {
    const name = node.function?.name;
    const functions = name === undefined || around.at(-1) === name ? around : [...around, name];
    this.places.set(node, { holder, functions });
    const mention = (title: string | undefined, isTaken: boolean) =>
      title !== undefined && entryOf(this.mentions, title, () => []).push({ node, holder, functions, isTaken });
    if (variables.test(node.type) && !node.scope && !(isBound && functions.length === 0)) mention(node.title, false);
    if (!isBound && takers.test(node.type)) mention(node.title, true);
    if (/^(alias|ImportSpecifier)$/.test(node.type) || (isBound && node.type === "Property"))
      mention(takenBy(node), true);
    if (node.type === "ExportSpecifier") mention(partOf(node, "local")?.title, true);

    for (const [field, parts] of node.parts) {
      const binds = /^(id|params|targets?)$/.test(field) || (field === "local" && node.type !== "ExportSpecifier");
      for (const part of parts) {
        const inner = node.function ? undefined : this.#partOfDefinition(part, field, node, holder);
        const staysBound = isBound && /Pattern$|^(Property|Tuple)$/.test(node.type) && field !== "right";
        this.#walk(
          part,
          inner ?? holder,
          functions,
          binds ||
            staysBound ||
            (field === "left" && holder.kind === "value" && node.type === "AssignmentExpression" && !node.function),
        );
      }
    }
  }

  /** One declaration may give several names, and a value may hold entries or members. */
  #partOfDefinition(part: Code, field: string, parent: Code, outer: Definition): Definition | undefined {
    const define = (kind: Definition["kind"], names: string[], sharedNames: string[] = []) => ({
      kind,
      node: part,
      names,
      sharedNames,
      outer,
    });
    const shared = (names: string[]) => names.filter((name) => outer.sharedNames.includes(name));
    if (part.type === "VariableDeclarator" || (parent.type === "ObjectPattern" && part.type === "Property")) {
      if (outer.kind === "effect") return undefined;
      const names = boundBy(partOf(part, "id") ?? partOf(part, "value"));
      return define(part.type === "Property" ? "link" : kindOfValue(partOf(part, "init")), names, shared(names));
    }
    if (part.type === "ExportSpecifier") return define("link", [], [nameIn(partOf(part, "exported"))]);
    if (/^(Import\w*Specifier|alias)$/.test(part.type) && outer.kind === "link") {
      const names = [importedAs(part)];
      return define("link", names, shared(names));
    }
    const key = keyOf(part);
    if (tables.test(parent.type)) return define("entry", [], key === undefined ? [] : [key]);
    const isMember =
      /^Class/.test(parent.type) && field === "body" && /^(PropertyDefinition|(Ann)?AssignStatement)$/.test(part.type);
    return isMember ? define("member", [], [part.title ?? ""]) : undefined;
  }
}

function readStatement(node: Code): Pick<Definition, "kind" | "names" | "sharedNames"> {
  const { type, title = "", label } = node;
  const named = (kind: Definition["kind"], names: string[], isShared: boolean) => ({
    kind,
    names,
    sharedNames: isShared ? names : [],
  });
  const isExported = label.endsWith("export");
  const partsIn = (field: string) => node.parts.get(field) ?? [];
  if (type === "VariableDeclaration") {
    const declarators = partsIn("declarations");
    const names = declarators.flatMap((each) => boundBy(partOf(each, "id")));
    return named(kindOfValue(partOf(declarators[0], "init")), names, isExported);
  }
  if (/^(Function|Class|TSEnum)Declaration$/.test(type)) return named("value", [title], isExported);
  if (type === "ImportDeclaration") return named("link", partsIn("specifiers").map(importedAs), false);
  if (type === "ExportNamedDeclaration") return named("link", [], false);
  const target = partOf(partOf(node, "expression"), "left");
  if (/^(module\.)?exports$/.test(partOf(target, "object")?.title ?? ""))
    return { kind: "value", names: [], sharedNames: [title] };

  // In Python, every name of a module can be imported.
  if (/^Import(From)?Statement$/.test(type)) return named("link", partsIn("names").map(importedAs), true);
  if (/^((Async)?Function|Class)DefStatement$/.test(type)) return named("value", [title], true);
  const isAssigned = type === "AssignStatement" && partsIn("targets").every((each) => /^(Name|Tuple)$/.test(each.type));
  if (isAssigned) return named(kindOfValue(partOf(node, "value")), partsIn("targets").flatMap(boundBy), true);
  return named("effect", [], false);
}

function kindOfValue(value: Code | undefined): "link" | "value" {
  const isRequired = value?.type === "CallExpression" && value.title === "require";
  if (value && /^(MemberExpression|Attribute)$/.test(value.type))
    return kindOfValue(partOf(value, "object") ?? partOf(value, "value"));
  return isRequired || variables.test(value?.type ?? "") ? "link" : "value";
}

function boundBy(pattern: Code | undefined): string[] {
  return everyPart(pattern ? [pattern] : []).flatMap(({ type, title }) => (variables.test(type) && title ? title : []));
}

/** The name that an import binds. Python's nodes spell `as` in their labels. */
function importedAs(node: Code): string {
  return partOf(node, "local")?.title ?? /asname=\['(.+?)'\]/.exec(node.label)?.[1] ?? node.title?.split(".")[0] ?? "";
}

function takenBy(node: Code): string | undefined {
  return node.type === "ImportSpecifier" ? nameIn(partOf(node, "imported")) : node.title;
}

function keyOf(entry: Code): string | undefined {
  return /^(Property|Entry)$/.test(entry.type) ? (partOf(entry, "key")?.title ?? entry.title) : undefined;
}

function nameIn(key: Code | undefined): string {
  return key?.title ?? "";
}

export function partOf(node: Code | undefined, field: string): Code | undefined {
  return node?.parts.get(field)?.[0];
}
