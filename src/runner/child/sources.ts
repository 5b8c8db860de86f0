import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ownEntry, union } from "../../core/model/collections.ts";
import type { Point } from "../../core/model/coverage.ts";
import { isInPackage, isInside, pathFrom } from "../../system/paths.ts";
import type { NewTexts, NodeSetup, Observations } from "../protocol.ts";
import { count, withCounters } from "./instrument.ts";
import { observe } from "./observations.ts";
import { originsOf, pointAt } from "./source-map.ts";

// Taken before it is watched.
const { readFileSync } = fs;
const read = (path: string) => readFileSync(path, "utf8");
const isScript = (path: string) => /\.([cm]?[jt]s|[jt]sx)$/.test(path);

/** Instruments the parser code among the files that a module loader reads, each once. */
export class Sources {
  #setup: NodeSetup;
  #files: Set<string>;
  #texts = new Map<string, string | undefined>();
  /** What reading each file showed, which holds each time that it is loaded. */
  #facts = new Map<string, Observations[]>();
  #newFacts: Observations[] = [];
  #newTexts: NewTexts = {};

  constructor(setup: NodeSetup) {
    this.#setup = setup;
    this.#files = new Set(setup.files);
  }

  /** Returns the paths whose text is no longer the same. */
  takeNewTexts(newTexts: NewTexts): string[] {
    const names = union(Object.keys(this.#newTexts), Object.keys(newTexts));
    const paths = names.flatMap((name) =>
      this.#newTexts[name] === newTexts[name] ? [] : join(this.#setup.root, name),
    );
    for (const path of paths) this.#texts.delete(path);
    this.#newTexts = newTexts;
    return paths;
  }

  noteLoaded(path: string): void {
    for (const facts of this.#facts.get(path) ?? []) {
      observe({ ...facts });
      // The parent keeps the points, which are long.
      facts.points &&= Object.fromEntries(Object.keys(facts.points).map((name) => [name, []]));
    }
  }

  /** The text to load in place of the file's own, if any. */
  textOf(path: string): string | undefined {
    const { root, top, adapter, packageName } = this.#setup;
    if (packageName || path === adapter || !isInside(top, path) || isInPackage(pathFrom(top, path))) return undefined;
    if (!this.#texts.has(path)) {
      this.#texts.set(path, undefined);
      this.#newFacts = [];
      this.#facts.set(path, this.#newFacts);
      const name = pathFrom(root, path);
      try {
        this.#texts.set(path, this.#setup.code.includes(name) ? this.#source(path, name) : this.#compiled(path, name));
      } catch {
        this.#cannotMeasure(`${name} cannot be instrumented`);
      }
    }
    return this.#texts.get(path);
  }

  #source(path: string, name: string): string | undefined {
    const loaded: Record<string, Point[]> = { [name]: [] };
    this.#newFacts.push({ points: loaded });
    if (!this.#setup.instrument || !isScript(path)) return ownEntry(this.#newTexts, name)?.replace(/^\ufeff/, "");
    const counted = count(path, read(path));
    const { sourceMap, points } = counted;
    loaded[name] = [...points.values()];
    const file = this.#setup.files.indexOf(name);
    const indexes = new Map([...points.keys()].map((counter, index) => [counter, index]));
    const marked = withCounters(counted, (counter) => {
      const index = indexes.get(counter);
      return index === undefined ? undefined : [file, index];
    });
    return withSourceMap(marked, {
      ...JSON.parse(sourceMap),
      sources: [pathToFileURL(path).href],
      sourcesContent: undefined,
    });
  }

  /** Counts a compiled file's runs on the points of the source files that it was made from. */
  #compiled(path: string, name: string): string | undefined {
    if (!isScript(path)) return undefined;
    const { root, files, instrument } = this.#setup;
    const text = read(path);
    const origins = originsOf(path, text, read);
    const sources = origins?.paths.filter((source) => source !== path && this.#files.has(pathFrom(root, source))) ?? [];
    if (!origins || sources.length === 0) {
      // What a page loads from its build is parser code, whatever `parser.include` says.
      if (this.#files.has(name)) return this.#source(path, name);
      this.#cannotMeasure(`${name} has no source map that leads to parser code`);
      return undefined;
    }
    this.#newFacts.push({ imports: sources.map((source) => [path, source]) });
    const compiled = { isCompiled: true };
    const pointsOf = new Map<string, Point[]>();
    for (const source of sources) {
      pointsOf.set(
        source,
        instrument && isScript(source) ? [...count(source, read(source), compiled).points.values()] : [],
      );
      this.#newFacts.push({ points: { [pathFrom(root, source)]: pointsOf.get(source) ?? [] } });
    }
    if (!instrument) return undefined;

    const counted = count(path, text, compiled);
    const marked = withCounters(counted, (counter) => {
      const point = counted.points.get(counter);
      const origin = point && origins.at(point.start);
      const index = origin ? pointAt(pointsOf.get(origin.path) ?? [], point.kind, origin.position) : -1;
      return origin && index !== -1 ? [files.indexOf(pathFrom(root, origin.path)), index] : undefined;
    });
    return withSourceMap(marked, origins.behind(counted.sourceMap));
  }

  #cannotMeasure(notMeasured: string): void {
    if (this.#setup.instrument) this.#newFacts.push({ notMeasured });
  }
}

/** With this, stacks name the lines that the user wrote. */
function withSourceMap(code: string, map: object): string {
  const encoded = Buffer.from(JSON.stringify(map)).toString("base64");
  return `${code}//# sourceMappingURL=data:application/json;base64,${encoded}\n`;
}
