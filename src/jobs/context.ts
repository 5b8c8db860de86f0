import { userInfo } from "node:os";
import { type Config, loadConfig } from "../config/config.ts";
import type { SideSections } from "../config/schema.ts";
import type { Environment } from "../core/model/environment.ts";
import { writeOwedChangeSets } from "../store/change-sets.ts";
import { openStore, type Store } from "../store/store.ts";

/** What every job works with. */
export interface Context {
  config: Config;
  store: Store;
  environment: Environment;
  /** Who acts, as decisions record it: the user of a command, a token's name, or "daemon". */
  by?: string;
  /** Long work calls it for each page, so that a daemon can tell slow from stuck. */
  onStep?: () => void;
}

export async function openContext(
  configFile: string,
  environment: Environment,
  sideSections?: SideSections,
): Promise<Context> {
  return contextWith(await loadConfig(configFile, environment, sideSections), environment);
}

export async function contextWith(config: Config, environment: Environment): Promise<Context> {
  const store = openStore(config.store);
  // One that cannot be written stays owed, and must not stop the command that would make room for it.
  await writeOwedChangeSets(store).catch(() => {});
  return { config, store, environment, by: userOf(environment) };
}

function userOf({ GITHUB_ACTOR, SUDO_USER, USER }: Environment): string | undefined {
  try {
    return GITHUB_ACTOR || SUDO_USER || USER || userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return undefined;
  }
}
