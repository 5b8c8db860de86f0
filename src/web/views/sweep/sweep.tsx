import { useContext } from "preact/hooks";
import type { Report } from "../../../core/model/report.ts";
import type { SweepView } from "../../../core/review/answers.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { useApi } from "../../api.ts";
import { Banner, toneOf } from "../../parts/marks.tsx";
import { Loaded } from "../../parts/states.tsx";
import { buildsOf, isUnfinished, progressWords } from "../../parts/sweep-list.tsx";
import { Prose, Time } from "../../parts/text.tsx";
import { WriteButton } from "../../parts/write-button.tsx";
import { useTitle } from "../../router.ts";
import { Session } from "../../session.ts";
import { Review } from "./review.tsx";

export function SweepPage({ id, query }: { id: string; query: URLSearchParams }) {
  const loading = useApi<SweepView>(`/sweeps/${id}`, (sweep) => (isUnfinished(sweep) ? 500 : undefined));
  const { data } = loading;
  useTitle(data ? `${data.verdict ?? data.state}: ${buildsOf(data)}` : "Sweep");
  return (
    <Loaded from={loading}>
      {(sweep) => (
        <>
          <About sweep={sweep} />
          {sweep.report ? <Judged sweep={sweep} report={sweep.report} query={query} /> : <Unjudged sweep={sweep} />}
        </>
      )}
    </Loaded>
  );
}

/** A verdict is never shown without what was decided since, such as a rollback. */
function Judged({ sweep, report, query }: { sweep: SweepView; report: Report; query: URLSearchParams }) {
  const loading = useApi<SweepDecisions>(`/sweeps/${sweep.id}/decisions`);
  return (
    <Loaded from={loading}>
      {(decided) => <Review sweep={sweep} report={report} decided={decided} query={query} />}
    </Loaded>
  );
}

function About({ sweep }: { sweep: SweepView }) {
  const { id, name, report, createdAt, lastStep } = sweep;
  const { planned = 0, quarantined = 0, retired = 0 } = report?.snapshots ?? {};
  return (
    <div class="about">
      <strong>{buildsOf(sweep)}</strong>
      <span>
        {name ?? "Sweep"} {id}
      </span>
      {report && <span>{plural(planned, "snapshot")}</span>}
      {quarantined > 0 && <span>{quarantined} quarantined and left out</span>}
      {retired > 0 && <span>{retired} retired and left out</span>}
      <Time at={createdAt} />
      {lastStep && <a href={`/sweeps/${lastStep}`}>Judged again in steps: see the last</a>}
      {report?.partial && <span class="tag">partial: {visible(report.limitedBy.join(" "))}</span>}
    </div>
  );
}

function Unjudged({ sweep }: { sweep: SweepView }) {
  const { id, state, progress, error, by, trigger } = sweep;
  const { caller, isDaemon } = useContext(Session);
  // A command's sweep is cancelled where commands run, and a daemon's by the daemon.
  const isInReach = isDaemon === (trigger !== "cli");
  if (!isUnfinished(sweep)) {
    return (
      <Banner tone={toneOf(sweep)} word={state} headline="It ended without a verdict.">
        {error && <Prose text={error} />}
        <div class="actions">
          <a class="button" href="/sweeps">
            Start another
          </a>
        </div>
      </Banner>
    );
  }
  return (
    <Banner tone={toneOf(sweep)} word={state}>
      <p class="headline">{progressWords(sweep)}</p>
      {progress?.total ? (
        <progress aria-label="Progress" value={progress.done} max={progress.total} />
      ) : (
        <progress key="waiting" aria-label="Progress" />
      )}
      {isInReach && (
        <div class="actions">
          <WriteButton
            path={`/sweeps/${id}/cancel`}
            scope={caller?.name === by || !isDaemon ? "sweep" : "decide"}
            said={() => "The sweep is cancelled."}
          >
            Cancel the sweep
          </WriteButton>
        </div>
      )}
    </Banner>
  );
}
