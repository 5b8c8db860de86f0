import { isActive } from "../../core/golden/case.ts";
import { isWatched } from "../../core/model/source.ts";
import { allows, type Caller } from "../../core/model/token.ts";
import type { DaemonStatus } from "../../core/review/answers.ts";
import { inboxOf, moodOf } from "../../core/review/inbox.ts";
import { scopeToRun } from "../../core/review/offers.ts";
import type { Overview } from "../../core/review/views.ts";
import type { Context } from "../../jobs/context.ts";
import { releaseViews } from "../../jobs/release/list.ts";
import { promoted } from "../../jobs/review/decisions.ts";
import { knownSources, sourceStates } from "../../jobs/review/sources.ts";
import { waitingSweeps } from "../../jobs/review/waiting.ts";
import { currentRelease } from "../../store/decisions.ts";
import { goldenHistory } from "../../store/golden-runs.ts";
import { countSweeps } from "../../store/jobs.ts";
import { listIncidents } from "../../store/outbox.ts";
import { whyNoNamespaces } from "../../system/sandbox.ts";
import { auditLines } from "./audits.ts";
import { isScoreOld, readableSet } from "./labels.ts";

interface Asking {
  caller: Caller;
  /** How many sources are being checked for drift. */
  checking: number;
  /** Only a daemon has one. */
  status?: DaemonStatus;
}

export async function overviewOf(context: Context, { caller, checking, status }: Asking): Promise<Overview> {
  const { store, config } = context;
  const sweeps = await waitingSweeps(context);
  const release = currentRelease(store);
  const facts = {
    service: status ?? null,
    sources: { ...sourceFacts(context), checking },
    golden: goldenHistory(store, 1)[0] ?? null,
    audit: auditLines(context, 1)[0] ?? null,
  };
  // Labels are written in a checkout, so they wait for nobody on a daemon's page.
  const set = status ? undefined : readableSet(context);
  const inbox = inboxOf({
    ...facts,
    sweeps,
    releases: releaseViews(context),
    incidents: listIncidents(store, "single").map(({ subject }) => subject),
    unlabelled: set?.cases.filter((golden) => !isActive(golden) && golden.retired === undefined).length ?? 0,
    isScoreOld: isScoreOld(context, set),
  });
  const isAnyJudged = countSweeps(store).some(({ result }) => ["pass", "fail", "inconclusive"].includes(result));
  return {
    ...facts,
    inbox,
    mood: moodOf({ inbox, sources: facts.sources }, isAnyJudged || release !== undefined),
    promoted: release ? promoted(release) : null,
    namedSweeps: config.sweeps.flatMap((entry) => (status && allows(caller, scopeToRun(entry)) ? entry.name : [])),
    sweepsOnlyMerged: status !== undefined && !allows(caller, "decide") && whyNoNamespaces() !== undefined,
  };
}

function sourceFacts(context: Context) {
  const sources = knownSources(context);
  const states = sourceStates(context, sources.filter(isWatched));
  return {
    total: sources.length,
    unproven: states.filter((state) => !state.trouble && (!state.isRead || state.shortHistory !== null)).length,
    troubled: states.flatMap(({ id, trouble }) =>
      trouble ? { id, trouble: { kind: trouble.kind, sentence: trouble.sentence } } : [],
    ),
  };
}
