import type { Alert } from "../../core/model/alert.ts";
import type { Report } from "../../core/model/report.ts";
import {
  commitOf,
  describePatch,
  factsOf,
  type Release,
  releasedName,
  releaseNames,
} from "../../core/release/release.ts";
import { shortId } from "../../core/text/words.ts";
import { emptyPatch } from "./patch.ts";

export function rollbackAlert(release: Release): Alert {
  const { number, reason, by, undoes, patch } = release;
  const lines = [
    `Reason: ${reason}`,
    `Release ${number}${by ? `, by ${by}` : ""}${patch ? `: ${describePatch(patch)}` : ""}.`,
    ...(undoes.length > 0 ? [`What was approved for ${releaseNames(undoes)} is withdrawn.`] : []),
    ...(patch?.notes ?? []),
  ];
  return { title: `Rolled back to ${releasedName(factsOf(release))}`, summary: lines.join("\n"), path: "/releases" };
}

export function releaseAlert(release: Release, { headline }: Report, isRepair: boolean): Alert {
  const { number, by, patch } = release;
  const lines = [`${by ? `By ${by}: ` : ""}${describePatch(patch ?? emptyPatch)}.`, headline, ...(patch?.notes ?? [])];
  const merge: [string, string] = [
    "Merge it, or your branch will lack this release",
    `git fetch && git merge ${shortId(commitOf(release.build) ?? "")}`,
  ];
  return {
    title: `Release ${number}: ${releasedName(factsOf(release))}`,
    summary: lines.join("\n"),
    commands: [...(isRepair ? [merge] : []), ["If it is wrong", `sweepgate rollback --replace ${number} --reason WHY`]],
    path: "/releases",
  };
}

export function stuckAlert(subject: string, release: number, error: string): Alert {
  return {
    title: `Stuck: ${subject}`,
    summary: `Release ${release} is not delivered, and later ones wait behind it. It is tried again every few minutes.\n${error}`,
    commands: [["See what is owed", "sweepgate releases"]],
    path: "/releases",
  };
}
