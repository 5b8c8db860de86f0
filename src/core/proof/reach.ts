import { entryOf, groupBy } from "../model/collections.ts";
import type { Hits, Position } from "../model/coverage.ts";
import { addHits } from "../model/coverage.ts";
import { everyPage, filesBehind, isPackage, usesOf } from "../model/trace.ts";
import type { BuildCode } from "./modules.ts";
import { Modules } from "./modules.ts";
import type { Piece, ValueName, ValueUse } from "./outline.ts";
import { anyKey, keysOnly, pieceAt } from "./outline.ts";

/** The code and data that can affect one source's records, in one build. */
export interface Reach {
  /** The files and packages that its pages load or read. */
  files: Set<string>;
  /** Whether its code names a file, which it might then read on another page. */
  names(fileName: string): boolean;
  includes(file: string, place: Position): boolean;
  holdsAny(file: string, pieces: readonly Piece[]): boolean;
}

/** A piece that a use leads to. `choice` names the way taken at a computed key or a computed import. */
interface Found {
  file: string;
  piece: Piece;
  choice?: string;
}

/** Bounds the paths that names which stand for each other could make. */
const longestPath = 12;

/** The reach of each source, given the code that ran on its pages. */
export function reachOfSources(code: BuildCode, hits: ReadonlyMap<string, Hits>): Map<string, Reach> {
  const shared = { modules: new Modules(code), resolved: new Map<ValueUse, Found[]>() };
  const anywhere: Hits = {};
  for (const own of hits.values()) addHits(anywhere, own);
  const ranIn = new Map<string, Set<Piece>>();
  const ranAnywhere = ({ file, piece }: Found) =>
    entryOf(ranIn, file, () => new Set(piecesThatRan(code, file, anywhere[file] ?? []))).has(piece);

  const known = new Map<string, Reach>();
  function reachOf(own: Hits): Reach {
    const files = filesBehind(code.trace, Object.keys(own));
    let finder: ReachFinder | undefined;
    const found = () => {
      finder ??= new ReachFinder(code, shared, files, own, ranAnywhere);
      return finder;
    };
    // Most sources are far from a change, and their code need not be parsed to see that.
    const said = new Map<string, boolean>();
    const says = (word: string) =>
      entryOf(said, word, () => [code.adapter, ...files].some((file) => code.textOf(file).includes(word)));
    const nameOf = (file: string) => file.replace(/(\/(index|__init__))?\.\w+$/, "").replace(/.*\//, "");
    const isNear = (file: string) => files.has(file) || says(nameOf(file));
    return {
      files,
      names: (fileName) => says(fileName) && found().fileNames.has(fileName),
      includes: (file, place) => isNear(file) && found().includes(file, place),
      holdsAny: (file, pieces) => isNear(file) && pieces.some((piece) => found().holds(piece)),
    };
  }
  return new Map([...hits].map(([source, own]) => [source, entryOf(known, JSON.stringify(own), () => reachOf(own))]));
}

function piecesThatRan({ trace, outlineOf }: BuildCode, file: string, points: readonly number[]): Piece[] {
  const outline = outlineOf(file);
  const starts = points.flatMap((point) => trace.loaded[file]?.[point] ?? []).map(({ start }) => start);
  return [...new Set(starts.flatMap((start) => (outline && pieceAt(outline, start)) ?? []))];
}

/** Starts from what ran and what has an effect, and follows every use. */
class ReachFinder {
  readonly #files: ReadonlySet<string>;
  readonly fileNames = new Set<string>();
  readonly #code: BuildCode;
  readonly #modules: Modules;
  /** Where uses lead, if that is the same for every source. A registry's would else be followed once for each. */
  readonly #resolved: Map<ValueUse, Found[]>;
  /** Counts those followed so far. What the adapter imports depends on the source. */
  #adapterImports = 0;
  readonly #opened: string[];
  readonly #ranHere: Set<Piece>;
  readonly #ranAnywhere: (found: Found) => boolean;
  /** Each piece in reach, with its file. */
  readonly #pieces = new Map<Piece, string>();
  readonly #entered = new Set<string>();

  constructor(
    code: BuildCode,
    { modules, resolved }: { modules: Modules; resolved: Map<ValueUse, Found[]> },
    files: ReadonlySet<string>,
    hits: Hits,
    ranAnywhere: (found: Found) => boolean,
  ) {
    const ran = Object.entries(hits).flatMap(([file, points]) =>
      piecesThatRan(code, file, points).map((piece) => ({ file, piece })),
    );
    this.#code = code;
    this.#modules = modules;
    this.#resolved = resolved;
    this.#ranHere = new Set(ran.map(({ piece }) => piece));
    this.#ranAnywhere = ranAnywhere;
    this.#files = files;
    this.#opened = [...usesOf(code.trace, everyPage), ...Object.keys(hits)];

    for (const file of this.#files) this.#enter(file);
    this.#take(ran);
    this.#take(this.#find(code.adapter, []));
    this.#enter(code.adapter);
    if (!code.outlineOf(code.adapter)) for (const file of this.#opened) this.#take(this.#find(file, ["exports"]));
    // A Map's iterator also visits what is added meanwhile.
    for (const [piece, file] of this.#pieces) this.#follow(piece, file);
  }

  includes(file: string, place: Position): boolean {
    const outline = this.#code.outlineOf(file);
    const piece = outline && pieceAt(outline, place);
    return piece ? this.#pieces.has(piece) : this.#entered.has(file);
  }

  holds(piece: Piece): boolean {
    return this.#pieces.has(piece);
  }

  #enter(file: string): void {
    if (this.#entered.has(file)) return;
    this.#entered.add(file);
    const pieces = this.#code.outlineOf(file)?.pieces ?? [];
    for (const piece of pieces) if (piece.hasEffect) this.#pieces.set(piece, file);
  }

  #take(found: readonly Found[]): void {
    for (const { file, piece } of found) {
      this.#pieces.set(piece, file);
      this.#enter(file);
    }
  }

  #follow({ uses, keysOfThis, fileNames }: Piece, file: string): void {
    for (const name of fileNames) this.fileNames.add(name);
    for (const use of uses) this.#take(this.#withoutOthersChoices(this.#leadsTo(file, use)));
    for (const key of new Set(keysOfThis)) {
      for (const holder of this.#files) {
        const names = (this.#code.outlineOf(holder)?.pieces ?? []).flatMap(({ name }) => (name ? [name] : []));
        for (const name of names) if (name.length > 1 && name.at(-1) === key) this.#take(this.#find(holder, name));
      }
    }
  }

  /**
   * `parsers[platform]` could give any parser. Where this source took one of them, those that only other sources
   * took are theirs. One that no source took stays in reach.
   */
  #withoutOthersChoices(found: Found[]): Found[] {
    const choices = [...groupBy(found, ({ choice }) => choice)];
    const ranHere = (pieces: Found[]) => pieces.some(({ piece }) => this.#ranHere.has(piece));
    if (!choices.some(([choice, pieces]) => choice !== undefined && ranHere(pieces))) return found;
    return choices.flatMap(([choice, pieces]) =>
      !choice || ranHere(pieces) || !pieces.some(this.#ranAnywhere) ? pieces : [],
    );
  }

  #leadsTo(file: string, use: ValueUse): Found[] {
    const before = this.#adapterImports;
    const found = this.#resolved.get(use) ?? this.#resolve(file, use, new Set());
    if (this.#adapterImports === before) this.#resolved.set(use, found);
    return found;
  }

  #resolve(file: string, { module, path }: ValueUse, seen: Set<string>, choice?: string): Found[] {
    if (!module) return this.#find(file, path, seen, choice);
    if (module.byAdapter || file === this.#code.adapter) this.#adapterImports++;
    return this.#modules.find(file, module, this.#opened).flatMap((target) => {
      const way = choice ?? (module.specifier.endsWith(anyKey) ? target : undefined);
      // To an importer, all that CommonJS exports is also its default.
      const isDefault = path[0] === "default" && this.#code.outlineOf(target)?.isCommonJs;
      const paths = isDefault ? [path, path.slice(1)] : [path];
      return paths.flatMap((each) => this.#find(target, ["exports", ...each], seen, way));
    });
  }

  /** The pieces that hold a value, or that it holds. */
  #find(file: string, path: ValueName, seen = new Set<string>(), choice?: string): Found[] {
    const visit = JSON.stringify([file, path, choice]);
    if (seen.has(visit) || isPackage(file)) return [];
    seen.add(visit);
    const outline = this.#code.outlineOf(file);
    // Compiled code, for one, may use anything of the files that it was made from.
    if (!outline) return usesOf(this.#code.trace, file).flatMap((used) => this.#find(used, [], seen, choice));

    const computed = path.indexOf(anyKey);
    return outline.pieces.flatMap((piece) => {
      const { name, sameAs } = piece;
      if (!name?.every((key, index) => [key, anyKey, keysOnly, undefined].includes(path[index]))) return [];
      const way = choice ?? name[computed];
      const here = { file, piece, choice: way };
      if (!sameAs || path.slice(0, name.length).includes(keysOnly)) return [here];
      const onward = { ...sameAs, path: [...sameAs.path, ...path.slice(name.length)].slice(0, longestPath) };
      return [here, ...this.#resolve(file, onward, seen, way)];
    });
  }
}
