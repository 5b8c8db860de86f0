import { createRequire } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isInPackage } from "../../system/paths.ts";
import type { Observations } from "../protocol.ts";
import { isTool } from "./callers.ts";

const endings = ["", ".js", ".ts", ".mjs", ".cjs", ".json"];

let pending: Observations[] = [];
const loadedByTools = new Set<string>();
const bootGlobals = new Set(Object.getOwnPropertyNames(globalThis));

export function observe(observed: Observations): void {
  pending.push(observed);
}

export function observeImport(specifier: string, importer: string | undefined, path: string): void {
  observe({ imports: [[importer ?? null, path]], names: nameSought(specifier, importer) });
}

/** Where a module that was not found may yet appear. A parser that shrugs off the error depends on its absence. */
export function observeMissing(specifier: string, importer: string | undefined): void {
  if (!importer || !isAbsolute(importer) || isInPackage(importer)) return;
  if (isAbsolute(specifier) || specifier.startsWith(".")) {
    observe({ files: endings.map((ending) => resolve(dirname(importer), specifier + ending)) });
    return;
  }
  const name = /^(@[^/]+\/)?[\w.-]+(?=\/|$)/.exec(specifier)?.[0];
  const folders = name ? (createRequire(importer).resolve.paths(name) ?? []) : [];
  observe({ files: folders.map((folder) => join(folder, `${name}`)), names: nameSought(specifier, importer) });
}

/** Through a path alias, a new file in any folder could answer an import that is no path. */
function nameSought(specifier: string, importer = ""): string[] {
  const isPath = /^(\.|file:)/.test(specifier) || isAbsolute(specifier);
  return isPath || isInPackage(importer) || isTool(importer) ? [] : specifier.split("/").slice(-1);
}

export function takeObservations(): Observations {
  const taken = pending;
  pending = [];
  return {
    imports: taken.flatMap((observed) => observed.imports ?? []).filter(([from, to]) => !isToolsOwn(from, to)),
    names: taken.flatMap((observed) => observed.names ?? []),
    files: taken.flatMap((observed) => observed.files ?? []),
    incomplete: taken.find((observed) => observed.incomplete)?.incomplete,
    variables: taken.flatMap((observed) => observed.variables ?? []),
    globals: Object.getOwnPropertyNames(globalThis).filter((name) => !bootGlobals.has(name)),
    points: Object.assign({}, ...taken.map((observed) => observed.points).reverse()),
    notMeasured: taken.find((observed) => observed.notMeasured)?.notMeasured,
  };
}

/** We too load modules while the build runs, and they are none of its inputs. */
function isToolsOwn(from: string | null, to: string): boolean {
  if (from !== null && (isTool(from) || loadedByTools.has(from))) loadedByTools.add(to);
  else loadedByTools.delete(to);
  return loadedByTools.has(to) || isTool(to);
}
