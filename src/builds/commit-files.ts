import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { UserError } from "../core/model/errors.ts";
import { shortId } from "../core/text/words.ts";
import type { FileContent } from "./checkout.ts";
import { loginOf } from "./environment.ts";
import { Git } from "./git.ts";
import { modeFromGit, onlyWritable, type SourceFile, withoutReports } from "./manifest.ts";
import { fetchMirror, openMirror } from "./mirror.ts";
import type { Repository } from "./repository.ts";

/** A file of a commit, with the repository that holds it: a submodule has its own. */
export interface CommitFile extends SourceFile {
  git: Git;
}

type Origin = Omit<Repository, "subfolder">;

/** Read from the tree itself, so `export-ignore` and line-ending settings change nothing. */
export async function filesOfCommit(repository: Origin, commit: string): Promise<CommitFile[]> {
  const { git } = repository;
  const files: CommitFile[] = [];
  for (const line of await git.list(["ls-tree", "-r", "-z", "--full-tree", commit])) {
    const [, mode, type, hash = "", path = ""] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(line) ?? [];
    if (type === "blob") {
      files.push({ path, mode: modeFromGit(mode), hash, git });
      continue;
    }
    const submodule = await openSubmodule(repository, commit, path, hash);
    for (const file of submodule ? await filesOfCommit(submodule, hash) : []) {
      files.push({ ...file, path: `${path}/${file.path}` });
    }
  }
  return onlyWritable(withoutReports(files));
}

export async function* contentsOfCommit(files: CommitFile[]): AsyncGenerator<FileContent> {
  for (const git of new Set(files.map((file) => file.git))) {
    const own = files.filter((file) => file.git === git);
    let index = 0;
    for await (const content of git.blobs(own.map(({ hash }) => hash))) yield [own[index++] as CommitFile, content];
  }
}

/** Undefined for one that the user never initialised: it is empty in the working tree too. */
async function openSubmodule(
  parent: Origin,
  commit: string,
  path: string,
  wanted: string,
): Promise<Origin | undefined> {
  const declared = await declaredSubmodule(parent.git, commit, path);
  const submodule = parent.url
    ? await mirrorOfSubmodule(parent.git, parent.url, declared?.url, wanted)
    : await localSubmodule(parent.git, path, declared?.name);
  if (!submodule || (await submodule.git.commitOf(wanted))) return submodule;
  throw new UserError(
    `Commit ${shortId(commit)} needs ${shortId(wanted)} of the submodule ${path}, which is not there. ` +
      (parent.url ? "Push it to a branch of the submodule." : "Run `git fetch` in the submodule."),
  );
}

async function localSubmodule(parent: Git, path: string, name: string | undefined): Promise<Origin | undefined> {
  const folder = join(parent.folder, path);
  if (existsSync(join(folder, ".git"))) return { git: new Git(folder, parent.context) };
  if (name === undefined) return undefined;
  // git keeps the objects of a submodule that has since been moved or removed.
  const kept = resolve(parent.folder, (await parent.output(["rev-parse", "--git-path", `modules/${name}`])).trim());
  return existsSync(kept) ? { git: new Git(kept, parent.context, { GIT_DIR: kept, GIT_WORK_TREE: kept }) } : undefined;
}

async function mirrorOfSubmodule(parent: Git, parentUrl: string, declared: string | undefined, wanted: string) {
  if (declared === undefined) return undefined;
  const isRelative = /^\.\.?\//.test(declared);
  const [, host = "", path = ""] = /^(\w[\w+]*:\/\/[^/]*|[^:]*:)(.*)$/.exec(parentUrl) ?? [];
  const url = isRelative ? host + posix.join(path, declared) : withLoginOf(parentUrl, declared);
  const git = await openMirror(url, parent.context);
  // As in git itself, a URL that a repository names may not reach into this machine's files.
  if (!(await git.commitOf(wanted))) await fetchMirror(git, url, isRelative ? {} : { GIT_PROTOCOL_FROM_USER: "0" });
  return { git, url };
}

/** The parent's login serves its own host, and no other. There it also stands in for an SSH key, which a server may lack. */
export function withLoginOf(parentUrl: string, url: string): string {
  const login = loginOf(parentUrl);
  const parent = login && URL.parse(login.url);
  if (!parent || loginOf(url)) return url;
  const [, sshHost, sshPath] = /^(?:ssh:\/\/)?[\w.-]+@([\w.-]+)[:/](?!\d+\/)(.*)$/.exec(url) ?? [];
  const own = URL.parse(sshHost === parent.hostname ? `${parent.origin}/${sshPath}` : url);
  return own?.origin === parent.origin ? `${own.protocol}//${login.text}@${own.host}${own.pathname}` : url;
}

async function declaredSubmodule(git: Git, commit: string, path: string) {
  const { stdout } = await git.attempt(["config", "-z", "--blob", `${commit}:.gitmodules`, "--list"]);
  const settings = new Map(stdout.split("\0").map((setting) => setting.split("\n") as [string, string]));
  const [key] = [...settings].find(([key, value]) => key.endsWith(".path") && value === path) ?? [];
  const name = key?.slice("submodule.".length, -".path".length);
  return name === undefined ? undefined : { name, url: settings.get(`submodule.${name}.url`) };
}
