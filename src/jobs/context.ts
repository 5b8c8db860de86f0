import { type Config, loadConfig } from "../config/config.ts";
import type { SideSections } from "../config/schema.ts";
import type { Environment } from "../core/model/environment.ts";
import { openStore, type Store } from "../store/store.ts";

/** What every job works with. */
export interface Context {
  config: Config;
  store: Store;
  environment: Environment;
}

export async function openContext(
  configFile: string,
  environment: Environment,
  sideSections?: SideSections,
): Promise<Context> {
  const config = await loadConfig(configFile, environment, sideSections);
  return { config, store: openStore(config.store), environment };
}
