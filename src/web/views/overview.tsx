import { concernsOf } from "../../core/review/attention.ts";
import type { Overview, ServiceView, SweepView } from "../../core/review/views.ts";
import { plural, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Fact } from "../parts/fact.tsx";
import { Banner } from "../parts/marks.tsx";
import { StartForm } from "../parts/start-form.tsx";
import { Loaded, Section, Some } from "../parts/states.tsx";
import { SweepList, sweepsPollMs } from "../parts/sweep-list.tsx";
import { Prose, Time } from "../parts/text.tsx";
import { useTitle } from "../router.ts";
import { TroubleBadge } from "./sources.tsx";

export function OverviewPage() {
  useTitle("Overview");
  const overview = useApi<Overview>("/overview", () => 5000);
  const recent = useApi<{ sweeps: SweepView[] }>("/sweeps?limit=100", sweepsPollMs);
  const data = overview.data && recent.data && { ...overview.data, ...recent.data };
  const reload = async () => void (await Promise.all([overview.reload(), recent.reload()]));
  return (
    <Loaded from={{ data, error: overview.error ?? recent.error, reload }}>
      {({ sweeps, ...overview }) => (
        <>
          <Summary overview={overview} sweeps={sweeps} />
          <div class="columns">
            <div>
              <Section title="Recent sweeps" note={sweeps.length > 6 && <a href="/sweeps">See all</a>}>
                <SweepList sweeps={sweeps.slice(0, 6)} />
              </Section>
              <TroubledSources troubled={overview.sources.troubled} />
            </div>
            <div>
              <Promoted promoted={overview.promoted} />
              <StartForm overview={overview} />
              {overview.service && <Service service={overview.service} />}
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}

function Summary({ overview, sweeps }: { overview: Overview; sweeps: SweepView[] }) {
  const concerns = concernsOf(overview, sweeps);
  if (concerns.length > 0) {
    return (
      <Banner tone="warn" word={`${plural(concerns.length, "thing needs", "things need")} a look`}>
        <ul class="reasons">
          {concerns.map(({ sentence, path }) => (
            <li key={sentence}>
              <Prose text={sentence} /> {path && <a href={path}>Open</a>}
            </li>
          ))}
        </ul>
      </Banner>
    );
  }
  if (!sweeps.some(({ verdict }) => verdict !== null)) {
    const next = "Take snapshots with `sweepgate capture`, and then start a sweep.";
    return <Banner tone="idle" word="Nothing is judged yet" headline={<Prose text={next} />} />;
  }
  const headline = `No sweep waits for a decision, and no trouble is known in ${plural(overview.sources.total, "source")}.`;
  const { unproven } = overview.sources;
  if (unproven > 0) {
    return (
      <Banner tone="idle" word="No trouble is known" headline={headline}>
        <p>
          Too little is known of {plural(unproven, "source")} to rule out drift. <a href="/sources">Open</a>
        </p>
      </Banner>
    );
  }
  return <Banner tone="good" word="Everything is fine" headline={headline} />;
}

function TroubledSources({ troubled }: { troubled: Overview["sources"]["troubled"] }) {
  return troubled.length === 0 ? null : (
    <Section title="Sources that need attention">
      <Some of={troubled} first={6}>
        {({ id, trouble }) => (
          <li key={id}>
            <a class="row" href={`/sources/${encodeURIComponent(id)}`}>
              <TroubleBadge trouble={trouble} />
              <div>
                <strong>{id}</strong>
                <p class="soft">{visible(trouble.sentence)}</p>
              </div>
            </a>
          </li>
        )}
      </Some>
    </Section>
  );
}

function Promoted({ promoted }: Pick<Overview, "promoted">) {
  return (
    <Section title="Promoted build">
      <div class="card padded">
        <strong>{promoted ? visible(promoted.subject) : "None yet"}</strong>
        {promoted ? (
          <p class="soft">
            {promoted.sweep ? (
              <a href={`/sweeps/${promoted.sweep}`}>Promoted</a>
            ) : promoted.kind === "pinned" ? (
              "Pinned"
            ) : (
              "Rolled back"
            )}{" "}
            <Time at={promoted.at} />
            {promoted.reason && `${promoted.kind === "overridden" ? ", by override" : ""}: ${visible(promoted.reason)}`}
          </p>
        ) : (
          <p class="soft">Promote a passed sweep to make its candidate the baseline.</p>
        )}
      </div>
    </Section>
  );
}

function Service({ service: { schedules, jobs, workers, redis, batches, alerts } }: { service: ServiceView }) {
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
          {({ name, expression, nextAt }) => (
            <li key={name} class="row tight" title={expression}>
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
