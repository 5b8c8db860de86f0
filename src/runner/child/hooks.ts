import fs from "node:fs";
import {
  createRequire,
  type LoadFnOutput,
  type LoadHook,
  type ResolveFnOutput,
  type ResolveHook,
  syncBuiltinESMExports,
} from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { MessagePort } from "node:worker_threads";
import type { NodeSetup, Observations } from "../protocol.ts";
import { importerName } from "../protocol.ts";
import { placesOfMissing } from "./missing.ts";
import { Sources } from "./sources.ts";

export function importerUrl(root: string): string {
  return pathToFileURL(join(root, importerName)).href;
}

/** What we add beneath tsx's hooks for ES modules: a note of each import, and the instrumented source. */
export class ModuleHooks {
  #importer: string;
  #sources: Sources;
  #report: (observed: Observations) => void;

  constructor(root: string, sources: Sources, report: (observed: Observations) => void) {
    this.#importer = importerUrl(root);
    this.#sources = sources;
    this.#report = report;
  }

  resolveOwn(specifier: string): ResolveFnOutput | undefined {
    return specifier === this.#importer ? { url: specifier, format: "module", shortCircuit: true } : undefined;
  }

  loadOwn(url: string): LoadFnOutput | undefined {
    if (url !== this.#importer) return undefined;
    return { format: "module", source: "export default (specifier) => import(specifier);", shortCircuit: true };
  }

  resolved(resolved: ResolveFnOutput, parentUrl: string | undefined): ResolveFnOutput {
    const to = fileAt(resolved.url);
    if (to && resolved.url !== this.#importer) this.#report({ imports: [[fileAt(parentUrl) ?? null, to]] });
    return resolved;
  }

  /** Notes a module that was not found, and passes the error on. */
  missed(error: unknown, specifier: string, parentUrl: string | undefined): never {
    this.#report(placesOfMissing(fileAt(specifier) ?? specifier, fileAt(parentUrl)));
    throw error;
  }

  loaded(loaded: LoadFnOutput, url: string): LoadFnOutput {
    const path = fileAt(url);
    const source = path && loaded.source ? this.#sources.textOf(path) : undefined;
    return source === undefined ? loaded : { ...loaded, source };
  }
}

function fileAt(url: string | undefined): string | undefined {
  // tsx tells some modules apart by a query, which it may write into the path.
  return url?.startsWith("file:") ? fileURLToPath(url.replace(/%3F.*tsx-commonjs.*/, "")) : undefined;
}

// Where Node has no hooks in the main thread, it runs the rest of this file in a thread of its own.

let hooks: ModuleHooks;

export function initialize({ setup, port }: { setup: NodeSetup; port: MessagePort }): void {
  const report = (observed: Observations) => port.postMessage(observed);
  const sources = new Sources(setup, report);
  hooks = new ModuleHooks(setup.root, sources, report);
  // tsx reads some files for itself, past the hook beneath it.
  fs.promises.readFile = new Proxy(fs.promises.readFile, {
    apply(real, self, values) {
      const path = values[0] instanceof URL && values[1] === "utf8" ? fileAt(values[0].href) : undefined;
      const source = path && sources.textOf(path);
      return source ? Promise.resolve(source) : Reflect.apply(real, self, values);
    },
  });
  syncBuiltinESMExports();
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const { parentURL } = context;
  try {
    return hooks.resolveOwn(specifier) ?? hooks.resolved(await next(specifier, context), parentURL);
  } catch (error) {
    return hooks.missed(error, specifier, parentURL);
  }
};

export const load: LoadHook = async (url, context, next) =>
  hooks.loadOwn(url) ?? loadEsbuild(url) ?? hooks.loaded(await next(url, context), url);

/** tsx imports it, and Node would scan all of its text to find the names that one `require` gives. */
function loadEsbuild(url: string): LoadFnOutput | undefined {
  if (!url.endsWith("/node_modules/esbuild/lib/main.js")) return undefined;
  const names = Object.keys(createRequire(url)(fileURLToPath(url))).filter((name) => name !== "default");
  const source = `import { createRequire } from "node:module";
    const all = createRequire(import.meta.url)("./main.js");
    export const { ${names} } = all;
    export default all;`;
  return { format: "module", source, shortCircuit: true };
}
