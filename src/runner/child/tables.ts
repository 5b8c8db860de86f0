import type { Expression, Node, Program } from "oxc-parser";

/** Each page lists the entries that it read, so a longer table is left uncounted. */
const mostEntries = 500;

type Key = string | number;

/** An object, an array, a Map or a Set that is written out at the top level of a file. */
export interface Table {
  node: Node;
  entries: { key: Key; node: Node }[];
  /** It is all of `module.exports`. */
  isExports: boolean;
}

/** The top-level tables, and those inside them. An entry that is a function is left out, as its calls are counted. */
export function tablesIn(program: Program): Table[] {
  const tables: Table[] = [];
  let room = mostEntries;
  function visit(written: Node | null | undefined, isExports = false): void {
    const node = written && plain(written);
    const entries = (node && entriesOf(node)) ?? [];
    if (!node || entries.length === 0 || entries.length > room) return;
    tables.push({ node, entries, isExports: isExports && node === written });
    room -= entries.length;
    for (const { value } of entries) visit(value);
  }
  for (const statement of program.body) {
    const inner = "declaration" in statement ? statement.declaration : statement;
    if (inner?.type === "VariableDeclaration") for (const { init } of inner.declarations) visit(init);
    else if (inner?.type === "ExpressionStatement" && inner.expression.type === "AssignmentExpression")
      visit(inner.expression.right, isModuleExports(inner.expression.left));
    else visit(inner);
  }
  return tables;
}

function isModuleExports(node: Node): boolean {
  return node.type === "MemberExpression" && nameOf(node.object) === "module" && nameOf(node.property) === "exports";
}

function plain(node: Node): Node {
  const isFreeze =
    node.type === "CallExpression" && "property" in node.callee && nameOf(node.callee.property) === "freeze";
  if (isFreeze && node.arguments[0]) return plain(node.arguments[0]);
  return /^(TS\w+|Parenthesized)Expression$/.test(node.type)
    ? plain((node as { expression: Expression }).expression)
    : node;
}

function entriesOf(table: Node) {
  const pairs = pairsOf(table);
  return pairs.flatMap(({ key, node, value }) =>
    key === undefined || key === "__proto__" || !node || !value || /Function/.test(value.type)
      ? []
      : { key, node, value },
  );
}

function pairsOf(table: Node): { key?: Key; node?: Node | null; value?: Node | null }[] {
  if (table.type === "ObjectExpression") {
    return table.properties.map((node) =>
      node.type === "Property" && !node.computed ? { key: nameOf(node.key), node, value: node.value } : {},
    );
  }
  if (table.type === "ArrayExpression" && table.elements.every((node) => node?.type !== "SpreadElement"))
    return table.elements.map((node, key) => ({ key, node, value: node }));
  const maker = table.type === "NewExpression" ? nameOf(table.callee) : undefined;
  const [rows] =
    table.type === "NewExpression" && (maker === "Map" || maker === "Set") ? table.arguments.map(plain) : [];
  if (rows?.type !== "ArrayExpression") return [];
  return rows.elements.map((node) => {
    const [key, value] = maker === "Set" ? [node, node] : node?.type === "ArrayExpression" ? node.elements : [];
    return { key: key?.type === "Literal" ? nameOf(key) : undefined, node, value };
  });
}

function nameOf(node: Node): Key | undefined {
  if (node.type === "Identifier") return node.name;
  const value = node.type === "Literal" ? node.value : undefined;
  return typeof value === "string" || typeof value === "number" ? value : undefined;
}

/** Has a table call `mark` with the index in `keys` of each entry that is read. It stays the same object. */
export function watchTable<T extends object>(table: T, keys: Key[], mark: (index: number) => void): T {
  if (table instanceof Map || table instanceof Set) return watchMethods(table, keys, mark);
  for (const [index, key] of keys.entries()) {
    const descriptor = Object.getOwnPropertyDescriptor(table, key);
    if (!descriptor?.writable) continue;
    let { value } = descriptor;
    Object.defineProperty(table, key, {
      get() {
        mark(index);
        return value;
      },
      set(next) {
        value = next;
      },
    });
  }
  return table;
}

function watchMethods<T extends object>(table: T, keys: Key[], mark: (index: number) => void): T {
  for (const name of ["get", "has", "keys", "values", "entries", "forEach", Symbol.iterator]) {
    const method = Reflect.get(table, name);
    const readsOne = name === "get" || name === "has";
    const value = (...values: unknown[]) => {
      for (const [index, key] of keys.entries()) if (!readsOne || key === values[0]) mark(index);
      return Reflect.apply(method as () => unknown, table, values);
    };
    if (method) Object.defineProperty(table, name, { value, configurable: true, writable: true });
  }
  return table;
}
