import { functionDefinedBy } from "../../code/functions.ts";
import {
  child,
  childNodes,
  children,
  isFunction,
  isInert,
  nameOf,
  type Syntax,
  withoutTypes,
} from "../../code/syntax.ts";
import { propertyName } from "./bindings.ts";
import { commonJsExports, type Module, requiredBy, type ValuePath } from "./module.ts";

/** A named function. A callback without a name belongs to the one around it. */
export interface Owner {
  /** `lock`, and for a method also `Vault.lock`. */
  names: string[];
  node: Syntax;
}

/** A place where code reads, writes or calls something. */
export interface Use {
  node: Syntax;
  paths: ValuePath[];
  /** Outermost first. */
  owners: Owner[];
  /** The call or `new` of which this is the callee. */
  call?: Syntax;
  /** It only repeats, under a variable's name, what the same function has already used. */
  isEcho?: boolean;
}

interface Place {
  owners: Owner[];
  /** The class or object literal whose members are being read. */
  holder?: string;
}

const typeFields = /^(type(Annotation|Parameters|Arguments)|returnType|implements|superTypeArguments)$/;
const neverUses =
  /^(Import|ExportAll|TSImportEquals)Declaration$|^(ExportSpecifier|MetaProperty|(Break|Continue)Statement)$/;
const patterns = /^(Object|Array|Assignment)Pattern$|^RestElement$|^TSParameterProperty$/;

/** Every use in a file, and its named functions. Declarations, types, imports and exports use nothing. */
export function usesIn(module: Module): { uses: Use[]; functions: Owner[] } {
  const uses: Use[] = [];
  const functions: Owner[] = [];
  const namesAt = new Map<number, string[]>();
  const exported = new Set<Syntax | undefined>();

  function visit(written: Syntax | undefined, place: Place, call?: Syntax): void {
    const node = written && withoutTypes(written);
    if (!node || isInert(node) || neverUses.test(node.type)) return;
    if (exported.has(node) && node.type === "Identifier") return;
    for (const [, value] of commonJsExports(node)) exported.add(value);
    if (node.type === "ExportDefaultDeclaration") exported.add(child(node, "declaration"));
    if (/^(JSX)?(Identifier|MemberExpression)$/.test(node.type)) {
      uses.push({ node, paths: pathsAt(node, place), owners: place.owners, call, isEcho: isEcho(node, place) });
    }
    visitParts(node, enter(node, place), call);
  }

  function visitParts(node: Syntax, place: Place, call: Syntax | undefined): void {
    for (const [field, value] of Object.entries(node)) {
      if (typeof value !== "object" || typeFields.test(field) || isOnlyAName(node, field)) continue;
      for (const part of children(node, field)) {
        const source = child(node, "init") ?? child(node, "right");
        if (["id", "params", "param"].includes(field) || patterns.test(part.type)) {
          unpack(part, requiredBy(source) === undefined ? module.pathsOf(source) : undefined, place);
        } else if (field === "callee" || field === "tag") visit(part, place, node);
        else visit(part, place, node.type === "ChainExpression" ? call : undefined);
      }
    }
  }

  /** Destructuring uses each member that it takes. Without `paths` it is an import. */
  function unpack(pattern: Syntax, paths: ValuePath[] | undefined, place: Place): void {
    if (pattern.type === "Property") {
      const taken = paths && module.step(paths, propertyName(pattern));
      if (taken) uses.push({ node: pattern, paths: taken, owners: place.owners });
      if (pattern.computed) visit(child(pattern, "key"), place);
      unpack(pattern.value as Syntax, taken, place);
    } else if (pattern.type === "AssignmentPattern") {
      visit(child(pattern, "right"), place);
      unpack(pattern.left as Syntax, paths && [...paths, ...module.pathsOf(child(pattern, "right"))], place);
    } else if (patterns.test(pattern.type)) {
      for (const part of childNodes(pattern)) if (part !== pattern.typeAnnotation) unpack(part, paths, place);
    } else if (pattern.type !== "Identifier") {
      visit(pattern, place);
    }
  }

  function enter(node: Syntax, place: Place): Place {
    const defined = functionDefinedBy(node);
    if (defined && !namesAt.has(defined.start)) {
      // `lock: function locking() {}` goes by both names.
      const given = [defined.name, nameOf(child(node, "key") ?? child(node, "id")) ?? defined.name];
      const qualified = node.key && place.holder ? [`${place.holder}.${given[1]}`] : [];
      namesAt.set(defined.start, [...new Set([...qualified, ...given])]);
    }
    const names = isFunction(node) ? namesAt.get(node.start) : undefined;
    if (names) {
      const owner = { names, node };
      functions.push(owner);
      return { ...place, owners: [...place.owners, owner] };
    }
    const holds = node.type === "ClassDeclaration" || /^(Object|Class)Expression$/.test(initOf(node)?.type ?? "");
    return holds ? { ...place, holder: nameOf(child(node, "id")) } : place;
  }

  /** In the methods of `const state = {…}`, `this.crisis` is `state.crisis`. */
  function pathsAt(node: Syntax, { owners }: Place): ValuePath[] {
    const paths = module.pathsOf(node);
    const [holder] = owners.findLast(({ names }) => names[0]?.includes("."))?.names[0]?.split(".") ?? [];
    const own = holder
      ? paths.filter(([first]) => first === "this").map((path) => ["this", holder, ...path.slice(1)])
      : [];
    return [...paths, ...own];
  }

  function isEcho(node: Syntax, { owners }: Place): boolean {
    const [binding] = node.type === "Identifier" ? module.bindingsOf(node) : [];
    if (!binding || binding.imported || requiredBy(binding.value) !== undefined) return false;
    const owner = owners.at(-1)?.node ?? module.program;
    return binding.scope.start >= owner.start && binding.scope.end <= owner.end;
  }

  visit(module.program, { owners: [] });
  return { uses, functions };
}

function initOf(node: Syntax): Syntax | undefined {
  const value = node.type === "VariableDeclarator" ? child(node, "init") : undefined;
  return value && withoutTypes(value);
}

/** The `b` of `a.b`, `{ b: 1 }` and `<a b="">`, and labels. */
function isOnlyAName(node: Syntax, field: string): boolean {
  if (field === "key" || field === "property") return !node.computed;
  return field === "label" || (field === "name" && node.type === "JSXAttribute");
}
