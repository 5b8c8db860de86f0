import type { DaemonStatus, SweepView } from "../../core/review/answers.ts";
import type { Concern, Overview } from "../../core/review/views.ts";
import { plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Fact } from "../parts/fact.tsx";
import { Banner, Icon } from "../parts/marks.tsx";
import { StartForm } from "../parts/start-form.tsx";
import { Loaded, Section, Some } from "../parts/states.tsx";
import { SweepList, sweepsPollMs } from "../parts/sweep-list.tsx";
import { Brief, Prose, Time } from "../parts/text.tsx";
import { WriteButton } from "../parts/write-button.tsx";
import { useTitle } from "../router.ts";

const recentSweeps = 6;
const urgencyTones = { broken: "bad", blocked: "warn", ready: "good" } as const;
const urgencyWords = { broken: "Broken", blocked: "Blocked", ready: "Ready" };

export function OverviewPage() {
  useTitle("Overview");
  const overview = useApi<Overview>("/overview", ({ sources }) => (sources.checking > 0 ? 1000 : 5000));
  const recent = useApi<{ sweeps: SweepView[] }>(`/sweeps?limit=${recentSweeps + 1}`, sweepsPollMs);
  const data = overview.data && recent.data && { ...overview.data, ...recent.data };
  const reload = async () => void (await Promise.all([overview.reload(), recent.reload()]));
  return (
    <Loaded from={{ data, error: overview.error ?? recent.error, reload }}>
      {({ sweeps, ...overview }) => (
        <>
          {overview.mood === "waiting" ? <Inbox concerns={overview.inbox} /> : <Calm overview={overview} />}
          <div class="columns">
            <Section title="Recent sweeps" note={sweeps.length > recentSweeps && <a href="/sweeps">See all</a>}>
              <SweepList sweeps={sweeps.slice(0, recentSweeps)} />
            </Section>
            <div>
              <InService promoted={overview.promoted} />
              <StartForm overview={overview} />
              {overview.service && <Service service={overview.service} />}
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Inbox({ concerns }: { concerns: Concern[] }) {
  return (
    <>
      <h1>{plural(concerns.length, "thing waits", "things wait")} for you</h1>
      <Some of={concerns} first={20} class="card rows inbox">
        {({ urgency, title, detail, path, sweep }) => (
          <li key={path + title} class="row">
            <Icon tone={urgencyTones[urgency]} label={urgencyWords[urgency]} />
            <div>
              <strong>{path ? <a href={path}>{visible(title)}</a> : visible(title)}</strong>
              <p class="soft">
                <Brief text={detail} most={600} />
              </p>
            </div>
            {sweep && (
              <WriteButton
                path={`/sweeps/${sweep}/dismiss`}
                class="quiet small"
                said={() => "The sweep is off the overview. Its verdict stands."}
              >
                Dismiss
              </WriteButton>
            )}
          </li>
        )}
      </Some>
    </>
  );
}

function Calm({ overview: { mood, sources } }: { overview: Overview }) {
  if (mood === "unjudged") {
    const next = "Take snapshots with `sweepgate capture`, and then run `sweepgate sweep`.";
    return <Banner tone="idle" word="Nothing is judged yet" headline={<Prose text={next} />} />;
  }
  if (mood === "checking") {
    const headline = `The build in service is reading the newest captures of ${plural(sources.checking, "source")}.`;
    return <Banner tone="busy" word="Checking for drift" headline={headline} />;
  }
  const headline = `Nothing waits for you, and no trouble is known in ${plural(sources.total, "source")}.`;
  if (mood === "fine") return <Banner tone="good" word="Everything is fine" headline={headline} />;
  return (
    <Banner tone="idle" word="No trouble is known" headline={headline}>
      <p>
        Too little is known of <a href="/sources">{plural(sources.unproven, "source")}</a> to rule out drift.
      </p>
    </Banner>
  );
}

function InService({ promoted }: Pick<Overview, "promoted">) {
  return (
    <Section title="In service">
      <div class="card padded">
        <strong>{promoted ? visible(promoted.subject) : "No build yet"}</strong>
        {promoted ? (
          <p class="soft">
            <a href="/releases">Release {promoted.release}</a>, {promoted.kind}
            {promoted.by && ` by ${promoted.by}`} <Time at={promoted.at} />
            {promoted.reason && `: ${visible(promoted.reason)}`}
          </p>
        ) : (
          <p class="soft">Promote a passed sweep to make its candidate the baseline.</p>
        )}
      </div>
    </Section>
  );
}

function Service({ service: { schedules, jobs, workers, redis, batches, alerts } }: { service: DaemonStatus }) {
  const running = jobs.filter((job) => job.running).length;
  const next = schedules.toSorted((a, b) => a.nextAt.localeCompare(b.nextAt));
  const crew = workers.map(({ name, processes }) => `${name} (${plural(processes, "process", "processes")})`);
  const facts = {
    Queue: jobs.length === 0 ? "Empty" : `${running} running, ${jobs.length - running} waiting`,
    Batches: redis !== "unused" && `${batches} pending`,
    Workers: redis === "unused" ? "None: the daemon parses" : crew.join(", ") || "None",
    Redis: redis !== "unused" && (redis === "up" ? "Up" : "Down"),
    Alerts:
      alerts.webhook === "unset"
        ? "Only logged: `SLACK_WEBHOOK_URL` is not set"
        : `${alerts.undelivered} undelivered${alerts.refused > 0 ? `, ${alerts.refused} refused by Slack` : ""}`,
  };
  return (
    <>
      <Section title="Next runs">
        {/* A capture for each source would push the sweeps out of sight. */}
        <Some
          of={next.toSorted((a, b) => Number(b.name.startsWith("sweep")) - Number(a.name.startsWith("sweep")))}
          first={4}
        >
          {({ name, nextAt }) => (
            <li key={name} class="row tight">
              <div>{name}</div>
              <Time at={nextAt} />
            </li>
          )}
        </Some>
      </Section>
      <Section title="Service">
        <dl class="card padded facts">
          {Object.entries(facts).map(([name, text]) => text && <Fact key={name} name={name} text={text} />)}
        </dl>
      </Section>
    </>
  );
}
