import { listSome, plural } from "../text/words.ts";
import type { Overview, SweepView } from "./views.ts";

export interface Concern {
  sentence: string;
  /** The view that says more. */
  path?: string;
}

/** All that stands against "everything is fine". `sweeps` are newest first. */
export function concernsOf({ service, sources, golden, audit }: Overview, sweeps: readonly SweepView[]): Concern[] {
  const troubled = sources.troubled.map(({ id }) => id);
  const { undelivered = 0, webhook, error } = service?.alerts ?? {};
  const concerns: (Concern | false | null)[] = [
    ...standingSweeps(sweeps).map(({ id, name, verdict, headline }) => ({
      sentence: `The newest ${name ? `${name} ` : ""}sweep ${verdict ? `${verdictWords[verdict]}. ${headline}` : "ended in an error."}`,
      path: `/sweeps/${id}`,
    })),
    troubled.length > 0 && {
      sentence: `Trouble in ${plural(troubled.length, "source")}: ${listSome(troubled)}.`,
      path: "/sources",
    },
    golden?.verdict === "fail" && {
      sentence: `The golden set fails: ${golden.passed} of ${plural(golden.total, "case")} passed.`,
      path: "/golden",
    },
    audit &&
      audit.verdict !== "pass" && {
        sentence: `The newest audit ${verdictWords[audit.verdict]}. ${audit.headline}`,
        path: `/audits/${audit.id}`,
      },
    service?.redis === "down" && { sentence: "Redis does not answer. Start it, or check `REDIS_URL`." },
    service &&
      service.batches > 0 &&
      service.workers.length === 0 && { sentence: "Batches wait, and no worker is there. Start `sweepgate worker`." },
    ...(service?.workers ?? []).map(
      ({ name, problem }) => problem !== null && { sentence: `The worker ${name} cannot work: ${problem}` },
    ),
    webhook === "gone" && { sentence: "Slack's webhook takes no messages. Set a new `SLACK_WEBHOOK_URL`." },
    webhook === "set" &&
      undelivered > 0 &&
      !!error && { sentence: `${plural(undelivered, "alert")} did not reach Slack: ${error}` },
  ];
  return concerns.filter((concern) => !!concern);
}

const verdictWords = { pass: "passed", fail: "failed", inconclusive: "is inconclusive" };

/** The newest finished sweep of each name, if it is bad and not overridden. A pass elsewhere hides no failing nightly. */
function standingSweeps(sweeps: readonly SweepView[]): SweepView[] {
  const finished = sweeps.filter(({ state }) => state === "done" || state === "error");
  return finished
    .filter((sweep) => finished.find(({ name }) => name === sweep.name) === sweep)
    .filter(({ verdict, promoted }) => verdict !== "pass" && !promoted);
}
