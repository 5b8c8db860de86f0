import type { BuildRef } from "../model/build.ts";
import type { Report } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import { shortId } from "../text/words.ts";

/** Why a sweep cannot be promoted without an override, with the way out. Undefined when it can. */
export function promotionRefusal(
  report: Report,
  baseline: BuildRef,
  current: Promotion | undefined,
): string | undefined {
  const override = `To promote it anyway: sweepgate promote ${report.id} --override "REASON"`;
  if (current?.sweep === report.id) return `The sweep ${report.id} is promoted already. There is nothing to do.`;
  if (report.verdict !== "pass") {
    return `The verdict of ${report.id} is ${report.verdict}. See why with \`sweepgate show ${report.id}\`. ${override}`;
  }
  if (report.partial) {
    return `The sweep ${report.id} is partial. Sweep again without ${report.limitedBy.join(" ")}. ${override}`;
  }
  if (current && !isSameBuild(current.build, baseline)) {
    return (
      `The baseline of ${report.id} is not the promoted build (${shortId(current.build.id)}), so changes between ` +
      `the two were never judged. Sweep again with --baseline promoted. ${override}`
    );
  }
  return undefined;
}

/** Builds that differ only in their intents give the same records. */
function isSameBuild(a: BuildRef, b: BuildRef): boolean {
  return a.id === b.id || a.codeId === b.codeId;
}

/** The promoted build, and how it came to be. */
export interface Promotion {
  build: BuildRef;
  /** The blob that holds its files, for a build that git or npm cannot give again. */
  archive: string | null;
  /** Null for a baseline that a schedule pinned. */
  sweep: string | null;
  override: string | null;
  /** The ids of intents that were used up on the way here. */
  spentIntents: string[];
  at: Instant;
}
