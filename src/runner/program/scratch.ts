import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { sha256 } from "../../core/model/hash.ts";
import type { WrittenFile } from "../../core/programs/outputs.ts";
import { isInside, pathFrom } from "../../system/paths.ts";
import { ownTmp } from "../../system/sandbox.ts";
import type { RunProgram } from "../protocol.ts";

/** These, and packages, are too many files to copy for each run. A program only reads them. */
const linked = /^\.?venv$/;
const secrets = /^\.env(\.(local|production|development))?$/;

/** The copy of a build in which a program runs, with a home of its own. */
export class Scratch {
  readonly top: string;
  readonly root: string;
  readonly #folder: string;
  #stamps = new Map<string, string>();
  #early: Map<string, string> | undefined;

  constructor({ scratch, build }: RunProgram) {
    this.#folder = scratch;
    this.top = join(scratch, "work/build");
    this.root = join(this.top, relative(build.top, build.root));
    for (const name of ["home", "tmp", "authority", "work"]) fs.mkdirSync(this.at(name));
    copy(build.top, this.top, build.top);
  }

  at(name: string): string {
    return join(this.#folder, name);
  }

  /** The copy's files, but for those of its packages. */
  files(folder = this.top): string[] {
    const entries = unlessRemoved(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
    return entries.flatMap((entry) => {
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : this.files(join(folder, entry.name));
      return entry.isFile() ? [join(folder, entry.name)] : [];
    });
  }

  noteFiles(): void {
    // A file's times are coarser than a quick program.
    for (const path of this.files()) fs.utimesSync(path, 1e9, 1e9);
    this.#stamps = new Map(this.files().map((path) => [path, stampOf(path)]));
  }

  /** It goes by content, since a second run in this folder compiles the same code again. */
  noteFirstRequest(): void {
    this.#early ??= new Map([...this.#changed().values()].map((path) => [path, contentOf(path)]));
  }

  /** The files that were written since `noteFiles`. A database may have put all that is new into its log. */
  written(): (WrittenFile & { path: string })[] {
    const isEarly = (path: string) =>
      !this.#early || (this.#early.has(path) && this.#early.get(path) === contentOf(path));
    const withoutLog = (text: string) => text.replace(/-wal$/, "");
    const files = new Map<string, WrittenFile & { path: string }>();
    for (const [name, path] of this.#changed())
      files.set(withoutLog(name), { name: withoutLog(name), path: withoutLog(path), isEarly: isEarly(path) });
    return [...files.values()];
  }

  /** By their names: from the root, in the home or in /tmp. */
  #changed(): Map<string, string> {
    const named = (folder: string, nameOf: (path: string) => string) =>
      this.files(folder)
        .filter((path) => this.#stamps.get(path) !== stampOf(path))
        .map((path): [string, string] => [nameOf(path), path]);
    const all = [
      ...named(this.at("work"), (path) => pathFrom(this.root, path)),
      ...named(this.at("home"), (path) => `~/${pathFrom(this.at("home"), path)}`),
      ...named(ownTmp, (path) => `/tmp/${pathFrom(ownTmp, path)}`),
    ];
    return new Map(all.sort());
  }

  /** Each run has another folder, and the same words must read the same in both. */
  withoutPaths(text: string): string {
    const folders = [pathToFileURL(this.root).href, this.root, this.#folder];
    return folders.reduce((plain, folder) => plain.replaceAll(`${folder}/`, "").replaceAll(folder, "."), text);
  }
}

function copy(from: string, to: string, top: string): void {
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) fs.symlinkSync(linkFor(source, top), target);
    else if (linked.test(entry.name)) fs.symlinkSync(source, target);
    else if (entry.name === "node_modules") linkPackages(source, target, top);
    else if (entry.isDirectory()) copy(source, target, top);
    else if (!secrets.test(entry.name)) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
}

function linkPackages(from: string, to: string, top: string): void {
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && entry.name.startsWith("@")) linkPackages(source, target, top);
    else fs.symlinkSync(entry.isSymbolicLink() ? linkFor(source, top) : source, target);
  }
}

/** A link within the build, as to a workspace's package, must lead to the copy, which has the counters. */
function linkFor(link: string, top: string): string {
  const end = resolve(dirname(link), fs.readlinkSync(link));
  return isInside(top, end) ? relative(dirname(link), end) || "." : end;
}

function stampOf(path: string): string {
  const { size, mtimeMs, ino } = unlessRemoved(() => fs.statSync(path)) ?? {};
  return `${size} ${mtimeMs} ${ino}`;
}

function contentOf(path: string): string {
  return unlessRemoved(() => sha256(fs.readFileSync(path))) ?? "removed";
}

/** While the program runs, a file may go between our finding and our reading it. */
function unlessRemoved<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
