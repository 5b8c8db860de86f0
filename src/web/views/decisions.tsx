import type { Decision } from "../../core/review/views.ts";
import { clip, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Badge, type Tone } from "../parts/marks.tsx";
import { Empty, Loaded, Some } from "../parts/states.tsx";
import { Command, Time } from "../parts/text.tsx";
import { UndoButton } from "../parts/write-button.tsx";
import { useTitle } from "../router.ts";
import { useIsDaemon } from "../session.ts";

const tones: Partial<Record<Decision["kind"], Tone>> = { promoted: "good", overridden: "warn", "rolled back": "warn" };

export function DecisionsPage() {
  useTitle("Decisions");
  const list = useApi<{ decisions: Decision[] }>("/decisions?limit=1000");
  return (
    <>
      <h1>Decisions</h1>
      <Loaded from={list}>
        {({ decisions }) =>
          decisions.length > 0 ? (
            <DecisionList decisions={decisions} />
          ) : (
            <Empty title="Nothing is decided yet">
              Open <a href="/sweeps">a sweep</a> to accept its changes or to promote it, or run{" "}
              <Command text="sweepgate accept latest" />. Each decision is kept here, with who made it.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

/** Decisions on the sweep `here` need no link to it. */
export function DecisionList({ decisions, here }: { decisions: Decision[]; here?: string }) {
  return (
    <Some of={decisions} first={50} class="card rows decisions">
      {(decision) => (
        <DecisionRow key={decision.at + decision.kind + decision.subject} decision={decision} here={here} />
      )}
    </Some>
  );
}

function DecisionRow({ decision, here }: { decision: Decision; here?: string }) {
  const { kind, at, sweep, subject, path, release, reason, by, undo, undone } = decision;
  // The golden file is in a checkout, where only `sweepgate ui` is.
  const isOutOfReach = useIsDaemon() && kind === "labelled";
  const name = visible(clip(subject, 200));
  return (
    <li class={undone ? "row undone" : "row"}>
      <Badge tone={tones[kind] ?? "idle"}>{kind}</Badge>
      <div>
        <strong>{path ? <a href={path}>{name}</a> : name}</strong>
        {reason && <p>{visible(reason)}</p>}
        <p class="about">
          <span>
            {by && `By ${visible(by)}, `}
            <Time at={at} />
          </span>
          {release && <a href="/releases">Release {release}</a>}
          {sweep && sweep !== here && <a href={`/sweeps/${sweep}`}>Sweep {sweep}</a>}
          {undone && (
            <span class="tag">
              undone{undone.by && ` by ${visible(undone.by)}`} <Time at={undone.at} />
            </span>
          )}
        </p>
      </div>
      {undo && !isOutOfReach && <UndoButton path={undo} />}
    </li>
  );
}
