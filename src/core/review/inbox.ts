import type { SweepSummary } from "../model/sweep.ts";
import type { Instant } from "../model/time.ts";
import type { ReleaseView, Target } from "../release/release.ts";
import { restoreSubject } from "../release/restore.ts";
import { dayMs } from "../snapshots/retention.ts";
import { listSome, plural } from "../text/words.ts";
import { reported } from "../verdict/report-of.ts";
import { limitsOf } from "../verdict/selection.ts";
import { nameOfBuild, targetNames, troubleWords } from "./names.ts";
import type { Concern, Overview, ServiceView } from "./views.ts";

export interface InboxFacts extends Pick<Overview, "service" | "sources" | "golden" | "audit"> {
  /** Those that wait: bad ones, and passes that may be promoted. */
  sweeps: readonly SweepSummary[];
  releases: readonly ReleaseView[];
  unlabelled: number;
  /** The subjects on which the daemon has alerted, and that have not recovered. */
  incidents: readonly string[];
}

/** Past this many, troubled sources share one line, so that they hide nothing else. */
const mostSources = 5;
/** A branch that nobody has swept for this long is taken to be given up. */
const branchLifeMs = 14 * dayMs;
const verdictWords = { pass: "passed", fail: "failed", inconclusive: "is inconclusive" };

/** All that stands against "everything is fine", the most urgent first. */
export function inboxOf({
  service,
  sources,
  golden,
  audit,
  sweeps,
  releases,
  unlabelled,
  incidents,
}: InboxFacts): Concern[] {
  const bad = sweeps.filter(({ verdict }) => verdict !== "pass");
  const concerns: (Concern | false | null)[] = [
    ...stuckDeliveries(releases),
    ...sourceConcerns(sources.troubled),
    ...(service ? serviceConcerns(service, incidents) : []),
    ...bad.filter(({ request }) => request.name !== undefined).map(sweepConcern),
    golden?.verdict === "fail" && {
      urgency: "blocked",
      title: "The golden set fails",
      detail: `${golden.passed} of ${plural(golden.total, "case")} passed.`,
      path: "/golden",
    },
    audit &&
      audit.verdict !== "pass" && {
        urgency: "blocked",
        title: `The newest audit ${verdictWords[audit.verdict]}`,
        detail: audit.headline,
        path: `/audits/${audit.id}`,
      },
    ...bad.filter(({ request }) => request.name === undefined).map(sweepConcern),
    ...sweeps.filter(({ verdict }) => verdict === "pass").map(sweepConcern),
    unlabelled > 0 && {
      urgency: "ready",
      title: `${plural(unlabelled, "golden case waits", "golden cases wait")} for a label`,
      detail: "A case is not scored until it has one.",
      path: "/golden/label",
    },
  ];
  return concerns.filter((concern) => !!concern);
}

/** The last word on each schedule and on each candidate. Both lists are newest first. */
export function lastWords(sweeps: readonly SweepSummary[], now: Instant): SweepSummary[] {
  const answered = new Set<string>();
  const spans = new Set<string>();
  return sweeps.filter(({ state, request, candidate, verdict, createdAt }) => {
    if (state !== "done" && state !== "error") return false;
    const whole = request.name === undefined ? `candidate ${candidate?.spec ?? request.candidate}` : request.name;
    // A sweep of some of the pages says nothing of the others.
    const own = [whole, ...limitsOf(request)].join("\n");
    const isLast = !answered.has(whole) && !answered.has(own);
    answered.add(own);
    if (isLast && request.stepOf) spans.add(request.stepOf);
    // The steps that passed are promoted one by one.
    const isStep = verdict === "pass" && spans.has(request.stepOf ?? "");
    return (isLast || isStep) && (request.name !== undefined || now - createdAt < branchLifeMs);
  });
}

function sweepConcern({ id, request, candidate, verdict, headline, error }: SweepSummary): Concern {
  const build = candidate ? nameOfBuild(reported(candidate)) : request.candidate;
  const what = `The ${request.name ? `${request.name} ` : ""}sweep${build ? ` of ${build}` : ""}`;
  const outcome = verdict ? verdictWords[verdict] : "ended in an error";
  return {
    urgency: verdict === "pass" ? "ready" : "blocked",
    title: `${what} ${outcome}${verdict === "pass" ? ", and waits to be promoted" : ""}`,
    detail: headline ?? error ?? "",
    path: `/sweeps/${id}`,
    sweep: id,
  };
}

/** Later releases wait behind the first that is stuck, so one line for each target says it all. */
function stuckDeliveries(releases: readonly ReleaseView[]): Concern[] {
  const stuck = new Map<Target, Concern>();
  for (const { number, deliveries } of releases) {
    for (const { target, done, error } of deliveries) {
      if (done || error === null || stuck.has(target)) continue;
      const title = `Release ${number} has not reached its ${targetNames[target]}`;
      stuck.set(target, { urgency: "broken", title, detail: error, path: "/releases" });
    }
  }
  return [...stuck.values()];
}

function sourceConcerns(troubled: Overview["sources"]["troubled"]): Concern[] {
  const named = troubled.length > mostSources ? troubled.slice(0, mostSources - 1) : troubled;
  const rest = troubled.slice(named.length).map(({ id }) => id);
  const concerns = named.map(
    ({ id, trouble }): Concern => ({
      urgency: "broken",
      title: `${id}: ${troubleWords[trouble.kind]}`,
      detail: trouble.sentence,
      path: `/sources/${encodeURIComponent(id)}`,
    }),
  );
  if (rest.length === 0) return concerns;
  const title = `${plural(rest.length, "more source")} in trouble`;
  return [...concerns, { urgency: "broken", title, detail: `${listSome(rest, 5)}.`, path: "/sources" }];
}

function serviceConcerns({ redis, batches, workers, alerts }: ServiceView, incidents: readonly string[]): Concern[] {
  const { webhook, undelivered, error } = alerts;
  const staysInForce = "The last good config stays in force. The alert and the daemon's log say why.";
  const faults: ([title: string, detail: string] | false)[] = [
    incidents.includes(restoreSubject) && [
      "The store was restored from a backup",
      "Releases and named tokens are held. Revert what was rolled back since, revoke what was revoked, and run `sweepgate resume`.",
    ],
    incidents.includes("the config") && ["The new config is invalid", staysInForce],
    incidents.includes("the repository") && ["The repository cannot be fetched", staysInForce],
    incidents.includes("the disk") && [
      "The disk is nearly full",
      "Captures wait until there is room. Try `sweepgate snapshots prune`.",
    ],
    redis === "down" && ["Redis does not answer", "Start it, or check `REDIS_URL`."],
    batches > 0 && workers.length === 0 && ["Batches wait, and no worker is there", "Start `sweepgate worker`."],
    ...workers.flatMap(({ name, problem }): [string, string][] =>
      problem ? [[`The worker ${name} cannot work`, problem]] : [],
    ),
    webhook === "gone" && ["Slack's webhook takes no messages", "Set a new `SLACK_WEBHOOK_URL`."],
    webhook === "set" && undelivered > 0 && !!error && [`${plural(undelivered, "alert")} did not reach Slack`, error],
  ];
  return faults.filter((fault) => !!fault).map(([title, detail]) => ({ urgency: "broken", title, detail }));
}
