import { existsSync, readFileSync, statSync } from "node:fs";
import type { LoadHook, ResolveHook } from "node:module";
import { basename, dirname, extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import vm from "node:vm";
import pLimit from "p-limit";
import { isScript } from "../../core/model/build.ts";
import { entryOf } from "../../core/model/collections.ts";
import { parsePackageJson } from "../../core/model/package-json.ts";
import type { CommonJs } from "./commonjs.ts";
import { guardBuiltIn } from "./globals.ts";
import { whileLoading } from "./loading.ts";
import { observeImport, observeMissing } from "./observations.ts";
import type { Sources } from "./sources.ts";

/** tsx's hooks, which know TypeScript's files and path aliases. */
export interface Hooks {
  resolve: ResolveHook;
  load: LoadHook;
}

type Exports = Record<string, unknown>;

const context = { conditions: ["node", "import"], importAttributes: {}, importAssertions: {} };

/** Node never lets go of an ES module, so we link them ourselves. Each is resolved and compiled once, and can run anew. */
export class EsModules {
  readonly #hooks: Hooks;
  readonly #sources: Sources;
  readonly #commonJs: CommonJs;
  readonly #urls = new Map<string, string>();
  readonly #compiled = new Map<string, { text: string; cachedData?: Buffer }>();
  readonly #modules = new Map<string, vm.Module>();
  readonly #inTurn = pLimit(1);

  constructor(hooks: Hooks, sources: Sources, commonJs: CommonJs) {
    this.#hooks = hooks;
    this.#sources = sources;
    this.#commonJs = commonJs;
  }

  async import(specifier: string, importer: string): Promise<Exports> {
    const module = await this.#inTurn(() => this.#linked(specifier, pathToFileURL(importer).href));
    await whileLoading(pathOf(module.identifier) ?? importer, () => module.evaluate());
    return module.namespace as Exports;
  }

  textOf(path: string): string | undefined {
    return this.#compiled.get(pathToFileURL(path).href)?.text;
  }

  forget(isDue: (path: string) => boolean): void {
    for (const url of this.#modules.keys()) if (isDue(pathOf(url) ?? url)) this.#modules.delete(url);
  }

  forgetText(path: string): void {
    for (const url of this.#compiled.keys()) if (pathOf(url) === path) this.#compiled.delete(url);
  }

  async #linked(specifier: string, parentUrl: string): Promise<vm.Module> {
    const made: string[] = [];
    try {
      const module = await this.#gather(specifier, parentUrl, made);
      if (module.status !== "unlinked") return module;
      await module.link(
        (name, { identifier }) => this.#modules.get(this.#urls.get(`${identifier} ${name}`) ?? "") as never,
      );
      return module;
    } catch (error) {
      // The next import then fails in the same words.
      for (const url of made) this.#modules.delete(url);
      throw error;
    }
  }

  /** Makes a module and all that it imports, as far as they are not there. */
  async #gather(specifier: string, parentUrl: string, made: string[]): Promise<vm.Module> {
    const url = await this.#resolve(specifier, parentUrl);
    const known = this.#modules.get(url);
    if (known?.status === "errored") throw known.error;
    if (known) return known;
    const module = await this.#make(url);
    this.#modules.set(url, module);
    made.push(url);
    if (module instanceof vm.SourceTextModule)
      for (const name of module.dependencySpecifiers) await this.#gather(name, url, made);
    return module;
  }

  async #resolve(specifier: string, parentURL: string): Promise<string> {
    const key = `${parentURL} ${specifier}`;
    try {
      const url = this.#urls.get(key) ?? (await this.#hooks.resolve(specifier, { ...context, parentURL }, find)).url;
      this.#urls.set(key, url);
      const path = pathOf(url);
      if (path) observeImport(specifier, pathOf(parentURL), path);
      return url;
    } catch (error) {
      observeMissing(pathOf(specifier) ?? specifier, pathOf(parentURL));
      throw error;
    }
  }

  async #make(url: string): Promise<vm.Module> {
    const path = pathOf(url);
    if (url.startsWith("node:")) return moduleOf(url, Object.keys(guardBuiltIn(url)), () => guardBuiltIn(url));
    if (path && formatOf(path) === "commonjs")
      return moduleOf(url, this.#commonJs.exportsOf(path), () => this.#commonJs.require(path));

    const { text, cachedData } = this.#compiled.get(url) ?? { text: await this.#read(url, path) };
    const module = new vm.SourceTextModule(text, {
      identifier: url,
      cachedData,
      importModuleDynamically: (specifier) => this.import(specifier, path ?? process.cwd()) as never,
      initializeImportMeta(meta) {
        const resolve = (specifier: string) => import.meta.resolve(specifier, url);
        Object.assign(meta, { url, resolve }, path && { filename: path, dirname: dirname(path) });
      },
    }) as vm.SourceTextModule & { createCachedData(): Buffer };
    // Code that comes from V8's cache cannot call `import()`.
    const mayImport = !cachedData && /\bimport\s*\(/.test(text);
    this.#compiled.set(url, { text, cachedData: mayImport ? undefined : (cachedData ?? module.createCachedData()) });
    if (path) this.#sources.noteLoaded(path);
    return module;
  }

  async #read(url: string, path: string | undefined): Promise<string> {
    if (!path && url.startsWith("data:")) return (await fetch(url)).text();
    if (!path || !(isScript(path) || path.endsWith(".json"))) throw new TypeError(`${path ?? url} is no module.`);
    const format = formatOf(path);
    const source = this.#sources.textOf(path) ?? readFileSync(path, "utf8").replace(/^\ufeff/, "");
    return String((await this.#hooks.load(url, { ...context, format }, () => ({ format, source }))).source);
  }
}

/** A built-in or CommonJS module, as an ES module sees it. */
function moduleOf(identifier: string, found: string[], load: () => unknown): vm.Module {
  const names = [...new Set(found)].filter((name) => name !== "default");
  return new vm.SyntheticModule(
    ["default", ...names],
    function () {
      const exported = load();
      this.setExport("default", exported);
      for (const name of names) this.setExport(name, Object(exported)[name]);
    },
    { identifier },
  );
}

/** Node's own resolver. It keeps quiet about a missing file, which tsx must hear of to try other endings. */
function find(specifier: string, { parentURL }: { parentURL?: string } = {}) {
  const url = import.meta.resolve(specifier, parentURL);
  const path = pathOf(url);
  const stats = path ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (!path || stats?.isFile()) return { url, format: "module" as const };
  const code = stats ? "ERR_UNSUPPORTED_DIR_IMPORT" : "ERR_MODULE_NOT_FOUND";
  throw Object.assign(new Error(`Cannot find module '${path}' imported from ${pathOf(parentURL ?? "")}`), {
    code,
    url,
  });
}

function formatOf(path: string): "module" | "commonjs" | "json" {
  const ending = extname(path);
  if (ending === ".json") return "json";
  if (/^\.(c[jt]s|node)$/.test(ending)) return "commonjs";
  return /^\.([jt]sx?)?$/.test(ending) ? typeOfPackage(dirname(path)) : "module";
}

const packageTypes = new Map<string, "module" | "commonjs">();

function typeOfPackage(folder: string): "module" | "commonjs" {
  return entryOf(packageTypes, folder, () => {
    const manifest = join(folder, "package.json");
    if (existsSync(manifest))
      return parsePackageJson(readFileSync(manifest, "utf8"))?.type === "module" ? "module" : "commonjs";
    const isLast = dirname(folder) === folder || basename(folder) === "node_modules";
    return isLast ? "commonjs" : typeOfPackage(dirname(folder));
  });
}

function pathOf(url: string): string | undefined {
  return url.startsWith("file:") ? fileURLToPath(url) : undefined;
}
