import type { LastRead } from "../compare/same-items.ts";
import { ownEntry } from "../model/collections.ts";
import type { CodeChanges } from "../model/coverage.ts";
import type { GoldenComparison } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import type { Trace } from "../model/trace.ts";
import type { Rulings } from "../verdict/rulings.ts";
import type { WhatIf } from "../what-if/what-if.ts";
import type { Confirmation } from "./confirm.ts";
import type { SharedState } from "./together.ts";

/** All that running found out, besides the outcomes. With it a sweep is judged again without parsing. */
export interface Evidence {
  traces: Pair<Trace>;
  code: CodeChanges;
  /** For each changed file or package that some source's run used. The first releases did not store this. */
  users?: Record<string, Users>;
  /** Those of `code.untraced` that are parser code. */
  untracedCode: string[];
  /** Changed patches, install steps and lists of packages that the build did not apply. */
  unapplied?: string[];
  /** Changed lists of Python packages that nothing installs. */
  uninstalled: string[];
  /** No file that the baseline has was edited, and no new one is used. */
  isUnedited: boolean;
  confirmation: Confirmation;
  rulings: Rulings;
  /** These two are left out until the real pages are judged. */
  sharedState?: SharedState;
  whatIf?: WhatIf;
  /** For each redesigned source: what the baseline last read. */
  lastRead?: Record<string, LastRead>;
  golden: GoldenComparison | null;
}

export interface Users {
  /** The sources whose runs loaded or read it, in either build. */
  loadedBy: string[];
  /** Those whose pages ran code in it. */
  runBy: string[];
}

export function usersOf({ users }: Pick<Evidence, "users">, file: string): Users {
  return ownEntry(users, file) ?? { loadedBy: [], runBy: [] };
}

/** The sources that the change touches: their runs used something that differs. */
export function changedSources({ users = {} }: Pick<Evidence, "users">): Set<string> {
  return new Set(Object.values(users).flatMap(({ loadedBy }) => loadedBy));
}

/** The changed data files and packages that a source's run used. */
export function changedFilesOf({ users = {}, code }: Evidence, source: string): string[] {
  const hasLines = new Set(code.lines.map(({ file }) => file));
  return Object.entries(users).flatMap(([file, { loadedBy }]) =>
    !hasLines.has(file) && loadedBy.includes(source) ? file : [],
  );
}

/** Whether both builds counted the code that they ran. */
export function isMeasured({ traces }: Pick<Evidence, "traces">): boolean {
  return traces.baseline.notMeasured === null && traces.candidate.notMeasured === null;
}
