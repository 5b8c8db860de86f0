import { commitsBetween } from "../../builds/history.ts";
import { compareOutcomes } from "../../core/compare/compare.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { Change, ChangeLine } from "../../core/model/change.ts";
import { spread } from "../../core/model/collections.ts";
import { BuildError, UserError } from "../../core/model/errors.ts";
import { equal } from "../../core/model/json.ts";
import type { SweptPage } from "../../core/model/planned-page.ts";
import type { Group, Report } from "../../core/model/report.ts";
import type { PageResult } from "../../core/model/run.ts";
import { listChanges } from "../../store/changes.ts";
import { positionsOf, sweptPage } from "../../store/sweep-pages.ts";
import { saveReport } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext, resolveSpec } from "../parsing/builds.ts";
import type { Executor } from "../parsing/executor.ts";
import { parsePages } from "../parsing/parse.ts";
import type { FinishedSweep } from "./finished.ts";

const mostPages = 12;
const mostChanges = 5000;

type Commit = NonNullable<Group["firstCommit"]>;

/** A group's snapshots, with the changes that it has on each. */
type Witness = { swept: SweptPage; changes: ChangeLine[] };

/** Names the first commit behind each group of side effects, running only snapshots of that group. */
export async function bisect(
  context: Context,
  executor: Executor,
  sweep: FinishedSweep,
  signal?: AbortSignal,
): Promise<Report> {
  const { report, builds } = sweep;
  const groups = report.groups.filter(
    ({ standing, erratic, whatIf }) => standing === "sideEffect" && !erratic && !whatIf,
  );
  if (groups.length === 0) return report;
  const commits = await commitsOf(context, builds.baseline, builds.candidate);
  for (const group of groups) {
    const witnesses = witnessesOf(context, sweep, group);
    group.firstCommit = await firstShowing(commits, (commit) => {
      signal?.throwIfAborted();
      return shows(context, executor, sweep, witnesses, commit);
    });
  }
  saveReport(context.store, report);
  return report;
}

/** Oldest first. The last stands for the candidate, which is known to show every group. */
async function commitsOf(context: Context, baseline: BuildRef, candidate: BuildRef): Promise<Commit[]> {
  if (baseline.origin.kind !== "git" || candidate.origin.kind === "npm") {
    throw new UserError(
      "--bisect needs a git revision as the baseline, and a revision or the working tree as the candidate.",
    );
  }
  const head = candidate.origin.kind === "git" ? candidate : await resolveSpec(context, "HEAD");
  const last = head.origin.kind === "git" ? head.origin.commit : "HEAD";
  const between = await commitsBetween(baseline.origin.commit, last, buildContext(context));
  const commits = between.map(({ commit, subject }) => ({ commit, subject }));
  return head.id === candidate.id ? commits : [...commits, { commit: null, subject: "uncommitted edits" }];
}

/** A commit that cannot be built says nothing either way, so the search steps over it. */
async function firstShowing(all: Commit[], shows: (commit: string) => Promise<boolean | undefined>) {
  // The last suspect is known to show it.
  let suspects = all;
  const skipped = new Set<Commit | undefined>();
  while (suspects.length > 1) {
    const middle = Math.floor((suspects.length - 1) / 2);
    const result = await shows(suspects[middle]?.commit as string);
    if (result === undefined) {
      skipped.add(suspects[middle]);
      suspects = suspects.toSpliced(middle, 1);
    } else suspects = result ? suspects.slice(0, middle + 1) : suspects.slice(middle + 1);
  }
  const [first] = suspects;
  const isUnsure = first && skipped.has(all[all.indexOf(first) - 1]);
  return isUnsure ? { ...first, subject: `${first.subject} (or the commit before it, which does not load)` } : first;
}

async function shows(context: Context, executor: Executor, sweep: FinishedSweep, witnesses: Witness[], commit: string) {
  try {
    const build = await resolveSpec(context, commit);
    const pages = witnesses.map(({ swept }) => swept.page);
    const { results } = await parsePages(context, executor, build, pages, { instrument: false });
    return witnesses.some(({ swept, changes }, index) => {
      const { outcome } = results[index] as PageResult;
      const { differences } = compareOutcomes(swept.baseline.outcome, outcome, sweep.plan.settings);
      return differences.some((difference) => changes.some((change) => isSameChange(change, difference)));
    });
  } catch (error) {
    if (error instanceof BuildError) return undefined;
    throw error;
  }
}

/** A record that was added, or an error's text, may have changed again since the commit that first brought it. */
function isSameChange(a: Change, b: Change): boolean {
  const samePlace = a.kind === b.kind && a.field === b.field && a.baselineIndex === b.baselineIndex;
  return samePlace && equal(a.key, b.key) && (a.kind !== "changed" || equal(a.after, b.after));
}

function witnessesOf({ store }: Context, { id }: FinishedSweep, group: Group): Witness[] {
  const lines: ChangeLine[] = listChanges(store, id, { group: group.id }, mostChanges).map(({ line }) =>
    JSON.parse(line),
  );
  return spread([...new Set(lines.map(({ snapshot }) => snapshot))], mostPages).flatMap((snapshot) => {
    const swept = sweptPage(store, id, positionsOf(store, id, snapshot)[0] ?? -1);
    return swept ? [{ swept, changes: lines.filter((line) => line.snapshot === snapshot) }] : [];
  });
}
