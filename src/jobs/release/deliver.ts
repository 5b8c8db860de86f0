import { setTimeout } from "node:timers/promises";
import { refLimitMs } from "../../builds/refs.ts";
import { conceal, reveal } from "../../core/model/environment.ts";
import { messageOf } from "../../core/model/errors.ts";
import { factsOf, type Release, type Target } from "../../core/release/release.ts";
import { writeOwedChangeSets } from "../../store/change-sets.ts";
import { findRelease } from "../../store/decisions.ts";
import { finishDelivery, owedDeliveries, postponeDelivery, takeDelivery } from "../../store/deliveries.ts";
import { emptyLog } from "../../store/pruning.ts";
import { restoredFrom } from "../../store/restored.ts";
import type { Context } from "../context.ts";
import { alertOnProblem, alertOnRecovery } from "../service/incidents.ts";
import type { Service } from "../service/service.ts";
import { stuckAlert } from "./alerts.ts";
import { moveRef, RefMovedError } from "./move-ref.ts";

const longestWaitMs = 5 * 60_000;
const refHeadStartMs = 5000;
/** With the default delay that is two minutes of failures, which a receiver's restart does not reach. */
const alertAfterAttempts = 7;

export const targetSubjects: Record<Target, string> = {
  changeSet: "the release's change set",
  ref: "the release ref",
  webhook: "the release webhook",
};

export const allTargets: readonly Target[] = ["changeSet", "ref", "webhook"];

/** What a process other than the daemon tries. The webhook's secret may well be the daemon's alone. */
export function targetsWith({ webhookSecret }: Service["settings"]): readonly Target[] {
  return allTargets.filter((target) => target !== "webhook" || webhookSecret);
}

export function namedTargets({ release }: Context["config"]): Target[] {
  return allTargets.filter((target) => target === "changeSet" || release[target] !== undefined);
}

export type Delivering = Context & Pick<Service, "settings"> & { log?: Service["log"] };

interface FailedDelivery {
  error: string;
  afterMs?: number;
  /** Trying again cannot help until a person acts. */
  needsPerson?: boolean;
}

/**
 * Hands each target the releases that it is owed, and no target waits for another's answer. A delivery is marked only
 * once it is made, so a crash can repeat one but not lose it.
 */
export async function deliverReleases(context: Delivering, targets = allTargets, signal?: AbortSignal): Promise<void> {
  if (restoredFrom(context.store) !== undefined) return;
  const named = namedTargets(context.config).filter((target) => targets.includes(target));
  await Promise.all(named.map((target) => deliverTo(context, target, signal)));
}

/** Oldest first, up to the first failure. The ref goes straight to the newest: one on the way may have been rolled back. */
async function deliverTo(context: Delivering, target: Target, signal?: AbortSignal): Promise<void> {
  const { store } = context;
  for (let [first] = owedDeliveries(store, target); first; [first] = owedDeliveries(store, target)) {
    while (target === "webhook" && !signal?.aborted && waitsForRef(context, first.release)) await setTimeout(50);
    if (signal?.aborted || !takeDelivery(store, target, first.release, Date.now() + 3 * refLimitMs)) return;
    const { release } = (target === "ref" && owedDeliveries(store, target).at(-1)) || first;
    // This flushes the log, so that nobody hears of a release which a power cut could still take back.
    emptyLog(store);
    const failure = await attempt(context, target, findRelease(store, release)).catch((error) => ({
      error: messageOf(error),
      needsPerson: error instanceof RefMovedError,
    }));
    const attempts = first.attempts + 1;
    store.db.transaction(() => settle(context, { target, release, attempts }, failure));
    if (failure) return;
  }
}

/** Whoever hears of a release should find the ref moved. But a ref that fails or hangs must not keep a rollback from them. */
function waitsForRef({ store, config }: Delivering, release: number): boolean {
  const [first] = config.release.ref === undefined ? [] : owedDeliveries(store, "ref");
  if (first === undefined || first.release > release || first.error !== null) return false;
  return Math.abs(Date.now() - findRelease(store, release).at) < refHeadStartMs;
}

async function attempt(context: Delivering, target: Target, release: Release): Promise<FailedDelivery | undefined> {
  const { config, store, settings, environment } = context;
  const { ref = "", webhook = "" } = config.release;
  if (target === "changeSet") return void (await writeOwedChangeSets(store));
  if (target === "ref") return void (await moveRef(context, ref, release));
  const secret = settings.webhookSecret;
  if (!secret)
    return { error: "SWEEPGATE_WEBHOOK_SECRET is not set, and nothing is sent unsigned. Set it.", needsPerson: true };
  const { postRelease } = await import("../../notify/release-webhook.ts");
  return postRelease({ url: reveal(webhook, config.variables), secret }, factsOf(release), environment);
}

function settle(
  context: Delivering,
  tried: { target: Target; release: number; attempts: number },
  failure?: FailedDelivery,
) {
  const { store, config, settings, log } = context;
  const { target, release, attempts } = tried;
  const subject = targetSubjects[target];
  if (!failure) {
    finishDelivery(store, target, release);
    alertOnRecovery(context, subject, `Release ${release} is delivered.`);
    return log?.info({ release, target }, "Release delivered");
  }
  const error = conceal(failure.error, config.variables);
  const waitMs = Math.ceil(Math.min(failure.afterMs ?? settings.retryDelayMs * 2 ** (attempts - 1), longestWaitMs));
  postponeDelivery(store, target, release, error, Date.now() + waitMs);
  log?.warn({ release, target, waitMs }, `Release ${release} is not delivered yet. ${error}`);
  if (failure.needsPerson || attempts >= alertAfterAttempts) {
    alertOnProblem(
      context,
      subject,
      failure.needsPerson ? "needsPerson" : "failing",
      stuckAlert(subject, release, error),
    );
  }
}
