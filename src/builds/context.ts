import type { ParserSettings } from "../core/model/build.ts";
import type { Environment, Variables } from "../core/model/environment.ts";

export interface BuildContext {
  parser: ParserSettings;
  /** The store's folder, which is no part of any build. */
  store: string;
  environment: Environment;
  variables: Variables;
  /** Absolute paths or globs of files that belong to the sweep and not to the parser: config, golden set, pages. */
  notParser?: string[];
  /** The adapter, or the scripts that a command names. */
  adapterFiles?: string[];
}
