import type { Difference } from "../compare/compare.ts";
import type { Occurrence } from "../model/change.ts";
import type { MadeUpCase } from "../model/report.ts";
import type { SideHits } from "../proof/changed-code.ts";

/** The `whatIf` section of the config: how many made-up pages of each kind a sweep may run. */
export interface WhatIfSettings {
  moments: number;
  variations: number;
}

/** What a sweep found where no stored page looks. Plain JSON: it is part of the evidence. */
export interface WhatIf extends WhatIfSettings {
  /** The code that ran on made-up pages on which the builds could be compared. */
  ran: SideHits;
  /** Those that nothing covered when they were found. */
  atMoments: MomentDifference[];
  differing: DifferingVariation[];
  /** Changed entries of data files that no page, real or made up, was seen to use. */
  unusedEntries: { file: string; text: string }[];
  /** The intents and approvals that covered a difference on a made-up page. */
  coveredBy: string[];
}

export interface MomentDifference {
  position: number;
  occurrence: Occurrence;
  difference: Difference;
  shown: MadeUpCase;
}

export interface DifferingVariation {
  file: string;
  /** Indexes into `CodeChanges.lines`. None for a data file. */
  lines: number[];
  shown: MadeUpCase;
  /** The candidate failed on a name that is not defined. */
  isUndefined?: true;
}

export function noWhatIf(): WhatIf {
  const ran = { baseline: {}, candidate: {} };
  return { moments: 0, variations: 0, ran, atMoments: [], differing: [], unusedEntries: [], coveredBy: [] };
}
