import type { CodeChanges } from "../model/coverage.ts";
import type { GoldenComparison } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import type { Trace } from "../model/trace.ts";
import type { Rulings } from "../verdict/rulings.ts";
import type { WhatIf } from "../what-if/what-if.ts";
import type { ChangeReach } from "./change-reach.ts";
import type { Confirmation } from "./confirm.ts";

/** All that running found out, besides the outcomes. With it a sweep is judged again without parsing. */
export interface Evidence {
  traces: Pair<Trace>;
  code: CodeChanges;
  /** Null when it could not be measured. Then every source may reach all of the change. */
  reach: ChangeReach | null;
  /** Those of `code.untraced` that are parser code. */
  untracedCode: string[];
  /** Changed lists of packages that nothing installs. */
  uninstalled: string[];
  /** No file that the baseline has was edited, and no new one is used. */
  isUnedited: boolean;
  confirmation: Confirmation;
  rulings: Rulings;
  /** Left out until the real pages are judged. */
  whatIf?: WhatIf;
  golden: GoldenComparison | null;
}
