import Module from "node:module";
import { isInPackage } from "../../system/paths.ts";
import type { NewTexts, NodeSetup } from "../protocol.ts";
import { CommonJs } from "./commonjs.ts";
import { EsModules, type Hooks } from "./es-modules.ts";
import { watchFiles, watchUntraceable } from "./reads.ts";
import { Sources } from "./sources.ts";

/** Loads a build's modules, with TypeScript, path aliases and counters, and can forget them again. */
export class Loader {
  readonly #setup: NodeSetup;
  readonly #sources: Sources;
  readonly #commonJs: CommonJs;
  readonly #esModules: EsModules;

  private constructor(setup: NodeSetup, hooks: Hooks) {
    const sources = new Sources(setup);
    watchFiles((path) => sources.textOf(path));
    watchUntraceable();
    this.#setup = setup;
    this.#sources = sources;
    this.#commonJs = new CommonJs(sources, (specifier, importer) => this.import(specifier, importer));
    this.#esModules = new EsModules(hooks, sources, this.#commonJs);
  }

  /** This reads the build's tsconfig.json, and so may fail through the build's own fault. */
  static async install(setup: NodeSetup): Promise<Loader> {
    // tsx would hand its hooks to Node as it is imported. We call them ourselves.
    const { register, registerHooks } = Module as { register: unknown; registerHooks?: unknown };
    Object.assign(Module, { register() {} }, registerHooks && { registerHooks() {} });
    const hooks: Hooks & { initialize(options: object): Promise<void> } = await import(import.meta.resolve("tsx/esm"));
    Object.assign(Module, { register }, registerHooks && { registerHooks });
    await hooks.initialize({});
    return new Loader(setup, hooks);
  }

  /** Its state cannot be forgotten. */
  get hasNativeAddon(): boolean {
    return this.#commonJs.loaded.some((path) => path.endsWith(".node"));
  }

  import(specifier: string, importer: string): Promise<Record<string, unknown>> {
    return this.#esModules.import(specifier, importer);
  }

  /** A file as it was run, with the source map that leads back. */
  textOf(path: string): string {
    return this.#esModules.textOf(path) ?? this.#commonJs.textOf(path);
  }

  /** The build's own code, and the adapter. An `npm:` build's is its package. */
  isOwn(path: string): boolean {
    const { packageName } = this.#setup;
    return !isInPackage(path) || (packageName !== null && path.includes(`/node_modules/${packageName}/`));
  }

  /** Files whose text is another from now on are compiled again. */
  takeNewTexts(newTexts: NewTexts = {}): void {
    for (const path of this.#sources.takeNewTexts(newTexts))
      for (const modules of [this.#commonJs, this.#esModules]) modules.forgetText(path);
  }

  forget({ keepPackages }: { keepPackages: boolean }): void {
    for (const modules of [this.#commonJs, this.#esModules])
      modules.forget((path) => !keepPackages || this.isOwn(path));
  }
}
