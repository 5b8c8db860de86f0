import type { ReleaseView, Target } from "../release/release.ts";
import { restoreSubject } from "../release/restore.ts";
import { listSome, plural } from "../text/words.ts";
import { reported } from "../verdict/report-of.ts";
import type { DaemonStatus } from "./answers.ts";
import { nameOfBuild, targetNames, troubleWords } from "./names.ts";
import type { Concern, Overview } from "./views.ts";
import type { WaitingSweep } from "./waiting.ts";

export interface InboxFacts extends Pick<Overview, "service" | "sources" | "golden" | "audit"> {
  sweeps: readonly WaitingSweep[];
  releases: readonly ReleaseView[];
  unlabelled: number;
  /** The labels have changed since `golden` was scored. */
  isScoreOld: boolean;
  /** The subjects on which the daemon has alerted, and that have not recovered. */
  incidents: readonly string[];
}

/** Past this many, troubled sources share one line, so that they hide nothing else. */
const mostSources = 5;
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
  isScoreOld,
  incidents,
}: InboxFacts): Concern[] {
  const concernsOf = (some: WaitingSweep[]) => some.map((sweep) => sweepConcern(sweep, sweeps));
  const plain = sweeps.filter(({ repair }) => !repair);
  const bad = plain.filter(({ verdict }) => verdict !== "pass");
  const concerns: (Concern | false | null)[] = [
    ...stuckDeliveries(releases),
    // A repair is the way out of the trouble that follows it.
    ...concernsOf(sweeps.filter(({ repair }) => repair)),
    ...sourceConcerns(sources.troubled),
    ...(service ? serviceConcerns(service, incidents) : []),
    ...concernsOf(bad.filter(({ request }) => request.name !== undefined)),
    !isScoreOld &&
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
    ...concernsOf(bad.filter(({ request }) => request.name === undefined)),
    ...concernsOf(plain.filter(({ verdict }) => verdict === "pass")),
    isScoreOld && {
      urgency: "ready",
      title: "The golden set's score is out of date",
      detail: "Its labels have changed since it was scored.",
      path: "/golden",
    },
    unlabelled > 0 && {
      urgency: "ready",
      title: `${plural(unlabelled, "golden case waits", "golden cases wait")} for a label`,
      detail: "A case is not scored until it has one.",
      path: "/golden/label",
    },
  ];
  return concerns.filter((concern) => !!concern);
}

/** The overview's first word. With nothing waiting, that is good news only as far as things were looked at. */
export function moodOf(
  { inbox, sources }: Pick<Overview, "inbox" | "sources">,
  isAnyJudged: boolean,
): Overview["mood"] {
  if (inbox.length > 0) return "waiting";
  if (!isAnyJudged) return "unjudged";
  if (sources.checking > 0) return "checking";
  return sources.unproven > 0 ? "unproven" : "fine";
}

function sweepConcern(sweep: WaitingSweep, all: readonly WaitingSweep[]): Concern {
  const { id, request, baseline, candidate, verdict, headline, error, obstacle, repair } = sweep;
  const build = candidate ? nameOfBuild(reported(candidate)) : request.candidate;
  const what = `The ${request.name ? `${request.name} ` : ""}sweep${build ? ` of ${build}` : ""}`;
  const place = { path: `/sweeps/${id}`, sweep: id };
  if (obstacle) {
    const before = all.find((other) => other.verdict === "pass" && other.candidate?.id === baseline?.id);
    const detail = before ? `It starts where the sweep ${before.id} ends. Promote that first.` : obstacle;
    return { urgency: "blocked", title: `${what} passed, but cannot be promoted yet`, detail, ...place };
  }
  if (repair) {
    const detail = "Nothing goes out until a person releases it.";
    return { urgency: repair.isReady ? "ready" : "blocked", title: repair.title, detail, ...place };
  }
  const outcome = verdict ? verdictWords[verdict] : "ended in an error";
  return {
    urgency: verdict === "pass" ? "ready" : "blocked",
    title: `${what} ${outcome}${verdict === "pass" ? ", and waits to be promoted" : ""}`,
    detail: headline ?? error ?? "",
    ...place,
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

function serviceConcerns(service: DaemonStatus, incidents: readonly string[]): Concern[] {
  const { overdue, redis, batches, workers, alerts } = service;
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
    overdue.length > 0 && [
      `Stuck: ${listSome(overdue.map(({ subject }) => subject))}`,
      overdue.map(({ why }) => why).join(" "),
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
