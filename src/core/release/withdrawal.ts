import { isIntentsFile } from "../intents/intent.ts";
import type { Build } from "../model/build.ts";
import { union } from "../model/collections.ts";
import { idOf } from "../model/hash.ts";
import type { Edits, Plan } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import type { Evidence } from "../proof/evidence.ts";
import { stampsOf } from "../proof/stamps.ts";
import type { Waivers } from "../proof/waivers.ts";

// A bad release may have needed no approval at all. So besides its approvals, the change itself is remembered, as
// marks: short hashes that a later sweep gets too, for as long as its candidate holds that part of the change.

/** How two builds' files differ, less the intents and the prose. */
export function editsOf({ baseline, candidate }: Pair<Pick<Build, "files">>): Edits {
  const edited = union(Object.keys(baseline.files), Object.keys(candidate.files))
    .filter((file) => baseline.files[file] !== candidate.files[file] && !isIntentsFile(file) && !/\.md$/i.test(file))
    .sort();
  return { from: stateOf(edited, baseline), to: stateOf(edited, candidate) };
}

/** Whether a build has files as they were before a change, and none as the change left it. */
export function lacksEdits(build: Pick<Build, "files">, { from, to }: Edits): boolean {
  const held = new Set(stateOf(Object.keys(build.files), build));
  return from.some((state) => held.has(state)) && !to.some((state) => held.has(state));
}

function stateOf(names: string[], { files }: Pick<Build, "files">): string[] {
  return names.map((file) => idOf(file, files[file]).slice(0, 10));
}

/** Whether one change puts back exactly the files that another changed, and touches no others. */
export function isRevertOf(change: Edits, released: Edits | undefined): boolean {
  const isMirrored = String(change.from) === String(released?.to) && String(change.to) === String(released?.from);
  return change.to.length > 0 && isMirrored;
}

/** The ids of the intents and approvals that a sweep's verdict rests on. */
export function approvedIn({ intents }: Report): string[] {
  const isAnothers = ({ approval, matched, later, nearMisses }: Report["intents"][number]) =>
    approval && matched + later === 0 && nearMisses.length > 0;
  return intents.flatMap((intent) => (intent.spent || isAnothers(intent) ? [] : intent.id));
}

/** What tells a released change: the code that it wrote and its new sources, or failing those whatever it touched. */
export function marksOf(plan: Plan, evidence: Evidence | null): string[] {
  const written = evidence ? stampsOf(evidence.code, ({ side }) => side === "candidate") : [];
  const touched = evidence ? stampsOf(evidence.code) : [];
  const choices = [[...written, ...newSourcesIn(plan)], touched, plan.edits?.to ?? []];
  return choices.find((marks) => marks.length > 0) ?? [];
}

/** The undone releases that a candidate would bring back, in whole or in part, and that nobody has accepted again. */
export function returningIn(plan: Plan, evidence: Evidence, codeId: string, waivers: Waivers) {
  if (!plan.withdrawn?.length) return [];
  const held = new Set([codeId, ...stampsOf(evidence.code), ...newSourcesIn(plan), ...(plan.edits?.to ?? [])]);
  return plan.withdrawn.filter(
    ({ release, marks }) =>
      marks.some((mark) => held.has(mark)) &&
      waivers.reasonFor({ code: "rolledBack", subject: `release ${release}`, stamps: stampsOf(evidence.code) }) ===
        undefined,
  );
}

function newSourcesIn({ sources }: Plan): string[] {
  return sources.flatMap(({ source, onlyIn }) => (onlyIn === "candidate" ? `source ${source}` : []));
}
