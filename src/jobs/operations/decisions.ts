import pLimit from "p-limit";
import { z } from "zod";
import { displayName } from "../../config/yaml-file.ts";
import { StaleError, UserError } from "../../core/model/errors.ts";
import type { Release } from "../../core/release/release.ts";
import { changeSetPath } from "../../store/change-sets.ts";
import type { Context } from "../context.ts";
import { type HandedOver, handOver } from "../release/hand-over.ts";
import { releaseView } from "../release/list.ts";
import { promote } from "../release/promote.ts";
import { rollback } from "../release/rollback.ts";
import type { FileApproval } from "../review/accept.ts";
import { withdrawalPath } from "../review/decisions.ts";
import { requireAsSeen } from "../review/seen.ts";
import { sweepToDecide } from "../review/sweeps.ts";
import { readSettings } from "../service/settings.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";
import { names, operation, reason } from "./operation.ts";

const id = z.string().describe("The sweep's id, or the start of it");
const number = z.int().min(1).optional();
const seen = z
  .string()
  .optional()
  .describe("The sweep's `seen`. It is refused if the sweep or the release has moved since.");
const deliver = z.boolean().optional().describe("Try the release's deliveries, and tell Slack, before answering");

/** Each decision on a sweep starts from the verdict that the one before it left. A rollback waits for none of them. */
const inTurn = pLimit(1);

function decideOn<T>(
  context: Context,
  asked: { id: string; seen?: string },
  decide: (sweep: FinishedSweep) => Promise<T>,
) {
  return inTurn(() => {
    const sweep = finishedSweep(context, sweepToDecide(context, asked.id).id);
    requireAsSeen(context, sweep.report, asked.seen);
    return decide(sweep);
  });
}

const acceptInput = z.object({
  id,
  group: z.string().min(1).optional(),
  groups: z.array(z.string().min(1)).min(1).optional(),
  all: z.literal(true).optional(),
  source: names.optional().describe("Only what concerns these sources"),
  always: z
    .boolean()
    .optional()
    .describe("Also approve the entries of `parser.notSwept` that would cover the untested code"),
  release: z.boolean().optional().describe("Then promote the sweep"),
  reason,
  seen,
});

/** Only a command on the store's own machine can give `file`. The store then does not keep the approval for later sweeps. */
export const acceptChanges = operation({
  name: "accept",
  scope: "decide",
  input: acceptInput,
  async run(context, input: z.output<typeof acceptInput> & { file?: FileApproval }, { server }) {
    const { group, groups, all, source: sources, reason, always } = input;
    if ([group, groups, all].filter(Boolean).length !== 1)
      throw new UserError("Give one of `group`, `groups` and `all`.");
    const request = { ids: group === undefined ? (groups ?? []) : [group], sources, reason, always };
    const { accept } = await import("../review/accept.ts");
    return decideOn(context, input, async (sweep) => {
      const { report, approval, entries, release: due } = await accept(context, sweep, request, input.file);
      const listedIn = (always && server?.listAsNotSwept?.(entries)) || null;
      const release = due ?? (input.release ? await promoteAccepted(context, sweep.id) : null);
      const undo = release === null ? withdrawalPath(sweep.id, approval.id) : null;
      return { verdict: report.verdict, intents: [approval.id], approval, release, undo, listedIn };
    });
  },
});

async function promoteAccepted(context: Context, sweep: string): Promise<number> {
  const { number } = await promote(context, finishedSweep(context, sweep)).catch((error) => {
    throw error instanceof UserError ? new StaleError(`It is accepted, but not released. ${error.message}`) : error;
  });
  return number;
}

export const withdrawAccepted = operation({
  name: "withdraw",
  scope: "decide",
  input: z.object({ id, approval: z.string().optional() }),
  async run(context, input) {
    const { withdrawApproval } = await import("../review/withdraw.ts");
    return decideOn(context, input, async (sweep) => {
      const withdrawal = await withdrawApproval(context, sweep, input.approval);
      return { ...withdrawal, files: withdrawal.files.map(displayName), origin: sweep.builds.candidate.origin };
    });
  },
});

export const promoteSweep = operation({
  name: "promote",
  scope: "decide",
  input: z.object({
    id,
    override: reason.optional().describe("The reason to promote a sweep that would be refused"),
    replace: number.describe("The release in service. An override of a sweep from another baseline needs it."),
    seen,
    deliver,
  }),
  async run(context, input) {
    const made = await release(context, input, () =>
      decideOn(context, input, (sweep) => promote(context, sweep, input)),
    );
    const { id, builds, report } = finishedSweep(context, input.id);
    const changeSet = changeSetPath(context.store, id);
    return { ...made, id, build: builds.candidate.id, changes: report.counts.intended, changeSet };
  },
});

export const rollBack = operation({
  name: "rollback",
  scope: "decide",
  input: z.object({
    reason,
    to: number.describe("The release to go back to. Default: the one before."),
    replace: number.describe("Refuse unless this release is still the one in service"),
    deliver,
  }),
  run: (context, input) => release(context, input, () => rollback(context, input)),
});

/** Without `deliver` the answer waits for no receiver, and a daemon or `sweepgate ui` delivers a moment later. */
async function release(
  context: Context,
  { deliver }: { deliver?: boolean },
  make: () => Promise<Release>,
): Promise<HandedOver> {
  if (!deliver) return { release: releaseView(context, (await make()).number) };
  // A fault in them must show before the release, and not after it.
  const settings = readSettings(context.environment);
  return handOver({ ...context, settings }, await make());
}
