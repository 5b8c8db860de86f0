import { UserError } from "../core/model/errors.ts";
import type { BuildContext } from "./context.ts";
import { withoutCredentials } from "./environment.ts";
import { accessTo } from "./mirror.ts";
import { findCommit, openRepository, type Repository } from "./repository.ts";

/** The longest that one exchange with the repository may take. */
export const refLimitMs = 60_000;

/** A ref of `parser.repo` itself, and not of our mirror. A folder is pushed to like a URL, so git's own guards hold. */
export class Ref {
  readonly #repository: Repository;
  readonly #name: string;

  private constructor(repository: Repository, name: string) {
    this.#repository = repository;
    this.#name = name;
  }

  static async open(name: string, context: BuildContext): Promise<Ref> {
    return new Ref(await openRepository(context), name);
  }

  /** What it points at now. Null if there is no such ref. */
  async read(): Promise<string | null> {
    const lines = (await this.#exchange("ls-remote", [], this.#name)).split("\n").map((line) => line.split("\t"));
    return lines.find(([, name]) => name === this.#name)?.[0] ?? null;
  }

  /** Fails, and changes nothing, unless it still points at `from`. */
  async move(from: string | null, commit: string): Promise<void> {
    await findCommit(this.#repository, commit);
    const flags = ["--quiet", "--no-verify", "--no-follow-tags", `--force-with-lease=${this.#name}:${from ?? ""}`];
    await this.#exchange("push", flags, `${commit}:${this.#name}`);
  }

  async isAncestor(earlier: string, commit: string): Promise<boolean> {
    await findCommit(this.#repository, commit);
    return (await this.#repository.git.attempt(["merge-base", "--is-ancestor", earlier, commit])).ok;
  }

  async #exchange(command: string, flags: string[], refspec: string): Promise<string> {
    const { git, url = git.folder } = this.#repository;
    const { words, environment, url: address } = accessTo(url);
    const options = { environment, silenceMs: refLimitMs };
    const { ok, stdout, stderr } = await git.attempt([...words, command, ...flags, "--", address, refspec], options);
    if (ok) return stdout;
    throw new UserError(
      `git ${command} failed for ${this.#name} of ${withoutCredentials(address, git.context)}:\n${stderr || "It gave no answer."}\n` +
        "The login must be allowed to force-push that ref, and no working tree there may have it checked out.",
    );
  }
}
