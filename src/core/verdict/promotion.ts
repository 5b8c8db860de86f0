import type { BuildRef } from "../model/build.ts";
import type { Plan } from "../model/plan.ts";
import type { Report } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import type { Instant } from "../model/time.ts";
import { inForce, isSameBuild, numberOfBuild, type ReleaseHistory, undoneBy, undoneIn } from "../release/history.ts";
import { commitOf, factsOf, type Release, releasedName } from "../release/release.ts";
import { heldByRestore } from "../release/restore.ts";
import { commandText, sweepAgain } from "../text/commands.ts";
import { shortId } from "../text/words.ts";

/** All that decides whether a sweep may be promoted. */
export interface PromotionFacts extends ReleaseHistory {
  report: Report;
  builds: Pair<BuildRef>;
  plan: Pick<Plan, "withdrawn" | "reverts">;
  /** A later sweep of the same builds that did not pass. */
  overturnedBy: string | undefined;
  /** An approval that its verdict rests on, and that was withdrawn since. */
  withdrawnApproval?: string;
  /** The config's `release.ref`. */
  ref: string | undefined;
  /** Set while the store is a backup that nobody has resumed. */
  backedUpAt?: Instant;
}

export interface PromoteRequest {
  /** The reason to skip the checks. */
  override?: string;
  /** The number of the release in service, as the caller knows it. */
  replace?: number;
}

/** Why a sweep cannot be promoted as asked, with the way out. Undefined when it can. */
export function promotionRefusal(
  facts: PromotionFacts,
  { override, replace }: PromoteRequest = {},
): string | undefined {
  const { report, releases, builds, ref } = facts;
  if (facts.backedUpAt !== undefined) return heldByRestore(facts.backedUpAt, "it makes no release");
  const [current] = releases;
  const own = releases.filter(({ sweep }) => sweep === report.id);
  const isInService = own.some((release) => release === current || release === inForce(releases)[0]);
  if (isInService) return `The sweep ${report.id} is promoted already. There is nothing to do.`;
  const first = own.at(-1);
  if (first && (override === undefined || own.some(({ reason }) => reason !== null))) {
    return `The sweep ${report.id} went out as release ${first.number}. To go back to it: sweepgate rollback --to ${first.number} --reason "REASON"`;
  }
  if (ref !== undefined && builds.candidate.origin.kind !== "git") {
    return `A release moves ${ref} to a commit, and the candidate of ${report.id} is none. Commit it, and sweep with --candidate HEAD.`;
  }
  const moved = movedRefusal(current, replace);
  if (moved) return moved;

  const replaced = replacedBy(facts);
  if (override === undefined) {
    const why = whyNot(facts);
    return why && `${why} ${overrideHint(report, replaced)}`;
  }
  if (!replaced) return undefined;
  if (isSameBuild(replaced.build, builds.candidate))
    return `The candidate of ${report.id} is in service already, as release ${replaced.number}. There is nothing to do.`;
  if (replace !== undefined) return undefined;
  return `The sweep ${report.id} did not start from the promoted build. ${overrideHint(report, replaced)}`;
}

/** What `promote` would take now, and so all that may be offered. */
export interface PromotionOffer {
  /** Null where not even an override would do. */
  way: "promote" | "override" | null;
  /** Why it cannot be promoted plainly, and what it needs. */
  obstacle: string | null;
  /** The release in service, where an override must name it as `replace`. */
  replaces: number | null;
}

export function promotionOffer(facts: PromotionFacts): PromotionOffer {
  if (promotionRefusal(facts) === undefined) return { way: "promote", obstacle: null, replaces: null };
  const replace = replacedBy(facts)?.number;
  const final = promotionRefusal(facts, { override: "any", replace });
  return { way: final ? null : "override", obstacle: final ?? whyNot(facts) ?? null, replaces: replace ?? null };
}

/** For a caller who named the release in service, and was wrong. */
export function movedRefusal(current: Release | undefined, replace: number | undefined): string | undefined {
  if (replace === undefined || replace === current?.number) return undefined;
  const now = current ? `Release ${current.number} is` : "None is";
  return `Release ${replace} is not the one in service, so nothing was changed. ${now}: see \`sweepgate releases\`.`;
}

/** The release in service, where the sweep did not start from it. An override must name it. */
export function replacedBy({ releases: [current], builds }: PromotionFacts): Release | undefined {
  return current && !isSameBuild(current.build, builds.baseline) ? current : undefined;
}

function whyNot(facts: PromotionFacts): string | undefined {
  const { report, plan, releases, overturnedBy, withdrawnApproval } = facts;
  const { id } = report;
  const again = `\`${commandText(sweepAgain(report, "promoted"))}\``;
  if (report.verdict !== "pass")
    return `The verdict of ${id} is ${report.verdict}. See why with \`sweepgate show ${id}\`.`;
  if (report.partial) return `The sweep ${id} is partial. Sweep again without ${report.limitedBy.join(" ")}.`;
  const replaced = replacedBy(facts);
  if (replaced) {
    const commit = commitOf(replaced.build);
    return (
      `The baseline of ${id} is not the promoted build, ${releasedName(factsOf(replaced))}, so changes between the two were never judged. ` +
      `${commit ? `Merge ${shortId(commit)} if the candidate lacks it, and sweep` : "Sweep"} again: ${again}.`
    );
  }
  if (overturnedBy) {
    return `A later sweep of the same builds did not pass. See why with \`sweepgate show ${overturnedBy}\`.`;
  }
  if (withdrawnApproval)
    return `It passed by the approval ${withdrawnApproval}, which is withdrawn. Sweep again: ${again}.`;
  const unknown = undoneIn(releases).find(({ number }) => !plan.withdrawn?.some(({ release }) => release === number));
  if (!unknown) return undefined;
  return `Release ${unknown.number} was undone after ${id} began. Sweep again: ${again}.`;
}

function overrideHint({ id }: Report, replaced: Release | undefined): string {
  const command = `To promote it anyway: sweepgate promote ${id} --override "REASON"`;
  if (!replaced) return command;
  const name = releasedName(factsOf(replaced));
  return `It would replace release ${replaced.number}, ${name}. ${command} --replace ${replaced.number}`;
}

/** What a promotion that is not refused does to the history. */
export type Course = Pick<Release, "restores" | "undoes">;

/** An override that brings an earlier release's build back is a rollback, whichever sweep it names. */
export function courseOf(facts: PromotionFacts, { override }: PromoteRequest): Course {
  const { report, releases, builds, plan } = facts;
  const own = releases.find(({ sweep }) => sweep === report.id);
  const restores = own ? (own.restores ?? own.number) : numberOfBuild(facts, builds.candidate);
  const undoes = restores === undefined ? [] : undoneBy(releases, restores);
  if (override !== undefined && restores !== undefined && (own || undoes.length > 0)) return { restores, undoes };
  if (!replacedBy(facts)) return { restores: null, undoes: plan.reverts ?? [] };
  const base = numberOfBuild(facts, builds.baseline);
  return { restores: null, undoes: base === undefined ? [] : undoneBy(releases, base) };
}
