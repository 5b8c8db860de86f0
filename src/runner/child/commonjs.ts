import Module, { createRequire, isBuiltin } from "node:module";
import { dirname, extname, isAbsolute } from "node:path";
import { Script } from "node:vm";
import { entryOf } from "../../core/model/collections.ts";
import { isInPackage } from "../../system/paths.ts";
import { isTool } from "./callers.ts";
import { guardBuiltIn } from "./globals.ts";
import { whileLoading } from "./loading.ts";
import { observe, observeImport, observeMissing } from "./observations.ts";
import type { Sources } from "./sources.ts";

type Compilable = Module & { _compile(text: string, path: string): unknown };
type Handler = (module: Compilable, path: string) => void;

const ownRequire = createRequire(import.meta.url);
const internals = Module as unknown as {
  prototype: Compilable;
  _extensions: Record<string, Handler> & { ".js": Handler };
  _resolveFilename: (request: string, parent?: { filename?: string }, isMain?: boolean, options?: object) => string;
};
const wrapperStart = "(function (exports, require, module, __filename, __dirname) {";

/** Node's own CommonJS loader with tsx's additions, but for one thing: a file is compiled once, however often it runs. */
export class CommonJs {
  readonly #sources: Sources;
  readonly #importFrom: (specifier: string, importer: string) => Promise<object>;
  readonly #handlers: typeof internals._extensions;
  readonly #texts = new Map<string, string>();
  readonly #scripts = new Map<string, { text: string; script: Script }>();
  readonly #requires = new Map<string, NodeJS.Require>();
  readonly #names = new Map<string, string[]>();

  constructor(sources: Sources, importFrom: (specifier: string, importer: string) => Promise<object>) {
    this.#sources = sources;
    this.#importFrom = importFrom;
    (ownRequire("tsx/cjs/api") as typeof import("tsx/cjs/api")).register();
    this.#handlers = Object.defineProperties({}, Object.getOwnPropertyDescriptors(internals._extensions)) as never;
    for (const ending of Object.getOwnPropertyNames(this.#handlers)) {
      if (ending !== ".json" && ending !== ".node")
        internals._extensions[ending] = (module, path) => module._compile(this.textOf(path), path);
    }
    const run = this.#run.bind(this);
    internals.prototype._compile = function (text, path) {
      return run(this, text, path);
    };
    watchRequire();
  }

  get loaded(): string[] {
    return Object.keys(ownRequire.cache).filter((path) => !isTool(path));
  }

  require(path: string): unknown {
    return this.#requireIn(path)(path);
  }

  /** A file as it is run: instrumented, and turned into CommonJS. */
  textOf(path: string): string {
    return entryOf(this.#texts, path, () => {
      let compiled = "";
      const listener = Object.assign(new Module(path), { _compile: (text: string) => (compiled = text) });
      (this.#handlers[extname(path)] ?? this.#handlers[".js"])(listener, path);
      return compiled;
    });
  }

  /** The names that an ES module can import from a file. Node too finds them by reading its text. */
  exportsOf(path: string): string[] {
    if (this.#names.has(path) || /\.(json|node)$/.test(path)) return this.#names.get(path) ?? [];
    const { parse } = ownRequire("cjs-module-lexer") as typeof import("cjs-module-lexer");
    const names: string[] = [];
    this.#names.set(path, names);
    try {
      const { exports, reexports } = parse(this.textOf(path));
      names.push(...exports);
      for (const other of reexports.filter((name) => !isBuiltin(name)))
        names.push(...this.exportsOf(this.#requireIn(path).resolve(other)));
    } catch {
      // Running it will say what is wrong.
    }
    return names;
  }

  forget(isDue: (path: string) => boolean): void {
    for (const path of this.loaded.filter(isDue)) delete ownRequire.cache[path];
  }

  forgetText(path: string): void {
    this.#texts.delete(path);
    // Another file may pass this one's names on.
    for (const other of this.#names.keys()) if (!isInPackage(other)) this.#names.delete(other);
  }

  #run(module: Module, text: string, path: string): unknown {
    if (this.#scripts.get(path)?.text !== text) this.#scripts.set(path, { text, script: this.#compile(text, path) });
    const require = Object.assign((request: string) => module.require(request), this.#requireIn(path));
    const body = this.#scripts.get(path)?.script.runInThisContext();
    this.#sources.noteLoaded(path);
    return whileLoading(path, () => body.call(module.exports, module.exports, require, module, path, dirname(path)));
  }

  #compile(text: string, path: string): Script {
    return new Script(`${wrapperStart}${text.replace(/^\ufeff?#!/, "//")}\n})`, {
      filename: path,
      columnOffset: -wrapperStart.length,
      importModuleDynamically: (specifier) => this.#importFrom(specifier, path) as never,
    });
  }

  #requireIn(path: string): NodeJS.Require {
    return entryOf(this.#requires, path, () => createRequire(path));
  }
}

function watchRequire(): void {
  const resolveFilename = internals._resolveFilename;
  const resolved = new Map<string, string>();
  internals._resolveFilename = (request, parent, isMain, options) => {
    const importer = parent?.filename;
    const resolve = () => resolveFilename.call(Module, request, parent, isMain, options);
    try {
      const path = Object(options).paths ? resolve() : entryOf(resolved, `${importer}\n${request}`, resolve);
      if (isAbsolute(path)) observeImport(request, importer, path);
      if (path.endsWith(".node") && !isTool(path)) observe({ incomplete: "a native addon" });
      return path;
    } catch (error) {
      observeMissing(request, importer);
      throw error;
    }
  };
  const load = Module.prototype.require;
  Module.prototype.require = function require(this: Module, request: string) {
    if (isBuiltin(request) && !isTool(this.filename ?? "")) guardBuiltIn(request);
    return load.call(this, request);
  } as typeof load;
}
