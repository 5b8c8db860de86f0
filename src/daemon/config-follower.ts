import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Config } from "../config/config.ts";
import { conceal } from "../core/model/environment.ts";
import { messageOf } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import type { Owed } from "../core/model/owed.ts";
import { plural, shortId } from "../core/text/words.ts";
import { requireAdapter } from "../jobs/parsing/executor.ts";
import type { RepositoryConfig } from "../jobs/repository-config.ts";
import { alertOnProblem, alertOnRecovery, errorFingerprint } from "../jobs/service/incidents.ts";
import type { Service } from "../jobs/service/service.ts";
import { saveConfigCommit } from "../store/daemon-files.ts";

/** An install may have failed only for the moment, and a file may lack only an adapter that is about to be written. */
const retryAfterMs = { remote: 10 * 60_000, local: 30_000 };
/** The copy of a commit lies in the build cache, which keeps what was used within the last day. */
const renewAfterMs = 12 * 3_600_000;
const briefMs = 5000;

/** Keeps `service.config` as its source has it. A job that has begun goes on with the config that it began with. */
export class ConfigFollower {
  readonly #service: Service;
  readonly #source: ConfigSource;
  readonly #onChange: () => Promise<void>;
  readonly #inTurn = pLimit(1);
  #version: string | undefined;
  #refused: { version: string; until: number } | undefined;
  #loadedAt = performance.now();
  #looks = 0;
  #isAtWork = false;
  /** Why the last look failed. */
  #fault: string | undefined;

  constructor(service: Service, source: ConfigSource, onChange: () => Promise<void>) {
    this.#service = service;
    this.#source = source;
    this.#onChange = onChange;
  }

  async start(): Promise<void> {
    const { config, store } = this.#service;
    this.#version = config.commit ?? (await this.#source.look(config));
    if (config.commit) saveConfigCommit(store.folder, config.commit);
  }

  /** A fault of the config or its source is alerted on, and the last good config stays. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      this.#isAtWork = true;
      try {
        await this.#follow();
      } finally {
        this.#isAtWork = false;
      }
    });
  }

  /** For someone who waits for an answer: a remote that is slow leaves the config as it is. */
  async refreshBriefly(): Promise<void> {
    const refreshed = this.refresh();
    const looks = this.#looks;
    await Promise.race([refreshed, setTimeout(briefMs, undefined, { ref: false })]);
    // The remote has answered, and what it brought is being installed.
    if (this.#looks > looks) await refreshed;
  }

  owed(): Owed[] {
    if (!this.#isAtWork && this.#fault === undefined) return [];
    const cause = this.#fault ?? "Its fetch, or the install of its newest commit, does not end.";
    const { stuckAfterMs: patienceMs } = this.#service.settings;
    const subject = this.#source.isRemote ? "the repository" : "the config";
    return [{ subject, step: this.#looks, patienceMs, why: `${this.#whatStays()}\n${cause}` }];
  }

  async #follow(): Promise<void> {
    const version = await this.#look();
    const isRefused = this.#refused && this.#refused.version === version && performance.now() < this.#refused.until;
    if (version === this.#version) this.#recover();
    else if (version !== undefined && !isRefused) await this.#takeUp(version);
    await this.#renew();
  }

  async #look(): Promise<string | undefined> {
    const { config, log } = this.#service;
    try {
      const version = await this.#source.look(config);
      this.#fault = undefined;
      this.#looks++;
      return version;
    } catch (error) {
      if (this.#fault === undefined) log.warn(`${messageOf(error)}\n${this.#whatStays()}`);
      this.#fault = messageOf(error);
      return undefined;
    }
  }

  async #takeUp(version: string): Promise<void> {
    const service = this.#service;
    const before = service.config;
    try {
      this.#put(await this.#source.load(version, before));
    } catch (error) {
      // An editor may have been halfway through saving it.
      if (!this.#source.isRemote && version !== (await this.#source.look(before))) return;
      return this.#refuse(version, conceal(messageOf(error), before.variables));
    }
    this.#version = version;
    this.#recover();
    const { commit, sources, server } = service.config;
    if (commit) saveConfigCommit(service.store.folder, commit);
    if (!isDeepStrictEqual([server.host, server.port], [before.server.host, before.server.port])) {
      service.log.warn("server.host and server.port are read only at the start. Restart to listen elsewhere.");
    }
    await this.#onChange();
    service.log.info({ commit }, `Took up the config, with ${plural(sources.length, "source")}`);
  }

  #put(config: Config): void {
    requireAdapter({ ...this.#service, config });
    this.#service.config = { ...config, store: this.#service.config.store };
    this.#loadedAt = performance.now();
  }

  #refuse(version: string, why: string): void {
    this.#refused = { version, until: performance.now() + retryAfterMs[this.#source.isRemote ? "remote" : "local"] };
    const summary = `${why.replace(/\nCorrect it and rerun\.$/, "")}\n${this.#whatStays()}`;
    this.#service.log.error(`The new config is not taken up. ${summary}`);
    alertOnProblem(this.#service, "the config", errorFingerprint(why), { title: "The new config is invalid", summary });
  }

  #recover(): void {
    this.#refused = undefined;
    alertOnRecovery(this.#service, "the config", "It is valid again, and in force.");
  }

  async #renew(): Promise<void> {
    const { config } = this.#service;
    if (!config.commit || (existsSync(config.file) && performance.now() - this.#loadedAt < renewAfterMs)) return;
    await this.#source
      .load(config.commit, config)
      .then((again) => this.#put(again))
      .catch((error) => this.#service.log.warn(`The config in force cannot be read again: ${messageOf(error)}`));
  }

  #whatStays(): string {
    const { commit } = this.#service.config;
    return `The last good config${commit ? `, of ${shortId(commit)},` : ""} stays in force.`;
  }
}

/** Where a daemon's config is kept. */
export interface ConfigSource {
  /** Whether a look takes a fetch. */
  isRemote: boolean;
  /** What stands there now, as a name that changes when it does. */
  look(inForce: Config): Promise<string>;
  load(version: string, inForce: Config): Promise<Config>;
}

export function repositorySource(repository: RepositoryConfig): ConfigSource {
  return { isRemote: true, look: () => repository.newestCommit(), load: (commit) => repository.load(commit) };
}

/** A file is looked at by its text, and its sources module's: a container's mount gives no notice of an edit. */
export function fileSource(read: (file: string) => Promise<Config>): ConfigSource {
  const textOf = (path: string | undefined) => (path ? readFile(path, "utf8").catch(() => "") : "");
  return {
    isRemote: false,
    look: async ({ file, sourcesModule }) => idOf(await textOf(file), await textOf(sourcesModule)),
    load: (_, { file }) => read(file),
  };
}
