import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { mergeHits } from "../core/model/coverage.ts";
import type { Environment } from "../core/model/environment.ts";
import type { Trace } from "../core/model/trace.ts";
import { emptyTrace } from "../core/model/trace.ts";
import { isInPackage, isInside, pathFrom, realPath } from "../system/paths.ts";
import { stampOf } from "./inputs.ts";
import { inheritedBy } from "./launch.ts";
import type { Observations } from "./protocol.ts";
import { adapterFiles, packageFolder, type RunSetup } from "./setup.ts";

/** Turns what one process observes into its trace. */
export class Tracer {
  readonly trace: Trace = emptyTrace();
  #setup: RunSetup;
  #environment: Environment;
  #code: Set<string>;
  #adapterFiles: string[];
  // File times are finer than this clock.
  #startedAt = Date.now() + 1;

  constructor(setup: RunSetup, environment: Environment) {
    this.#setup = setup;
    this.#environment = environment;
    this.#adapterFiles = adapterFiles(setup.parser).map(realPath);
    this.#code = new Set(setup.build.code);
    if (setup.build.ref.origin.kind === "npm") this.trace.notMeasured = "the build is an npm package";
    if (!setup.parser.command) return;
    this.trace.notMeasured = "the parser runs as a command";
    this.trace.ranBuild = true;
    // Even a command that reports nothing depends on the scripts that it names, and on the program that PATH finds.
    this.note({ files: adapterFiles(setup.parser), variables: ["PATH", "PYTHONPATH"] });
  }

  note({ imports = [], files = [], variables = [], points, atImport, notMeasured }: Observations = {}): void {
    const { trace } = this;
    Object.assign(trace.loaded, points);
    if (atImport) trace.atImport = mergeHits(trace.atImport, atImport);
    trace.notMeasured ??= notMeasured ?? null;
    for (const [from, to] of imports) this.#noteImport(from, to);
    for (const file of files) this.#noteFile(file);
    for (const name of variables) this.#noteVariable(name);
  }

  #noteImport(from: string | null, to: string): void {
    this.#noteFile(to);
    this.trace.ranBuild ||= isInside(this.#setup.build.top, from ?? to) && !this.#adapterFiles.includes(to);
    if (!this.trace.foreign.includes(to) && this.#isForeign(from, to)) this.trace.foreign.push(to);
    if (!this.#setup.parser.command) return;
    const name = pathFrom(this.#setup.build.root, to);
    if (this.#code.has(name)) this.trace.loaded[name] = [];
  }

  #noteFile(reported: string): void {
    const { root } = this.#setup.build;
    const path = isAbsolute(reported) ? reported : join(root, reported);
    if (path in this.trace.inputs) return;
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
