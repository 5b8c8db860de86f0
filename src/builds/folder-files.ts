import { existsSync, lstatSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { folderOf, isUnder } from "../system/paths.ts";
import { ensureEntry } from "./cache.ts";
import type { BuildContext } from "./context.ts";
import { Git, type Worktree, worktreeOf } from "./git.ts";
import { modeFromGit, onlyWritable, ownFoldersIn, type SourceFile, withoutReports } from "./manifest.ts";

/** A file of a working tree, not yet read. */
export interface FolderFile {
  path: string;
  mode: SourceFile["mode"];
  stats: Stats;
  /** Its hash in the index, if it is tracked. */
  staged?: string;
  git: Git;
}

export interface Listing extends Worktree {
  listedAt: number;
  files: FolderFile[];
}

/**
 * The files of the whole repository around a folder, since a parser may import from beside it. A folder that
 * only happens to lie in a repository, such as an ignored one, stands alone.
 */
export async function listFolder(
  folder: string,
  worktree: Worktree | undefined,
  context: BuildContext,
): Promise<Listing> {
  const listedAt = Date.now();
  if (worktree && (await belongsTo(worktree, context))) {
    const leftOut = ownFoldersIn(worktree.top, worktree.subfolder, context);
    return { ...worktree, listedAt, files: await listFiles(new Git(worktree.top, context), leftOut) };
  }
  // An empty repository lends us git's reading of .gitignore.
  const empty = await ensureEntry("repositories", "empty", context, (entry) =>
    new Git(entry, context).output(["init", "--quiet", "--bare", "--template=", "git"]),
  );
  const git = new Git(folder, context, { GIT_DIR: join(empty, "git"), GIT_WORK_TREE: folder });
  return {
    top: folder,
    subfolder: "",
    algorithm: "sha1",
    listedAt,
    files: await listFiles(git, ownFoldersIn(folder, "", context)),
  };
}

async function belongsTo({ top, subfolder }: Worktree, context: BuildContext): Promise<boolean> {
  if (subfolder === "") return true;
  const git = new Git(join(top, subfolder), context);
  if (await git.output(["ls-files"])) return true;
  // Nothing is committed yet. It may still be a new package of this project.
  return existsSync(join(top, "package.json")) && !(await git.attempt(["check-ignore", "--quiet", "."])).ok;
}

async function listFiles(git: Git, leftOut: string[]): Promise<FolderFile[]> {
  const skipped = ["node_modules", "__pycache__", ...leftOut.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`)];
  const words = ["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"];
  const [lines, settings] = await Promise.all([
    git.list([...words, ...skipped.map((pattern) => `--exclude=${pattern}`)]),
    git.attempt(["config", "--type=bool", "--get-regexp", "^core\\.(filemode|symlinks)$"]),
  ]);
  const trusted = Object.fromEntries(settings.stdout.split("\n").map((setting) => setting.split(" ")));
  const listed = lines.map((line) => {
    const [, mode, staged, path = ""] = /^(?:\? |. (\d+) (\w+) \d\t)(.*?)\/?$/s.exec(line) ?? [];
    return { path, staged, stagedMode: modeFromGit(mode) };
  });
  const virtualenvs = listed.filter(({ path, staged }) => !staged && path.endsWith("/pyvenv.cfg"));
  const dropped = [...leftOut, ...virtualenvs.map(({ path }) => folderOf(path))];

  // A file in conflict is listed once for each side.
  const files = new Map<string, FolderFile>();
  for (const { path, staged, stagedMode } of listed) {
    const stats = dropped.some((folder) => isUnder(path, folder)) ? undefined : statsOf(join(git.folder, path));
    if (stats?.isDirectory()) {
      for (const file of await listNested(git, path, leftOut)) files.set(file.path, file);
    } else if (stats?.isFile() || stats?.isSymbolicLink()) {
      files.set(path, { path, mode: modeOf(stats, stagedMode, trusted), stats, staged, git });
    }
  }
  return onlyWritable(withoutReports([...files.values()]));
}

/** A submodule, or a clone inside the folder. Another worktree of the same project is no part of it. */
async function listNested(parent: Git, path: string, leftOut: string[]): Promise<FolderFile[]> {
  const folder = join(parent.folder, path);
  if (!existsSync(join(folder, ".git")) || !(await worktreeOf(folder, parent.context))) return [];
  const git = new Git(folder, parent.context);
  const [own, common] = (await git.output(["rev-parse", "--git-dir", "--git-common-dir"])).split("\n");
  if (own !== common) return [];
  const inner = leftOut.filter((left) => isUnder(left, path)).map((left) => posix.relative(path, left));
  return (await listFiles(git, inner)).map((file) => ({ ...file, path: `${path}/${file.path}` }));
}

/** Where git does not trust the disk with links or permissions, the index knows. */
function modeOf(stats: Stats, staged: SourceFile["mode"], trusted: Record<string, string>): SourceFile["mode"] {
  if (stats.isSymbolicLink() || (staged === "link" && trusted["core.symlinks"] === "false")) return "link";
  if (trusted["core.filemode"] === "false") return staged === "executable" ? staged : "file";
  return stats.mode & 0o100 ? "executable" : "file";
}

/** Undefined for a tracked file that was deleted, alone or with its folder. */
function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
