import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import type { BuildContext } from "../builds/context.ts";
import { loginOf, withoutCredentials } from "../builds/environment.ts";
import { fetchMirror } from "../builds/mirror.ts";
import { checkoutBuild, prepareBuild } from "../builds/prepare.ts";
import { openRepository, splitUrl } from "../builds/repository.ts";
import { resolveBuild } from "../builds/resolve.ts";
import { type Config, loadConfig } from "../config/config.ts";
import type { SideSections } from "../config/schema.ts";
import { openYaml } from "../config/yaml-file.ts";
import type { ParserSettings } from "../core/model/build.ts";
import type { Environment } from "../core/model/environment.ts";
import { InvalidFileError, UserError } from "../core/model/errors.ts";
import { shortId } from "../core/text/words.ts";
import { readConfigCommit, saveFollowedConfig } from "../store/daemon-files.ts";
import { isInside, pathFrom } from "../system/paths.ts";

/** Where a server finds its config. */
export interface ConfigRepository {
  /** A git URL or an absolute path, perhaps with `//SUBFOLDER`. */
  repo: string;
  /** The config's path in there. */
  file: string;
  /** The absolute path of the store. The config's own `store` is for a clone. */
  store: string;
}

/** The config on a repository's default branch. No other branch's is ever read here. */
export class RepositoryConfig {
  readonly #url: string;
  readonly #path: string;
  readonly #store: string;
  readonly #environment: Environment;
  readonly #sideSections: SideSections | undefined;

  constructor({ repo, file, store }: ConfigRepository, environment: Environment, sideSections?: SideSections) {
    const { url, subfolder } = splitUrl(repo);
    this.#url = url.replace(/\/+$/, "");
    this.#path = posix.join(subfolder, file);
    this.#store = store;
    this.#environment = environment;
    this.#sideSections = sideSections;
  }

  /** The newest config or, where that cannot be had, the last one that a daemon on this store took up. */
  async loadUsable(): Promise<Config> {
    try {
      return await this.load(await this.newestCommit());
    } catch (error) {
      const last = readConfigCommit(this.#store);
      if (!last || !(error instanceof UserError)) throw error;
      return this.load(last).catch(() => Promise.reject(error));
    }
  }

  /** The config that a daemon on this store has in force. It takes no fetch, and so no login. */
  async loadInForce(): Promise<Config> {
    const commit = readConfigCommit(this.#store);
    return commit ? this.load(commit) : this.loadUsable();
  }

  /** Lets commands on this machine find the config from the store alone. */
  remember(): void {
    saveFollowedConfig(this.#store, { repo: loginOf(this.#url)?.url ?? this.#url, file: this.#path });
  }

  /** Fetches. */
  async newestCommit(): Promise<string> {
    const context = this.#wholeRepository();
    const { git } = await openRepository(context);
    await fetchMirror(git, this.#url);
    // A server's HEAD may name a branch that was never pushed.
    for (const name of ["HEAD", "refs/heads/main", "refs/heads/master"]) {
      const commit = await git.commitOf(name);
      if (commit) return commit;
    }
    throw new UserError(`${withoutCredentials(this.#url, context)} has no default branch yet. Push one.`);
  }

  /** It is read in an installed copy of the commit, since its sources module and its adapter may import packages. */
  async load(commit: string): Promise<Config> {
    const whole = this.#wholeRepository();
    const { top: plain } = await checkoutBuild(await resolveBuild(commit, whole), whole);
    const { parser } = await this.#read(plain, commit, { withSources: false });
    const { namedVariables } = parser;
    const context = { ...whole, parser: parser.url === undefined ? { ...whole.parser, namedVariables } : parser };
    const { top } = await prepareBuild(await resolveBuild(commit, context), context);
    return this.#read(top, commit, { withSources: true });
  }

  async #read(top: string, commit: string, { withSources }: { withSources: boolean }): Promise<Config> {
    const file = join(top, this.#path);
    if (!existsSync(file) || !isInside(top, file)) {
      throw new InvalidFileError(
        `The default branch (${shortId(commit)}) has no ${this.#path}. Push one, or give its path there with --config.`,
      );
    }
    const yaml = openYaml(file, `${this.#path} of ${shortId(commit)}`);
    if (!withSources && yaml.document.has("sources")) yaml.document.delete("sources");
    const config = await loadConfig(file, this.#environment, this.#sideSections, { yaml, isServer: true });
    const { repo } = config.parser;
    // A config may also name a parser that lives elsewhere.
    const subfolder = isAbsolute(repo) && isInside(top, repo) ? pathFrom(top, repo) : undefined;
    const url = subfolder === undefined ? undefined : `${this.#url}//${subfolder}`;
    return { ...config, commit, store: this.#store, parser: { ...config.parser, url } };
  }

  /** Enough to fetch and to check out with, before there is a config. */
  #wholeRepository(): BuildContext {
    const limits = { timeoutMs: 0, memoryMb: 0 };
    const parser: ParserSettings = {
      repo: this.#url,
      url: this.#url,
      configFolder: "",
      key: [],
      notSwept: [],
      isolated: false,
      hiddenVariables: [],
      ...limits,
    };
    return { parser, store: this.#store, environment: this.#environment, variables: {} };
  }
}
