import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { NodeSetup } from "../protocol.ts";
import { importerName } from "../protocol.ts";
import type { Loader } from "./loader.ts";
import { observe } from "./observations.ts";

export const unsupported = Symbol("build.unsupported");

export type Parse = (page: object) => unknown;
type Exports = Record<string, unknown>;

const shape = "Write: export default async function (build) { ...; return (page) => records; }";

/** Imports the adapter, hands it the build, and returns its function for pages. */
export async function setUpAdapter(setup: NodeSetup, loader: Loader): Promise<Parse> {
  const name = basename(setup.adapter);
  const build = buildFor(setup, loader);
  const { default: setUp } = await build.import(pathToFileURL(setup.adapter).href);
  if (typeof setUp !== "function") throw `${name} has no default export that is a function. ${shape}`;
  const parse = await setUp(build);
  if (typeof parse !== "function") throw `The default export of ${name} returned no function. ${shape}`;
  return parse;
}

/** The `build` of types/adapter.d.ts. */
function buildFor({ root, packageName }: NodeSetup, loader: Loader) {
  const importer = join(root, importerName);
  // Paths lead into an npm build's package, so that one adapter serves a package and its repository.
  const folder = packageName ? realpathSync(join(root, "node_modules", packageName)) : root;
  const manifestPath = join(folder, "package.json");
  const manifest = existsSync(manifestPath) ? JSON.parse(readFileSync(manifestPath, "utf8").trim()) : {};

  const locate = (specifier: string): string => {
    const isMain = [".", "./", manifest.name].includes(specifier);
    if (isMain && (packageName || manifest.exports)) return packageName ?? manifest.name;
    if (!isMain && !/^\.\.?\//.test(specifier)) return specifier;
    return pathToFileURL(resolve(folder, isMain ? (manifest.main ?? "index") : specifier)).href;
  };
  return {
    root,
    unsupported,
    has(path: string): boolean {
      observe({ files: [resolve(folder, path)] });
      return existsSync(resolve(folder, path));
    },
    async import(specifier: string): Promise<Exports> {
      const notFound = new Error(
        `build.import("${specifier}") finds nothing in this build. Test for it with build.has.`,
      );
      try {
        return withCommonJsExports(await loader.import(locate(specifier), importer));
      } catch (error) {
        const { code, message } = Object(error) as NodeJS.ErrnoException;
        // Node's own error names neither what the adapter asked for nor its line.
        if (code === "ERR_MODULE_NOT_FOUND" && message.includes(importerName)) throw Object.assign(notFound, { code });
        // Some packages are exported only to `require`.
        const isUnexported = code === "ERR_PACKAGE_PATH_NOT_EXPORTED";
        if (!isUnexported || locate(specifier).startsWith("file:")) throw error;
        return withCommonJsExports({ default: createRequire(importer)(locate(specifier)) });
      }
    },
  };
}

/** Node finds a CommonJS module's names by reading its text, and misses those that are computed. */
function withCommonJsExports(namespace: Exports): Exports {
  const exported = namespace.default as Exports | undefined;
  const { cache } = createRequire(import.meta.url);
  if (!exported || !Object.values(cache).some((module) => module?.exports === exported)) return namespace;
  const merged: Exports = { ...namespace };
  // Only what the adapter takes counts as used.
  for (const key of Object.keys(exported))
    Object.defineProperty(merged, key, { get: () => exported[key], enumerable: true, configurable: true });
  Object.defineProperty(merged, "default", { value: exported.__esModule ? exported.default : exported });
  // A `then` would make it a promise.
  delete merged.then;
  return merged;
}
