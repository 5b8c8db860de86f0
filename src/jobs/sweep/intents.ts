import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readIntents, readSpent } from "../../config/intents.ts";
import { setAsideBy } from "../../core/intents/approval.ts";
import { isIntentsFile } from "../../core/intents/intent.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import type { Pair } from "../../core/model/side.ts";
import type { Sweep } from "../../core/model/sweep.ts";
import { inForce } from "../../core/release/history.ts";
import { currentRelease, listAcceptances, listReleases } from "../../store/decisions.ts";
import { type PulledDecisions, pulledDecisions } from "../../store/pulled.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import { lacksRelease } from "../release/lacking.ts";
import { withdrawals } from "../release/undone.ts";

function intentsFilesOf(build: Build): string[] {
  return Object.keys(build.files)
    .filter((file) => isIntentsFile(file) && !file.startsWith("../"))
    .sort();
}

/** Names the pair of builds that an acceptance was made for. */
export function pairId({ baseline, candidate }: Pair<BuildRef>): string {
  return `${baseline.id} ${candidate.id}`;
}

/** The candidate's intents and approvals, and those that the store keeps, with what the baseline has spent. */
export async function intentsOf(context: Context, { request }: Pick<Sweep, "request">, builds: Pair<BuildRef>) {
  const candidate = await buildFiles(context, builds.candidate);
  const files = request.intents
    ? [{ path: request.intents }]
    : intentsFilesOf(candidate).map((name) => ({ path: join(candidate.root, name), name }));
  const written = readIntents(files, context.config.timezone);
  const spent = await spentBy(context, builds.baseline);

  const kept = listAcceptances(context.store).filter(({ pair }) => pair !== null);
  const isWritten = ({ id }: { id: string }) => [...written.intents, ...written.approvals].some((one) => one.id === id);
  const intents = kept.flatMap(({ pair, intents }) => (pair === pairId(builds) ? intents : []));
  const pulled = pulledDecisions(context.store);
  const approvals = [...kept.flatMap(({ approval }) => approval ?? []), ...pulled.approvals];
  const own = withdrawals(context.store);
  const withdrawnIds = new Set([...own.ids, ...pulled.withdrawnIds]);
  return {
    intents: [...written.intents, ...intents.filter((intent) => !isWritten(intent))].filter(
      ({ id }) => !withdrawnIds.has(id),
    ),
    approvals: [...written.approvals, ...approvals.filter((one) => !isWritten(one))].filter(
      ({ id }) => !spent.ids.includes(id) && !withdrawnIds.has(id),
    ),
    unexercised: written.unexercised.filter((entry) => !spent.unexercised.some((old) => isDeepStrictEqual(old, entry))),
    spent: spent.ids,
    setAside: new Map([...setAsideBy(spent.approvals), ...pulled.setAside].sort(([, a], [, b]) => a - b)),
    withdrawn: [...(own.withdrawn ?? []), ...(pulled.withdrawn ?? [])],
  };
}

/** What a sweep from the promoted build takes from this store, for another store that sweeps the same pages. */
export async function decisionsToPull(context: Context): Promise<PulledDecisions> {
  const build = currentRelease(context.store)?.build;
  if (!build) {
    const kept = listAcceptances(context.store).flatMap(({ pair, approval }) => (pair && approval) || []);
    return { approvals: kept, setAside: [], withdrawnIds: [], withdrawn: [] };
  }
  const { approvals, setAside } = await intentsOf(
    context,
    { request: { trigger: "cli" } },
    { baseline: build, candidate: build },
  );
  const { ids, withdrawn } = withdrawals(context.store);
  return { approvals, setAside: [...setAside], withdrawnIds: [...ids], withdrawn };
}

/** What a build holds in its files, and what was accepted on the way to its promotion. */
export async function spentBy(context: Context, ref: BuildRef) {
  const build = await buildFiles(context, ref);
  const held = readSpent(intentsFilesOf(build).map((name) => join(build.root, name)));
  const promotions = listReleases(context.store);
  const own = promotions.find((promotion) => promotion.build.id === ref.id);
  const standing = inForce(promotions, own?.number).filter(({ spentIntents }) => spentIntents.length > 0);
  // A release from a branch has spent nothing on the branch that it is yet to be merged into.
  while (!own && standing[0] && (await lacksRelease(context, ref, standing[0]))) standing.shift();
  const released = standing.flatMap(({ spentIntents }) => spentIntents);
  const approvals = listAcceptances(context.store).flatMap(({ approval }) =>
    approval && released.includes(approval.id) ? approval : [],
  );
  // A hand-written id may be used again once its file is gone, so of those only the build's own promotion counts.
  const ids = [...held.ids, ...(own?.spentIntents ?? []), ...approvals.map(({ id }) => id)];
  return { ids, approvals: [...held.approvals, ...approvals], unexercised: held.unexercised };
}
