import { existsSync } from "node:fs";
import { basename, isAbsolute, join, resolve, sep } from "node:path";
import { entryOf, union } from "../core/model/collections.ts";
import { mergeHits } from "../core/model/coverage.ts";
import type { Environment } from "../core/model/environment.ts";
import type { Trace } from "../core/model/trace.ts";
import { emptyTrace, everyPage, usesOf } from "../core/model/trace.ts";
import { isInPackage, isInside, pathFrom, realPath } from "../system/paths.ts";
import { stampOf } from "./inputs.ts";
import { inheritedBy } from "./launch.ts";
import type { Observations } from "./protocol.ts";
import { importerName } from "./protocol.ts";
import { adapterFiles, packageFolder, type RunSetup } from "./setup.ts";

/** Turns what one process observes into its trace. */
export class Tracer {
  readonly trace: Trace = emptyTrace();
  #setup: RunSetup;
  #environment: Environment;
  #code: Set<string>;
  #adapterFiles: string[];
  #noted = new Set<string>();
  #opened = new Set<string>();
  #names = new Map<string, string | undefined>();
  // File times are finer than this clock.
  #startedAt = Date.now() + 1;

  constructor(setup: RunSetup, environment: Environment) {
    this.#setup = setup;
    this.#environment = environment;
    this.#adapterFiles = adapterFiles(setup.parser).map(realPath);
    this.#code = new Set(setup.build.code);
    if (setup.build.ref.origin.kind === "npm") this.trace.notMeasured = "the build is an npm package";
    if (!setup.parser.command) return;
    this.trace.ranBuild = true;
    // Even a command that reports nothing depends on the scripts that it names, and on the program that PATH finds.
    this.note({ files: adapterFiles(setup.parser), variables: ["PATH", "PYTHONPATH"] });
  }

  note(observed: Observations = {}): void {
    const { imports = [], files = [], reads = [], variables = [], points, atImport } = observed;
    const { trace } = this;
    Object.assign(trace.loaded, points);
    if (atImport) trace.atImport = mergeHits(trace.atImport, atImport);
    if (observed.evaluated?.length) trace.evaluated = union(trace.evaluated ?? [], observed.evaluated);
    trace.notMeasured ??= observed.notMeasured ?? null;
    trace.incomplete ??= observed.incomplete ?? null;
    if (observed.globals?.length) trace.globals = [...(trace.globals ?? []), ...observed.globals];
    for (const [from, to] of imports) this.#noteImport(from, to);
    for (const file of [...files, ...reads.map(([, path]) => path)]) this.#noteFile(file);
    // An import with no importer is Node handing a file that it has resolved on to its CommonJS loader.
    for (const [by, path] of [...imports.filter(([from]) => from !== null), ...reads]) this.#noteUse(by, path);
    for (const name of variables) this.#noteVariable(name);
    if (observed.parsers)
      trace.parsers = union(
        trace.parsers ?? [],
        observed.parsers.flatMap((path) => this.#nameOf(path) ?? []),
      );
    // A command need not say who imports an installed package.
    if (this.#setup.parser.command) for (const [from, to] of imports) if (from === null) this.#noteUse(null, to);
  }

  /** What the adapter has opened by now serves every page. A command says in which kinds of file it counts what runs. */
  endSetUp(measures: string[] = []): void {
    if (measures.length > 0) this.trace.measures = measures;
    else if (this.#setup.parser.command) this.trace.notMeasured ??= "the parser runs as a command";
    for (const name of this.takeOpened()) this.#addUse(everyPage, name);
  }

  /** The files that the adapter opened since the last call. */
  takeOpened(): string[] {
    const opened = [...this.#opened];
    this.#opened.clear();
    return opened;
  }

  #noteUse(by: string | null, path: string): void {
    const name = this.#nameOf(path);
    if (name === undefined) return;
    const isAdapter = by !== null && (this.#adapterFiles.includes(by) || basename(by) === importerName);
    if (isAdapter) this.#opened.add(name);
    else this.#addUse((by && this.#nameOf(by)) ?? everyPage, name);
  }

  #addUse(user: string, name: string): void {
    const known = usesOf(this.trace, user);
    if (user !== name && !known.includes(name)) this.trace.uses[user] = [...known, name];
  }

  /** As `Trace.uses` names it. Undefined for another file outside the build, which `Trace.inputs` stands for. */
  #nameOf(path: string): string | undefined {
    return entryOf(this.#names, path, () => {
      const { root, top } = this.#setup.build;
      const inBuild = isInside(top, path) ? pathFrom(root, path) || "." : undefined;
      const [ofPython] = /^.*(site|dist)-packages\/[^/]+/.exec(inBuild ?? path.replaceAll(sep, "/")) ?? [];
      if (ofPython) return ofPython;
      const [, way, name] =
        /^(.*\/)?(node_modules\/(?:@[^/]+\/)?[^/]+)/.exec(inBuild ?? path.replaceAll(sep, "/")) ?? [];
      if (name) return inBuild && way ? way + name : name;
      return inBuild && path.endsWith("/") ? `${inBuild}/` : inBuild;
    });
  }

  #noteImport(from: string | null, to: string): void {
    this.#noteFile(to);
    if (to.endsWith(".node")) this.trace.incomplete ??= "a native addon";
    this.trace.ranBuild ||= isInside(this.#setup.build.top, from ?? to) && !this.#adapterFiles.includes(to);
    if (!this.trace.foreign.includes(to) && this.#isForeign(from, to)) this.trace.foreign.push(to);
    if (!this.#setup.parser.command) return;
    const name = pathFrom(this.#setup.build.root, to);
    if (this.#code.has(name)) this.trace.loaded[name] ??= [];
  }

  #noteFile(reported: string): void {
    const { root } = this.#setup.build;
    const path = isAbsolute(reported) ? reported : join(root, reported);
    if (this.#noted.has(path)) return;
    this.#noted.add(path);
    const input = this.#sortFile(path);
    if (input) this.trace.inputs[input] ??= stampOf(input, this.#environment, this.#startedAt);
  }

  /** Lists a file of the build's own as used. Returns the path to stamp, unless the build's files stand for it. */
  #sortFile(path: string): string | undefined {
    const { root, top, files, ref } = this.#setup.build;
    if (!isInside(top, path)) return path;
    const real = realPath(path);
    const name = pathFrom(root, path);
    if (Object.hasOwn(files, name)) {
      if (!this.#code.has(name) && !this.trace.alsoUsed.includes(name)) this.trace.alsoUsed.push(name);
      // A build holds only where a link leads, and not what is there.
      return isInside(top, real) ? undefined : real;
    }
    // What we installed or compiled into a checkout follows from its files.
    return ref.origin.kind !== "dir" && isInside(top, real) ? undefined : path;
  }

  #noteVariable(name: string): void {
    const isVisible = name in inheritedBy(this.#setup, { [name]: "" });
    if (isVisible) this.trace.inputs[`env:${name}`] = stampOf(`env:${name}`, this.#environment);
  }

  #isForeign(from: string | null, to: string): boolean {
    const { build } = this.#setup;
    if (isInside(build.top, to) || this.#adapterFiles.includes(to)) return false;
    const { origin } = build.ref;
    if (origin.kind === "npm" && to.replaceAll("\\", "/").includes(`/node_modules/${origin.name}/`)) {
      const isAnotherCopy = !isInside(packageFolder(build) ?? "", to);
      return isAnotherCopy && from !== null && !isInPackage(from);
    }
    // A Python project that was installed from the working tree.
    const installedAs = /[/\\](?:site|dist)-packages[/\\](.+[/\\].+)/.exec(to)?.[1]?.replaceAll("\\", "/");
    if (installedAs) return this.#code.has(installedAs) || this.#code.has(`src/${installedAs}`);
    const byTheBuild = from !== null && isInside(build.top, from) && !isInPackage(from);
    if (isInPackage(to)) return byTheBuild && this.#isFoundAbove(to);
    return byTheBuild || this.#isCopyOfCode(to);
  }

  /** Node looks in every folder above the build for a package that the build lacks. */
  #isFoundAbove(path: string): boolean {
    const { root, top } = this.#setup.build;
    const [, owner = "", name = ""] = /^(.*?)[/\\]node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)/.exec(path) ?? [];
    return isInside(owner, top) && ![root, top].some((folder) => existsSync(join(folder, "node_modules", name)));
  }

  /** Whether a file outside the build is one of its own parser files, as another checkout has it. */
  #isCopyOfCode(path: string): boolean {
    const { build, parser } = this.#setup;
    const { origin } = build.ref;
    if (!isAbsolute(parser.repo)) {
      // A repository that is given by URL may be cloned anywhere.
      return build.code.some((name) => name.includes("/") && path.endsWith(resolve("/", name)));
    }
    const roots = origin.kind === "dir" ? [parser.repo, realPath(origin.path)] : [parser.repo];
    return roots.some((root) => this.#code.has(pathFrom(root, path)));
  }
}
