import { readFile } from "node:fs/promises";
import type { Config } from "../config/config.ts";
import { idOf } from "../core/model/hash.ts";
import type { RepositoryConfig } from "../jobs/repository-config.ts";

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
