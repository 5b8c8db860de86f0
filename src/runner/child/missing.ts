import { createRequire } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isInPackage } from "../../system/paths.ts";
import type { Observations } from "../protocol.ts";

const endings = ["", ".js", ".ts", ".mjs", ".cjs", ".json"];

/** Where a module that was not found may yet appear. A parser that shrugs off the error depends on its absence. */
export function placesOfMissing(specifier: string, importer: string | undefined): Observations {
  if (!importer || !isAbsolute(importer) || isInPackage(importer)) return {};
  if (isAbsolute(specifier) || specifier.startsWith(".")) {
    return { reads: endings.map((ending) => [importer, resolve(dirname(importer), specifier + ending)]) };
  }
  const name = /^(@[^/]+\/)?[\w.-]+(?=\/|$)/.exec(specifier)?.[0];
  const folders = name ? (createRequire(importer).resolve.paths(name) ?? []) : [];
  return { reads: folders.map((folder) => [importer, join(folder, `${name}`)]) };
}
