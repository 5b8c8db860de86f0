import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { type PackageJson, parsePackageJson } from "../core/model/package-json.ts";
import { folderOf, foldersUpFrom, isInNodeModules } from "../system/paths.ts";
import type { Checkout } from "./checkout.ts";

export type Manager = "npm" | "pnpm" | "yarn" | "berry" | "bun";

/** The folder in which a parser's dependencies are installed, and by what. */
export interface PackageProject {
  folder: string;
  manager: Manager;
  lockfile?: string;
}

/** In the order in which they are believed, when `packageManager` does not say. */
const lockfiles: [string, Manager][] = [
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["npm-shrinkwrap.json", "npm"],
  ["package-lock.json", "npm"],
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
];

/** What a checkout's package.json files and lockfiles say. */
export class Packages {
  readonly checkout: Checkout;
  /** Every folder with a package.json. */
  readonly folders: string[];
  readonly #paths: Set<string>;

  constructor(checkout: Checkout) {
    this.checkout = checkout;
    this.#paths = new Set(checkout.files.map(({ path }) => path));
    const manifests = [...this.#paths].filter((path) => posix.basename(path) === "package.json");
    this.folders = manifests
      .filter((path) => !isInNodeModules(path))
      .map(folderOf)
      .sort();
  }

  has(folder: string, name: string): boolean {
    return this.#paths.has(posix.join(folder, name));
  }

  text(folder: string, name: string): string {
    return this.has(folder, name) ? readIfFile(join(this.checkout.top, folder, name)) : "";
  }

  json(folder: string): PackageJson {
    return parsePackageJson(this.text(folder, "package.json"));
  }

  /** The nearest package around the parser that has dependencies, or the workspace that it is a member of. */
  async project(): Promise<PackageProject | undefined> {
    for (const folder of foldersUpFrom(this.checkout.subfolder).filter((folder) => this.has(folder, "package.json"))) {
      const own = this.#projectAt(folder);
      const workspace = own.lockfile ? undefined : await this.#workspaceAround(folder);
      if (workspace !== undefined) return this.#projectAt(workspace);
      const json = this.json(folder);
      if (dependencyNames(json).length > 0 || json.workspaces || this.has(folder, "pnpm-workspace.yaml")) return own;
    }
    return undefined;
  }

  #projectAt(folder: string): PackageProject {
    const [, declared, major] = /^(npm|pnpm|yarn|bun)@(\d+)/.exec(String(this.json(folder).packageManager)) ?? [];
    const present = lockfiles.filter(([name]) => this.has(folder, name));
    const [lockfile, locked] = present.find(([, manager]) => manager === declared) ?? present[0] ?? [];
    const manager = (locked ?? declared ?? (this.has(folder, "pnpm-workspace.yaml") ? "pnpm" : "npm")) as Manager;
    const isBerry =
      manager === "yarn" && (lockfile ? /^__metadata:/m.test(this.text(folder, lockfile)) : major !== "1");
    return { folder, lockfile, manager: isBerry ? "berry" : manager };
  }

  async #workspaceAround(member: string): Promise<string | undefined> {
    for (const folder of foldersUpFrom(member).slice(1)) {
      if (this.has(folder, "pnpm-workspace.yaml") && !this.has(folder, "pnpm-lock.yaml")) return folder;
      const path = posix.relative(`/${folder}`, `/${member}`);
      if (this.text(folder, "pnpm-lock.yaml").includes(`\n  ${path}:`)) return folder;
      const { workspaces } = this.json(folder);
      const globs = Array.isArray(workspaces) ? workspaces : Object(workspaces).packages;
      if (!Array.isArray(globs)) continue;
      const { globMatcher } = await import("./globs.ts");
      if (globMatcher(globs.map(String))(path)) return folder;
    }
    return undefined;
  }
}

export function dependencyNames(
  json: PackageJson,
  fields = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"],
): string[] {
  return fields.flatMap((field) => Object.keys(json[field] ?? {}));
}

/** Empty for a missing file or a dangling link. */
export function readIfFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
