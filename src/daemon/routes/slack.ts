import { z } from "zod";
import type { Alert } from "../../core/model/alert.ts";
import { UserError } from "../../core/model/errors.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import type { DaemonStatus } from "../../core/review/answers.ts";
import { addressed } from "../../core/text/alerts.ts";
import { formatCount, minuteOf, plural } from "../../core/text/words.ts";
import { explain } from "../../jobs/history/why.ts";
import { sweepToDecide } from "../../jobs/review/sweeps.ts";
import type { JobQueue } from "../../jobs/service/queue.ts";
import { checkRequest, requestSweep } from "../../jobs/service/requests.ts";
import type { Service } from "../../jobs/service/service.ts";
import { sweepName } from "../../jobs/service/sweep-alerts.ts";
import { isFromSlack, signatureLifeMs } from "../../notify/signature.ts";
import { slackMessage } from "../../notify/slack-message.ts";
import { whyAlert } from "../../report/why.ts";
import { listSweeps } from "../../store/sweeps.ts";
import { HttpError } from "../http-error.ts";
import type { Routes } from "../server.ts";

export interface SlashParts {
  service: Service;
  queue: JobQueue;
  status: () => DaemonStatus;
  site: () => string;
}

const form = z.object({
  text: z.string().max(500).default(""),
  response_url: z.url({ protocol: /^https?$/ }).optional(),
});

const usage: Alert = {
  title: "How to use /sweep",
  summary: "The result follows in this channel.",
  commands: [
    ["Run the config's first sweep, or a named one", "/sweep [NAME]"],
    ["Sweep a branch, tag or commit against the promoted build", "/sweep CANDIDATE"],
    ["See what runs and what is due", "/sweep status"],
    ["Tell what happened to an item", "/sweep why KEY OR WORDS"],
    ["Stop a sweep", "/sweep cancel ID"],
  ],
};

/** The slash command. Slack waits 3 s for the answer, so nothing here fetches or builds. */
export function slackRoutes(parts: SlashParts): Routes {
  const { signingSecret } = parts.service.settings;
  const seen = new Map<string, number>();

  function verify(body: Buffer, timestamp: string, signature: string): void {
    if (!signingSecret) throw new HttpError(404, "The slash command is off. Set SLACK_SIGNING_SECRET to turn it on.");
    if (!isFromSlack({ body, timestamp, signature }, signingSecret, Date.now())) {
      throw new HttpError(401, "The signature is wrong or old. Check SLACK_SIGNING_SECRET and this machine's clock.");
    }
    for (const [old, until] of seen) if (until < Date.now()) seen.delete(old);
    if (seen.has(signature)) throw new HttpError(409, "This request has been answered already.");
    seen.set(signature, Date.now() + 2 * signatureLifeMs);
  }

  return async (app) => {
    // The signature is over the exact bytes.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));
    const schema = { summary: "Slack's slash command, signed with SLACK_SIGNING_SECRET", security: [] };
    app.post("/slack/commands", { config: { public: true }, schema }, async ({ body, headers }) => {
      const bytes = (body as Buffer | undefined) ?? Buffer.alloc(0);
      verify(bytes, String(headers["x-slack-request-timestamp"]), String(headers["x-slack-signature"]));
      const command = form.safeParse(Object.fromEntries(new URLSearchParams(bytes.toString()))).data;
      const alert = command ? answerTo(parts, command.text, command.response_url) : usage;
      return {
        response_type: "ephemeral",
        ...slackMessage(addressed(alert, parts.service.config, parts.site()), parts.site()),
      };
    });
  };
}

function answerTo(parts: SlashParts, text: string, replyTo: string | undefined): Alert {
  const { service, queue } = parts;
  // A name that was pasted from a message may bring its code marks along.
  const [word = "", other, extra] = text.replaceAll("`", "").trim().split(/\s+/);
  const verb = word.toLowerCase();
  try {
    if (verb === "cancel" && other && !extra) {
      const sweep = sweepToDecide(service, other);
      queue.cancel(sweep);
      return { title: "Cancelled", summary: `The sweep ${sweep.id} will have no verdict.` };
    }
    if (verb === "why") return whyAlert(explain(service, asTyped(text).trim().slice(word.length)));
    if (other || verb === "help" || verb === "cancel") return usage;
    if (verb === "status") return statusAlert(parts);

    const request = requestOf(service, word);
    checkRequest(service, request);
    const id = requestSweep(service, request, { replyTo });
    queue.wake();
    return { title: `Queued: ${sweepName(request)}`, summary: `The result of ${id} follows.`, path: `/sweeps/${id}` };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { title: "Nothing was done", summary: error.message };
  }
}

/** Slack sends three signs as references. */
function asTyped(text: string): string {
  return text.replaceAll("`", "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function requestOf({ config }: Service, word: string): SweepRequest {
  const entry = config.sweeps.find(({ name }) => word === "" || name === word);
  return entry ? { trigger: "slack", name: entry.name } : { trigger: "slack", candidate: word || undefined };
}

function statusAlert({ service, status }: SlashParts): Alert {
  const { jobs, schedules, workers, redis, alerts, overdue } = status();
  const sweeps = listSweeps(service.store, 5).map(({ id, request, state, verdict, headline }) => {
    const progress = jobs.find(({ sweep }) => sweep === id)?.progress;
    const doing = progress ? `${progress.step} ${formatCount(progress.done)}/${formatCount(progress.total)}` : "";
    return `${id}  ${sweepName(request)}  ${verdict?.toUpperCase() ?? state}  ${headline ?? doing}`;
  });
  const workersText = redis === "unused" ? "" : ` Redis is ${redis}, with ${plural(workers.length, "worker")}.`;
  return {
    title: "Sweepgate's status",
    summary: `${plural(jobs.length, "job")} pending. ${plural(alerts.undelivered, "alert")} undelivered.${workersText}`,
    details: [
      ...overdue.map(({ subject, why }) => ({ heading: `Stuck: ${subject}`, lines: [why] })),
      { heading: sweeps.length > 0 ? "Latest sweeps" : "There are no sweeps yet.", lines: sweeps },
      { heading: "Next", lines: schedules.slice(0, 5).map(({ name, nextAt }) => `${minuteOf(nextAt)}  ${name}`) },
    ],
    path: "/",
  };
}
