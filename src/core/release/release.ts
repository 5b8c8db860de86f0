import type { BuildRef } from "../model/build.ts";
import { formatInstant, type Instant } from "../model/time.ts";
import { buildName } from "../text/phrases.ts";
import { formatCount, plural } from "../text/words.ts";

/** One step in the history of the promoted build. It is never rewritten. */
export interface Release {
  /** From 1, with no gaps. */
  number: number;
  build: BuildRef;
  /** The blob that holds its files, for a build that git or npm cannot give again. */
  archive: string | null;
  /** Null for a baseline that a schedule pinned, and for a plain rollback. */
  sweep: string | null;
  /** Why the checks were skipped, or why it rolls back. */
  reason: string | null;
  /** For a rollback: the release that it goes back to. 0 stands for the baseline of the first. */
  restores: number | null;
  /** The releases that it takes out of force. */
  undoes: number[];
  /** The ids of intents that were used up on the way here. */
  spentIntents: string[];
  /** Null for a promotion from before there were patches, until its patch is asked for. */
  patch: StoredPatch | null;
  at: Instant;
  by: string | null;
}

export interface PatchSummary {
  upserts: number;
  deletes: number;
  /** Lines that stand for records which it cannot tell apart. */
  skips: number;
  /** What it leaves out, in sentences. */
  notes: string[];
}

export interface StoredPatch extends PatchSummary {
  /** The blobs that hold its lines, in order. */
  parts: string[];
  /** The `parser.key` of its upserts, and the id of the store's last capture then. A patch from an earlier version has neither. */
  key?: string[];
  lastCapture?: number;
}

/** What a release is handed to. */
export type Target = "changeSet" | "ref" | "webhook";

/** A release as the webhook gets it. */
export interface ReleaseFacts extends Pick<Release, "number" | "sweep" | "by" | "reason" | "restores" | "undoes"> {
  kind: "release" | "rollback";
  commit: string | null;
  build: { spec: string; id: string };
  at: string;
  patch: PatchSummary | null;
}

/** A release as `releases --json` and the API list it. */
export interface ReleaseView extends ReleaseFacts {
  /** `undone` is a release whose changes a later one took back. */
  state: "current" | "past" | "undone";
  deliveries: { target: Target; done: boolean; attempts: number; error: string | null }[];
}

export function factsOf({ number, build, sweep, at, by, reason, restores, undoes, patch }: Release): ReleaseFacts {
  return {
    number,
    kind: restores === null ? "release" : "rollback",
    commit: commitOf(build),
    sweep,
    at: formatInstant(at),
    by,
    reason,
    build: { spec: build.spec, id: build.id },
    restores,
    undoes,
    patch: patch && { upserts: patch.upserts, deletes: patch.deletes, skips: patch.skips, notes: patch.notes },
  };
}

export function commitOf({ origin }: BuildRef): string | null {
  return origin.kind === "git" ? origin.commit : null;
}

/** "main (5be82d41)". HEAD has moved on since, and so is no name. */
export function releasedName({ build, commit }: Pick<ReleaseFacts, "build" | "commit">): string {
  const spec = commit && /^HEAD\b/.test(build.spec) ? commit : build.spec;
  return buildName({ ...build, spec, commit: commit ?? undefined });
}

/** "release 3", "releases 3, 4". */
export function releaseNames(numbers: readonly number[]): string {
  return `release${numbers.length === 1 ? "" : "s"} ${numbers.toSorted((a, b) => a - b).join(", ")}`;
}

/** "380 upserts, 2 deletes". */
export function describePatch({ upserts, deletes, skips }: PatchSummary): string {
  const skipped = skips > 0 ? `, ${formatCount(skips)} skipped` : "";
  return `${plural(upserts, "upsert")}, ${plural(deletes, "delete")}${skipped}`;
}
