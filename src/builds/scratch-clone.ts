import { mkdirSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import type { BuildContext } from "./context.ts";
import { Git } from "./git.ts";
import { Ref, refLimitMs } from "./refs.ts";
import { openRepository, type Repository } from "./repository.ts";

const author = { name: "Sweepgate", email: "sweepgate@localhost" };
/** A pushed branch runs its own CI settings, with the repository's secrets. An agent's own notes are hidden files too. */
const leftOut = ["**/.*", "**/.*/**", "**/node_modules/**", "**/__pycache__/**"].map(
  (glob) => `:(top,glob,exclude)${glob}`,
);

/**
 * A clone of one commit for someone else to edit. It knows no remote and no login. Its edits are read by the
 * repository's own git, so that no hook or setting that is written into the clone ever runs here.
 */
export class ScratchClone {
  /** Where the parser is in it. */
  readonly root: string;
  readonly #scratch: string;
  readonly #base: string;
  readonly #repository: Repository;
  readonly #reader: Git;

  private constructor(scratch: string, base: string, repository: Repository, gitFolder: string) {
    const top = join(scratch, "clone");
    this.root = join(top, repository.subfolder);
    this.#scratch = scratch;
    this.#base = base;
    this.#repository = repository;
    this.#reader = new Git(top, repository.git.context, {
      GIT_DIR: gitFolder,
      GIT_WORK_TREE: top,
      GIT_INDEX_FILE: join(scratch, "index"),
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_COMMITTER_NAME: author.name,
      GIT_COMMITTER_EMAIL: author.email,
    });
  }

  static async open(base: string, context: BuildContext): Promise<ScratchClone> {
    const repository = await openRepository(context);
    const facts = await repository.git.output(["rev-parse", "--absolute-git-dir", "--show-object-format"]);
    const [gitFolder = "", algorithm] = facts.split("\n");
    const clone = new ScratchClone(mkdtempSync(join(tmpdir(), "sweepgate-repair-")), base, repository, gitFolder);
    try {
      mkdirSync(clone.#reader.folder);
      const git = new Git(clone.#reader.folder, context);
      await git.output(["init", "--quiet", `--object-format=${algorithm}`]);
      await git.output([
        "-c",
        "protocol.version=2",
        "fetch",
        "--quiet",
        "--depth=20",
        "--no-write-fetch-head",
        "--",
        gitFolder,
        base,
      ]);
      await git.output(["checkout", "--quiet", "-B", "repair", base]);
      return clone;
    } catch (error) {
      await clone.remove();
      throw error;
    }
  }

  /** What the folder holds now, as a tree of the repository, and the files that differ from the base, from `root`. */
  async read(): Promise<{ tree: string; changed: string[] }> {
    const git = this.#reader;
    await git.output(["read-tree", this.#base]);
    await git.output([
      "-c",
      "core.fsmonitor=false",
      "-c",
      "core.sparseCheckout=false",
      "add",
      "--all",
      "--",
      ":/",
      ...leftOut,
    ]);
    const tree = (await git.output(["write-tree"])).trim();
    const paths = await git.list(["diff-tree", "-r", "-z", "--name-only", this.#base, tree]);
    return { tree, changed: paths.map((path) => posix.relative(`/${this.#repository.subfolder}`, `/${path}`)) };
  }

  /** A commit on top of the base. No ref names it. */
  async commit(tree: string, message: string): Promise<string> {
    return (
      await this.#reader.output(["commit-tree", "--no-gpg-sign", "-p", this.#base, tree], { input: message })
    ).trim();
  }

  /** Makes a new branch in `parser.repo` and, where that is a clone itself, in its origin. Throws if a push fails. */
  async leaveBranch(name: string, commit: string): Promise<void> {
    const { git, url } = this.#repository;
    const ref = `refs/heads/${name}`;
    await (await Ref.open(ref, git.context)).move(null, commit);
    if (url || !(await git.attempt(["remote", "get-url", "origin"])).ok) return;
    await git.output(["push", "--quiet", "--no-verify", "--no-follow-tags", "origin", `${commit}:${ref}`], {
      silenceMs: refLimitMs,
    });
  }

  remove(): Promise<void> {
    return rm(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
