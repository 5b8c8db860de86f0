import fs from "node:fs";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import { idOf } from "../core/model/hash.ts";
import { parsePackageJson } from "../core/model/package-json.ts";
import { foldersUpFrom, isInNodeModules, pathInside, realPath } from "../system/paths.ts";
import { yieldIfBusy } from "../system/yield.ts";
import { namesInFolder } from "./cache.ts";
import { linkOrCopy } from "./checkout.ts";
import { dependencyNames, type Packages, readIfFile } from "./packages.ts";
import { hasStaleModules } from "./stale-modules.ts";

/** Where package managers write down what they installed. */
const records = [".package-lock.json", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml"];

/** One tree of `node_modules` on its way to another. */
export interface Move {
  from: string;
  to: string;
  /** Hard links are far quicker, but a build step that edits a package in place would edit it for every build. */
  files: "link" | "copy";
}

/** The `node_modules` folders that a project has under `top`, from there. */
export function modulesFolders(packages: Packages, top: string): string[] {
  const owners = new Set([...foldersUpFrom(packages.checkout.subfolder), ...packages.folders]);
  return [...owners].map((owner) => posix.join(owner, "node_modules")).filter((path) => fs.existsSync(join(top, path)));
}

/** Stands for what is installed in a working tree. Undefined when the parser has no usable `node_modules` there. */
export async function stampOfModules(packages: Packages, top: string): Promise<string | undefined> {
  const installed = modulesFolders(packages, top)
    .map((path) => ({ path, names: packageNames(join(top, path)) }))
    .filter(({ names }) => names.length > 0);
  const visible = foldersUpFrom(packages.checkout.subfolder).map((folder) => posix.join(folder, "node_modules"));
  const reachable = installed.filter(({ path }) => visible.includes(path));
  if (reachable.length === 0) return undefined;
  const project = await packages.project();
  if (project && hasStaleModules(packages, project, top)) return undefined;
  if (project && !reachable.some(({ path }) => path.startsWith(posix.join(project.folder, "node_modules")))) {
    // Those of an outer project serve only if they have what this one asks for.
    const wanted = dependencyNames(packages.json(project.folder), ["dependencies"]);
    if (!wanted.every((name) => reachable.some(({ names }) => names.includes(name)))) return undefined;
  }
  const stampOf = (path: string) => fs.statSync(join(top, path), { throwIfNoEntry: false })?.ctimeMs;
  return idOf(
    installed.map(({ path, names }) => {
      const written = records.map((name) => readIfFile(join(top, path, name))).join("");
      return [path, names, written || names.map((name) => stampOf(`${path}/${name}/package.json`))];
    }),
  );
}

function packageNames(modules: string): string[] {
  return namesInFolder(modules)
    .filter((name) => !name.startsWith("."))
    .flatMap((name) =>
      name.startsWith("@") ? namesInFolder(join(modules, name)).map((inner) => `${name}/${inner}`) : name,
    );
}

/** Gives a copy of a working tree that tree's installed packages, but the copy's own workspace packages. */
export async function reuseModules(packages: Packages, move: Move): Promise<void> {
  const folders = modulesFolders(packages, move.from);
  const installed = folders.flatMap((folder) =>
    packageNames(join(move.from, folder)).map((name) => {
      const real = realPath(join(move.from, folder, name));
      const inside = pathInside(move.from, real);
      const workspace = inside === undefined || isInNodeModules(inside) ? undefined : inside;
      return { name, path: join(folder, name), real, workspace };
    }),
  );
  const workspaceNames = new Set(installed.filter(({ workspace }) => workspace !== undefined).map(({ name }) => name));
  const needsWorkspace = (real: string) =>
    dependencyNames(parsePackageJson(readIfFile(join(real, "package.json"))), [
      "dependencies",
      "peerDependencies",
    ]).some((name) => workspaceNames.has(name));
  // A plugin that stayed in the working tree would find its workspace peer there.
  if (
    workspaceNames.size > 0 &&
    installed.some(({ real, workspace }) => workspace === undefined && needsWorkspace(real))
  ) {
    return cloneModules(folders, move);
  }
  for (const { path, real, workspace } of installed) {
    addLink(workspace === undefined ? real : join(move.to, workspace), join(move.to, path));
  }
  for (const folder of folders) {
    for (const name of namesInFolder(join(move.from, folder))) {
      const path = join(folder, name);
      if (name === ".bin" || name === ".yarn-state.yml") await cloneModules([path], { ...move, files: "copy" });
      // Other hidden folders are the caches of tools, which a build step must not write to.
      else if (/^\.(pnpm|store|bun|prisma)$/.test(name)) addLink(join(move.from, path), join(move.to, path));
    }
  }
}

/** Every link that led into the old tree leads into the new one, so that no build sees another's packages. */
export async function cloneModules(paths: string[], move: Move): Promise<void> {
  for (const path of paths) {
    const source = join(move.from, path);
    fs.mkdirSync(dirname(join(move.to, path)), { recursive: true });
    await clone(source, join(move.to, path), fs.statSync(source), move);
  }
}

async function clone(source: string, target: string, kind: fs.Dirent | fs.Stats, move: Move): Promise<void> {
  if (kind.isDirectory()) {
    fs.mkdirSync(target, { recursive: true });
    for (const inner of fs.readdirSync(source, { withFileTypes: true })) {
      await clone(join(source, inner.name), join(target, inner.name), inner, move);
    }
    await yieldIfBusy();
  } else if (kind.isSymbolicLink()) {
    const leadsTo = resolve(dirname(source), fs.readlinkSync(source));
    const inside = pathInside(move.from, leadsTo);
    addLink(inside === undefined ? leadsTo : relative(dirname(target), join(move.to, inside)) || ".", target);
  } else if (!kind.isFile() || fs.existsSync(target)) {
    // What is there already was committed, and so is part of the source.
  } else if (basename(dirname(source)) === ".bin") {
    // pnpm's launchers name their tree by its absolute path.
    const asLatin1 = (top: string) => Buffer.from(`${top}/`).toString("latin1");
    const text = fs.readFileSync(source, "latin1").replaceAll(asLatin1(move.from), () => asLatin1(move.to));
    fs.writeFileSync(target, text, { encoding: "latin1", mode: 0o755 });
  } else if (move.files === "link") {
    linkOrCopy(source, target);
  } else {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
}

function addLink(leadsTo: string, link: string): void {
  if (fs.lstatSync(link, { throwIfNoEntry: false })) return;
  fs.mkdirSync(dirname(link), { recursive: true });
  fs.symlinkSync(leadsTo, link, "junction");
}
