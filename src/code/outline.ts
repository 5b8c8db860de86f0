import { LineIndex } from "../core/model/line-index.ts";
import type { Outline, Piece, ValueName } from "../core/proof/outline.ts";
import { anyKey } from "../core/proof/outline.ts";
import type { Syntax } from "./syntax.ts";
import {
  child,
  childNodes,
  children,
  isFunction,
  isInert,
  mostScriptBytes,
  nameOf,
  nodesIn,
  parseProgram,
  withoutTypes,
} from "./syntax.ts";
import { memberKey, ValueUses } from "./value-uses.ts";

const callsOut = /^(Call|New|TaggedTemplate|Import|Assignment|Update)Expression$|^(Decorator|StaticBlock)$/;

interface Span {
  start: number;
  end: number;
}

/** Cuts a script into the pieces that a source's reach is made of. Undefined for one that cannot be read. */
export function outlineOf(file: string, content: string): Outline | undefined {
  const text = content.replace(/^\ufeff/, "");
  const program = text.length <= mostScriptBytes ? parseProgram(file, text) : undefined;
  try {
    return program && new Outliner(program, text).outline;
  } catch (error) {
    // Code that is nested deeper than the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

class Outliner {
  readonly outline: Outline;
  readonly #values: ValueUses;
  readonly #lines: LineIndex;

  constructor(program: Syntax, text: string) {
    const statements = children(program, "body").filter((statement) => !isInert(statement));
    this.outline = { pieces: [], isCommonJs: !statements.some(({ type }) => type.startsWith("Export")) };
    this.#values = new ValueUses(program);
    this.#lines = new LineIndex(text);
    for (const statement of statements) this.#addStatement(statement, statement);
  }

  /** `span` takes in the `export` before a declaration. */
  #addStatement(statement: Syntax, span: Span): void {
    const declaration = child(statement, "declaration");
    const expression = child(statement, "expression");
    const target = expression?.operator === "=" ? this.#values.named(expression.left as Syntax) : undefined;
    if (statement.type === "ExportDefaultDeclaration" && declaration) {
      const name = nameOf(child(declaration, "id"));
      this.#addValue(span, name ? [name] : ["exports", "default"], declaration);
      if (name) this.#add(nowhere, ["exports", "default"], { sameAs: { path: [name] } });
    } else if (declaration) {
      this.#addStatement(declaration, span);
      for (const name of declaredNames(declaration))
        this.#add(nowhere, ["exports", name], { sameAs: { path: [name] } });
    } else if (/^(Import|ExportNamed|ExportAll)Declaration$/.test(statement.type)) {
      this.#addLinks(statement);
    } else if (statement.type === "VariableDeclaration") {
      const declarators = children(statement, "declarations");
      for (const each of declarators) this.#addVariable(declarators.length === 1 ? span : each, each);
    } else if (/^(Function|Class|TSEnum)Declaration$/.test(statement.type)) {
      this.#addValue(span, declaredNames(statement), statement);
    } else if (target?.path[0] === "exports" && !target.module) {
      this.#addValue(span, target.path, expression?.right as Syntax);
    } else {
      this.#add(span, null, { hasEffect: true, ...this.#values.within(statement, ["exports"]) });
    }
  }

  /** An import, or a list of exports. */
  #addLinks(statement: Syntax): void {
    const specifier = nameOf(child(statement, "source"));
    const module = specifier === undefined ? undefined : { specifier, byAdapter: false };
    this.#add(statement, null, { hasEffect: module !== undefined });
    if (statement.type === "ExportAllDeclaration") {
      const name = nameOf(child(statement, "exported"));
      this.#add(nowhere, name ? ["exports", name] : ["exports"], { sameAs: { module, path: [] } });
    }
    for (const link of children(statement, "specifiers")) {
      const [local = "", imported, exported] = ["local", "imported", "exported"].map((end) => nameOf(child(link, end)));
      const whole = link.type === "ImportDefaultSpecifier" ? ["default"] : [];
      if (exported !== undefined) this.#add(link, ["exports", exported], { sameAs: { module, path: [local] } });
      else this.#add(nowhere, [local], { sameAs: { module, path: imported === undefined ? whole : [imported] } });
    }
  }

  #addVariable(span: Span, declarator: Syntax): void {
    const [pattern, value] = [declarator.id as Syntax, child(declarator, "init")];
    if (pattern.type === "Identifier") {
      this.#addValue(span, [String(pattern.name)], value ?? declarator);
      return;
    }
    const origin = value && this.#values.named(value);
    const properties = children(pattern, "properties");
    const isPlain = properties.length > 0 && properties.every((each) => !each.computed && child(each, "value")?.name);
    if (!origin || !isPlain) {
      this.#add(span, null, { hasEffect: true, ...this.#values.within(declarator, ["exports"]) });
      return;
    }
    this.#add(span, null, { hasEffect: true });
    for (const property of properties) {
      const sameAs = { ...origin, path: [...origin.path, memberKey(property)] };
      this.#add(nowhere, [String(child(property, "value")?.name)], { sameAs });
    }
  }

  #addValue(span: Span, name: ValueName, written: Syntax): void {
    const value = withoutTypes(written);
    const sameAs = this.#values.named(value);
    if (sameAs) {
      this.#add(span, name, { sameAs, hasEffect: sameAs.module !== undefined });
    } else if (value.type === "ObjectExpression") {
      this.#add(span, name, {});
      for (const member of children(value, "properties")) this.#addMember(name, member);
    } else {
      const holder = name.length > 1 ? name.slice(0, -1) : value.type.startsWith("Class") ? name : ["exports"];
      this.#add(span, name, { hasEffect: mayHaveEffect(value), ...this.#values.within(value, holder) });
    }
  }

  #addMember(holder: ValueName, member: Syntax): void {
    const key = member.type === "Property" ? memberKey(member) : undefined;
    if (key === undefined) this.#addValue(member, holder, member.argument as Syntax);
    else if (key !== anyKey && key !== "__proto__") this.#addValue(member, [...holder, key], member.value as Syntax);
    else this.#add(member, holder, { hasEffect: mayHaveEffect(member), ...this.#values.within(member, holder) });
  }

  #add(span: Span, name: ValueName | null, facts: Partial<Piece>): void {
    const [start, end] = [this.#lines.positionOf(span.start), this.#lines.positionOf(span.end)];
    this.outline.pieces.push({ start, end, name, hasEffect: false, uses: [], keysOfThis: [], fileNames: [], ...facts });
  }
}

/** For a piece that only links two names, and whose words belong to another piece. */
const nowhere: Span = { start: 0, end: 0 };

function declaredNames(declaration: Syntax): string[] {
  const patterns = [declaration, ...children(declaration, "declarations")].flatMap((each) => children(each, "id"));
  return patterns.flatMap(nodesIn).flatMap(({ type, name }) => (type === "Identifier" ? [String(name)] : []));
}

/** Whether making this value runs code that could change something else. */
function mayHaveEffect(value: Syntax): boolean {
  if (isFunction(value)) return false;
  if (onlyBuildsTable(value)) return children(value, "arguments").some(mayHaveEffect);
  return callsOut.test(value.type) || childNodes(value).some(mayHaveEffect);
}

/** `new Set([...])`, `new Map([...])` or `Object.freeze({...})`. */
function onlyBuildsTable(value: Syntax): boolean {
  const isWrittenOut = children(value, "arguments").every(({ type }) => /^(Array|Object)Expression$/.test(type));
  const callee = child(value, "callee");
  const maker =
    callee?.type === "MemberExpression" ? `${nameOf(child(callee, "object"))}.${nameOf(callee)}` : nameOf(callee);
  return isWrittenOut && ["Set", "Map", "Object.freeze"].includes(maker ?? "");
}
