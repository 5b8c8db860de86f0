import { isScript } from "../core/model/build.ts";
import { entryOf } from "../core/model/collections.ts";
import { type CodePlace, comparePositions } from "../core/model/coverage.ts";
import type { Trace } from "../core/model/trace.ts";
import { pointAt } from "../core/proof/changed-code.ts";
import { isNotSwept, type NotSwept } from "../core/proof/not-swept.ts";
import { type Definition, type Mention, partOf } from "./definitions.ts";
import type { Script } from "./lines.ts";
import type { Code } from "./tree.ts";

/** Ways in which a value gets used: each is some places that must all have run on pages. */
type Ways = CodePlace[][];

const always: Ways = [[]];

/** The candidate's code, as far as a value's name may be found in it. */
export interface LoadedCode {
  trace: Trace;
  adapterText: string;
  /** The other files that hold this word, of those that were loaded along with the file. */
  scriptsWith(word: string, file: string): Promise<Script[]>;
}

/**
 * Every value at a file's top level runs as the file loads, which shows nothing. This finds the code that names one, and
 * follows what is made of it at import. It goes by names alone, and can only keep code from counting as tested.
 */
export class ValueUses {
  readonly #code: LoadedCode;
  readonly #known = new Map<Definition, Promise<Ways>>();

  constructor(code: LoadedCode) {
    this.#code = code;
  }

  /** Undefined for code that did not run at import. A table's entry may also be read from a page. */
  waysOf(script: Script, node: Code): Promise<Ways> | undefined {
    const holder = script.definitions.places.get(node)?.holder;
    if (!holder || !this.#ranAtImport(script, node)) return undefined;
    return entryOf(this.#known, holder, async () => {
      const ways = await this.#waysOf(script, holder, false, new Set());
      // An import that nothing names was made for its effect, and a logger is there for log lines.
      const mentions = await this.#mentionsOf(script, holder);
      const isBare = mentions.every(([, { node }]) => node.log) && (holder.kind === "link" || mentions.length > 0);
      return isBare || ways.some((places) => places.length === 0) ? always : ways;
    });
  }

  /** With `isEntry`, what is made of the value at import does not count: it need not hold this entry. */
  async #waysOf(script: Script, definition: Definition, isEntry: boolean, seen: Set<Definition>): Promise<Ways> {
    if (seen.has(definition)) return [];
    seen.add(definition);
    const { kind, node, outer, names, sharedNames } = definition;
    if (kind === "effect") return isEntry && node.type !== "ExportDefaultDeclaration" ? [] : always;
    const own = this.#placeOf(script, node);
    const isCounted = this.#isEntryPoint(script, node);
    if (kind === "entry" && !isCounted && outer) {
      const isInTable = outer.kind === "entry" || this.#isWholeValue(outer, node);
      return this.#waysOf(
        script,
        outer,
        isEntry || (isInTable && outer.kind !== "effect" && sharedNames.length === 0),
        seen,
      );
    }
    if (kind === "entry" && own && !this.#ranAtImport(script, node)) return [[own]];
    if (
      [...names, ...sharedNames].some(
        (name) => (kind === "entry" || sharedNames.includes(name)) && hasWord(this.#code.adapterText, name),
      )
    )
      return always;

    const ways: Ways = kind === "entry" && own ? [[own]] : [];
    const mentions = await this.#mentionsOf(script, definition);
    const ofClass = kind === "member" && outer ? this.#placeOf(script, outer.node) : undefined;
    for (const [user, { node: use, holder }] of mentions) {
      const isSkipped = !use.function && this.#isInSkippedBranch(user, use);
      const place = (use.function || isSkipped) && this.#placeOf(user, use);
      // Many classes share the code that says `self.name`. A class's own place runs when one of its objects does.
      if (place) ways.push(ofClass && partOf(use, "value")?.title === "self" ? [place, ofClass] : [place]);
      if (isSkipped) continue;
      const isPassedOn = holder.kind === "link" || (holder.kind === "entry" && partOf(holder.node, "value") === use);
      if ((isPassedOn || !isEntry) && (!use.function || this.#ranAtImport(user, use)))
        ways.push(...(await this.#waysOf(user, holder, isEntry, seen)));
    }
    // A framework reads the members that no code names, and makes the objects of classes that none does.
    if (/^Class/.test(node.type) && own && node.type.endsWith("Statement")) ways.push([own]);
    if (kind === "member" && outer && mentions.length === 0)
      ways.push(...(await this.#waysOf(script, outer, true, seen)));
    return ways;
  }

  async #mentionsOf(script: Script, { names, sharedNames }: Definition): Promise<[Script, Mention][]> {
    const mentionsIn = (user: Script, name: string, isWanted: (mention: Mention) => boolean) =>
      (user.definitions.mentions.get(name) ?? []).filter(isWanted).map((mention): [Script, Mention] => [user, mention]);
    const found = names.flatMap((name) => mentionsIn(script, name, ({ isTaken }) => !isTaken));
    for (const name of sharedNames) {
      if (!names.includes(name)) found.push(...mentionsIn(script, name, ({ isTaken }) => isTaken));
      // A bare name that a file does not define came with `import *`.
      for (const user of await this.#code.scriptsWith(name, script.file))
        found.push(...mentionsIn(user, name, ({ isTaken }) => isTaken || !user.definitions.names.has(name)));
    }
    return found;
  }

  #isWholeValue({ node }: Definition, entry: Code): boolean {
    const value = partOf(node, "init") ?? partOf(node, "value");
    return [...(value?.parts.values() ?? [])].some((entries) => entries.includes(entry));
  }

  #isEntryPoint(script: Script, node: Code): boolean {
    const point = this.#code.trace.loaded[script.file]?.[this.#placeOf(script, node)?.[1] ?? -1];
    return point?.kind === "entry" && comparePositions(point.start, script.startOf(node)) === 0;
  }

  /** As under a top-level `if` that was not taken. */
  #isInSkippedBranch(script: Script, node: Code): boolean {
    const kind = this.#code.trace.loaded[script.file]?.[this.#placeOf(script, node)?.[1] ?? -1]?.kind;
    return (kind === "statement" || kind === "arm") && !this.#ranAtImport(script, node);
  }

  #ranAtImport(script: Script, node: Code): boolean {
    const [, point] = this.#placeOf(script, node) ?? [];
    return point === undefined || (this.#code.trace.atImport[script.file]?.includes(point) ?? false);
  }

  #placeOf(script: Script, node: Code): CodePlace | undefined {
    const points = this.#code.trace.loaded[script.file] ?? [];
    const point = pointAt(script.positionOf(node), points);
    return point && [script.file, points.indexOf(point)];
  }
}

/** Whether `parser.notSwept` lists a node, or all the code of its file that names it. */
export function isListed(
  entries: readonly NotSwept[],
  script: Script,
  node: Code,
  seen = new Set<Definition>(),
): boolean {
  const { places, mentions } = script.definitions;
  const { holder, functions = [] } = places.get(node) ?? {};
  if (isNotSwept(entries, script.file, [...functions, ...namesAround(holder)])) return true;
  let named = holder;
  while (named?.outer && named.names.length === 0) named = named.outer;
  // What JavaScript exports is there for other files. Python does not say.
  if (!named || (named.sharedNames.length > 0 && isScript(script.file))) return false;
  if (seen.has(named)) return true;
  const users = named.names
    .flatMap((name) => mentions.get(name) ?? [])
    .filter((user) => !user.isTaken && user.holder !== named);
  return users.length > 0 && users.every((user) => isListed(entries, script, user.node, new Set([...seen, named])));
}

/** The name under which `parser.notSwept` would list a node: its outermost function, or else its value. */
export function listedName(script: Script, node: Code): string | undefined {
  const { holder, functions = [] } = script.definitions.places.get(node) ?? {};
  return functions[0] ?? namesAround(holder)[0];
}

function namesAround(holder: Definition | undefined): string[] {
  return holder ? [...namesAround(holder.outer), ...holder.names, ...holder.sharedNames] : [];
}

function hasWord(text: string, word: string): boolean {
  return text.split(/[^\w$]+/).includes(word);
}
