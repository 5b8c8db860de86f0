import type { CodeChanges, Hits } from "../model/coverage.ts";
import type { PlannedSource } from "../model/plan.ts";
import type { Pair } from "../model/side.ts";
import type { BuildCode } from "./modules.ts";

/** What a sweep knows when its pages have run. */
export interface ReachFacts {
  code: CodeChanges;
  sources: readonly PlannedSource[];
  builds: Pair<BuildCode>;
  /** For each source, what ran on those of its pages that said so. */
  hits: Pair<Map<string, Hits>>;
  /** The sources with a page that did not say: it timed out, or crashed. */
  unmeasured: ReadonlySet<string>;
  /** Loaded packages whose files differ between the builds. */
  packages: readonly string[];
  /** Changed files that decide how all code is found or built. */
  settings: readonly string[];
}
