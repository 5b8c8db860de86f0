import type { CodeChanges } from "../model/coverage.ts";
import type { GoldenComparison } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import type { Trace } from "../model/trace.ts";
import type { Confirmation } from "./confirm.ts";

/** All that running found out, besides the outcomes. With it a sweep is judged again without parsing. */
export interface Evidence {
  traces: Record<Side, Trace>;
  code: CodeChanges;
  /** Those of `code.untraced` that are parser code. */
  untracedCode: string[];
  /** Changed lists of packages that nothing installs. */
  uninstalled: string[];
  confirmation: Confirmation;
  golden: GoldenComparison | null;
}
