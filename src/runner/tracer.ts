import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { entryOf, ownEntry, union } from "../core/model/collections.ts";
import { addHits, type Point } from "../core/model/coverage.ts";
import type { Environment } from "../core/model/environment.ts";
import type { Trace } from "../core/model/trace.ts";
import { allData, emptyTrace, wholeBuild } from "../core/model/trace.ts";
import { isInPackage, isInside, pathFrom, realPath } from "../system/paths.ts";
import { whyNoNamespaces } from "../system/sandbox.ts";
import { rivalsOf, stampIn } from "./build-stamps.ts";
import { inputsUnchanged, isUnfetched, stampOf } from "./inputs.ts";
import { inheritedBy } from "./launch.ts";
import { allVariables, type Observations, type Ready } from "./protocol.ts";
import { adapterFiles, packageFolder, type RunSetup } from "./setup.ts";

const pins = ["clock", "network", "randomness", "zone"];

/** What a path stands for in a trace. */
interface Place {
  /** From the build's root, if it lies in the build. */
  name?: string;
  /** The path outside the build that it is, or that it leads to. */
  outside?: string;
  isUnfetched?: boolean;
}

/** Turns what one process observes into a trace for each source that it parses. */
export class Tracer {
  /** What was seen as the process was first set up. It serves every source, and with a registry it is most of their traces. */
  common: Trace = emptyTrace();
  /** What the source at hand has added to that. */
  trace: Trace = emptyTrace();
  #setup: RunSetup;
  #environment: Environment;
  #code: Set<string>;
  #adapterFiles: string[];
  // A process reads a module once, so these hold for as long as it lives.
  #stamps: Pick<Trace, "used" | "inputs"> = { used: {}, inputs: {} };
  #points = new Map<string, Point[]>();
  #places = new Map<string, Place>();
  #foreign = new Map<string, boolean>();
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

  /** Whether something that the process has read is no longer as it was. Only a folder's own packages can change in a build. */
  get isOutdated(): boolean {
    const { build } = this.#setup;
    const used = build.ref.origin.kind === "dir" ? Object.keys(this.#stamps.used).filter(isInPackage) : [];
    const isEdited = used.some((name) => stampIn(build, name) !== this.#stamps.used[name]);
    return isEdited || !inputsUnchanged(this.#stamps.inputs, this.#environment);
  }

  note(observed: Observations = {}): void {
    const { imports = [], names = [], files = [], reads = [], variables = [], points = {}, atImport = {} } = observed;
    const { trace } = this;
    for (const [file, own] of Object.entries(points)) trace.loaded[file] = entryOf(this.#points, file, () => own);
    addHits(trace.atImport, atImport);
    trace.notMeasured ??= observed.notMeasured ?? null;
    trace.incomplete ??= observed.incomplete ?? null;
    if (observed.globals?.length) trace.globals = union(trace.globals ?? [], observed.globals);
    for (const [from, to] of imports) this.#noteImport(from, to);
    for (const name of names) this.#noteUsed(rivalsOf(name));
    for (const file of [...files, ...reads.map(([, path]) => path)]) this.#noteFile(file);
    for (const name of variables) this.#noteVariable(name);
  }

  /** A command says in which kinds of file it counts what runs. */
  endSetUp({ measures = [], pinned = [], reportsReads }: Ready): void {
    const { trace } = this;
    trace.notPinned = pins.filter((pin) => !pinned.includes(pin));
    if (whyNoNamespaces()) trace.hooksOnly = true;
    if (measures.length > 0) trace.measures = measures;
    if (this.#setup.parser.command) {
      if (measures.length === 0) trace.notMeasured ??= "the parser runs as a command";
      // Even for a command that reports its reads, a library that is written in C may open a data file unseen.
      this.#noteUsed(reportsReads ? allData : wholeBuild);
    }
    this.common = trace;
    this.startAnew();
  }

  startAnew(): void {
    this.trace = emptyTrace();
  }

  #noteImport(from: string | null, to: string): void {
    const { trace } = this;
    const { name } = this.#noteFile(to);
    trace.ranBuild ||= isInside(this.#setup.build.top, from ?? to) && !this.#adapterFiles.includes(to);
    const isForeign = entryOf(this.#foreign, `${from} ${to}`, () => this.#isForeign(from, to));
    if (isForeign && !trace.foreign.includes(to)) trace.foreign.push(to);
    if (name === undefined || isInPackage(name)) return;
    this.#noteUsed(rivalsOf(name));
    if (this.#setup.parser.command && this.#code.has(name)) trace.loaded[name] ??= this.#points.get(name) ?? [];
  }

  #noteFile(reported: string): Place {
    const { trace } = this;
    const place = entryOf(this.#places, reported, () => this.#placeOf(reported));
    const { name, outside } = place;
    if (outside) this.#noteInput(outside);
    if (name === undefined || Object.hasOwn(trace.used, name)) return place;
    this.#noteUsed(name);
    if (Object.hasOwn(this.#setup.build.files, name) && !this.#code.has(name)) {
      trace.alsoUsed.push(name);
      if (place.isUnfetched) trace.unfetched = union(trace.unfetched ?? [], [name]);
    }
    return place;
  }

  #placeOf(reported: string): Place {
    const { root, top } = this.#setup.build;
    const path = isAbsolute(reported) ? reported : join(root, reported);
    if (!isInside(top, path)) return { outside: path };
    const [name, real] = [pathFrom(root, path) || ".", realPath(path)];
    const slash = path.endsWith("/") ? "/" : "";
    // A build holds only where a link leads, and not what is there.
    const outside = isInside(top, real) ? undefined : real + slash;
    const isData = Object.hasOwn(this.#setup.build.files, name) && !this.#code.has(name);
    return { name: name + slash, outside, isUnfetched: isData && isUnfetched(path) };
  }

  #noteUsed(name: string): void {
    this.#stamps.used[name] = ownEntry(this.#stamps.used, name) ?? stampIn(this.#setup.build, name);
    this.trace.used[name] = this.#stamps.used[name];
  }

  #noteInput(input: string): void {
    this.#stamps.inputs[input] ??= stampOf(input, this.#environment, this.#startedAt);
    this.trace.inputs[input] = this.#stamps.inputs[input];
  }

  #noteVariable(name: string): void {
    const isVisible = name === allVariables || name in inheritedBy(this.#setup, { [name]: "" });
    if (isVisible) this.#noteInput(`env:${name}`);
    else if (this.#isWithheld(name)) this.trace.withheld = union(this.trace.withheld ?? [], [name]);
  }

  #isWithheld(name: string): boolean {
    const offServer = { ...this.#setup, parser: { ...this.#setup.parser, namedVariables: undefined } };
    return inheritedBy(offServer, { [name]: this.#environment[name] })[name] !== undefined;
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
