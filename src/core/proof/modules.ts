import { groupBy } from "../model/collections.ts";
import type { Trace } from "../model/trace.ts";
import { isPackage, usesOf } from "../model/trace.ts";
import type { Outline, ValueUse } from "./outline.ts";
import { anyKey } from "./outline.ts";

/** One build's scripts, and what its pages were seen to load. */
export interface BuildCode {
  trace: Trace;
  /** The paths of all its files. */
  files: readonly string[];
  /** The name under which `outlineOf` gives the adapter. */
  adapter: string;
  /** Undefined for a file that is no script of the build, or cannot be read. */
  outlineOf(file: string): Outline | undefined;
  /** Empty for a file that is no script of the build. */
  textOf(file: string): string;
}

/** Finds the files that a specifier stands for, without running a resolver. In doubt it gives more. */
export class Modules {
  readonly #code: BuildCode;
  readonly #byStem: Map<string, string[]>;

  constructor(code: BuildCode) {
    this.#code = code;
    this.#byStem = groupBy(code.files, stemOf);
  }

  /** `opened` holds the files that the adapter opened for the source at hand. */
  find(importer: string, module: NonNullable<ValueUse["module"]>, opened: readonly string[]): string[] {
    const isAdapter = module.byAdapter || importer === this.#code.adapter;
    const seen = isAdapter ? opened : usesOf(this.#code.trace, importer);
    const named = this.#named(importer, module);
    if (named.length > 0) return named;

    const [packageName = ""] = /^(@[^/]+\/)?[^/*]+(?=\/|$)/.exec(module.specifier) ?? [];
    const isInstalled = seen.some((file) => `/${file}`.endsWith(`/node_modules/${packageName}`));
    if (isInstalled || builtInModule.test(packageName)) return [];
    // A path alias, a workspace package or a computed name: any file that no plain path of the importer accounts for.
    const accounted = new Set(modulesOf(this.#code.outlineOf(importer)).flatMap((each) => this.#named(importer, each)));
    return seen.filter((file) => !accounted.has(file) && !isPackage(file) && file !== this.#code.adapter);
  }

  #named(importer: string, { specifier, byAdapter }: NonNullable<ValueUse["module"]>): string[] {
    if (!/^\.\.?(\/|$)/.test(specifier) || specifier.endsWith(anyKey)) return [];
    const path = joinPath(byAdapter ? "" : importer.replace(/[^/]*$/, ""), specifier);
    const stems = new Set([path, stemOf(path), joinPath(path, "index")]);
    return [...stems].flatMap((stem) => this.#byStem.get(stem) ?? []);
  }
}

const builtInModule =
  /^(node:.*|fs|path|url|util|os|crypto|zlib|https?|stream|events|buffer|querystring|assert|module)$/;

function modulesOf(outline: Outline | undefined): NonNullable<ValueUse["module"]>[] {
  const uses = (outline?.pieces ?? []).flatMap(({ uses, sameAs }) => (sameAs ? [sameAs] : uses));
  return uses.flatMap(({ module }) => module ?? []);
}

/** A path without the ending that an import may leave out or swap. */
export function stemOf(path: string): string {
  return path.replace(/\.([cm]?[jt]s|[jt]sx|json)$/i, "");
}

function joinPath(folder: string, path: string): string {
  const steps: string[] = [];
  for (const step of `${folder}/${path}`.split("/")) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== "..") steps.pop();
    else if (step !== "." && step !== "") steps.push(step);
  }
  return steps.join("/");
}
