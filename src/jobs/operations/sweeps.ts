import { z } from "zod";
import type { SweepView } from "../../core/review/answers.ts";
import { fits } from "../../core/review/filter.ts";
import type { ChangePage } from "../../core/review/views.ts";
import { changeSetPath } from "../../store/change-sets.ts";
import { changesAsJsonLines, listChanges } from "../../store/changes.ts";
import { currentRelease, releaseOfSweep } from "../../store/decisions.ts";
import { lastStepOf } from "../../store/jobs.ts";
import { endOrphanedSweeps, findSweep, listSweeps } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { lackedRelease } from "../release/lacking.ts";
import { releasesOnPass } from "../release/refusal.ts";
import { approvalPlaceOf } from "../review/approval-files.ts";
import { stateOfSweep } from "../review/seen.ts";
import { sweepViews } from "../review/sweeps.ts";
import { findPage, finishedSweep, hasNextStep } from "../sweep/finished.ts";
import { type Call, operation, whole } from "./operation.ts";

const id = z.string().describe('The sweep\'s id, the start of it, or "latest" for the newest');

export const readSweeps = operation({
  name: "sweeps",
  scope: "read",
  input: z.object({ limit: whole.min(1).default(100) }),
  run(context, { limit }, { server }) {
    endOrphanedSweeps(context.store);
    return { sweeps: sweepViews(context, listSweeps(context.store, limit), server?.progressOf) };
  },
});

export const readSweepState = operation({
  name: "sweep-state",
  scope: "read",
  input: z.object({ id }),
  run(context, { id }, { server }): SweepView {
    endOrphanedSweeps(context.store);
    const { report, ...sweep } = findSweep(context.store, id);
    const summary = { ...sweep, verdict: report?.verdict ?? null, headline: report?.headline ?? null };
    const [view] = sweepViews(context, [summary], server?.progressOf) as [SweepView];
    if (view.state !== "done" || !report) return view;
    return { ...view, report, seen: stateOfSweep(context, report), lastStep: lastStepOf(context.store, sweep.id) };
  },
});

/** All that a command prints of a finished sweep. */
export const readSweep = operation({
  name: "sweep",
  scope: "read",
  input: z.object({ id }),
  async run(context, input) {
    const finished = finishedSweep(context, input.id);
    const { id, report, builds } = finished;
    const isPromoted = releaseOfSweep(context.store, id) !== undefined;
    return {
      report,
      hasNextStep: !isPromoted && hasNextStep(context, report),
      /** The file of its change set, once it is promoted. */
      changeSet: isPromoted ? changeSetPath(context.store, id) : null,
      origin: builds.candidate.origin,
      /** Set where it was held against the build in service, and its candidate lacks that. */
      lacked:
        !isPromoted && builds.baseline.id === currentRelease(context.store)?.build.id
          ? await lackedRelease(context, builds.candidate, finished.request.name)
          : undefined,
      releasesOnPass: releasesOnPass(context, finished),
      approvalPlace: approvalPlaceOf(context, finished),
    };
  },
});

export type SweepDetails = Awaited<ReturnType<typeof readSweep.run>>;

const changeFilter = z.object({
  id,
  group: z.string().optional(),
  snapshot: z.string().optional(),
  source: z.string().optional(),
  field: z.string().optional().describe("Only the groups that concern this field"),
  kind: z.string().optional().describe("Only the groups of this kind"),
  standing: z.enum(["intended", "sideEffect", "unstable"]).optional(),
});

function chosenBy(context: Context, { id, source, field = "", kind = "", ...filter }: z.output<typeof changeFilter>) {
  const { report } = finishedSweep(context, id);
  const fitting = report.groups.filter((group) => fits(group, { source: "", field, kind }));
  const groups = field || kind ? fitting.map((group) => group.id) : undefined;
  return { sweep: report.id, filter: { ...filter, source: source || undefined, groups } };
}

export const readChanges = operation({
  name: "changes",
  scope: "read",
  input: changeFilter.extend({
    limit: whole.min(1).optional(),
    after: whole.optional().describe("The `next` of the page before"),
    skip: whole.optional().describe("How many to leave out at the start"),
  }),
  run(context, { limit, after, skip, ...asked }): ChangePage {
    const { sweep, filter } = chosenBy(context, asked);
    const rows = listChanges(context.store, sweep, filter, limit === undefined ? -1 : limit + 1, after, skip);
    const shown = rows.slice(0, limit);
    return {
      changes: shown.map(({ standing, line }) => ({ standing, ...JSON.parse(line) })),
      next: rows.length > shown.length ? (shown.at(-1)?.position ?? null) : null,
    };
  },
});

/** Emits all changes that fit, as pieces of JSON Lines. */
export const streamChanges = operation({
  name: "change-lines",
  scope: "read",
  input: changeFilter,
  async run(context, asked, { emit }: Call<string>) {
    const { sweep, filter } = chosenBy(context, asked);
    for (const piece of changesAsJsonLines(context.store, sweep, filter)) await emit(piece);
  },
});

export const readOutcomes = operation({
  name: "outcomes",
  scope: "read",
  input: z.object({ id, snapshot: z.string() }),
  run(context, input) {
    const { snapshot, url, page, baseline, candidate } = findPage(context, input.id, input.snapshot);
    const { source, now, timezone } = page;
    return { snapshot, url, source, now, timezone, baseline: baseline.outcome, candidate: candidate.outcome };
  },
});
