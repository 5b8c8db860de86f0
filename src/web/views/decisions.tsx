import type { Decision } from "../../core/review/views.ts";
import { visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Badge } from "../parts/marks.tsx";
import { Empty, Loaded, Some } from "../parts/states.tsx";
import { Time } from "../parts/text.tsx";
import { useTitle } from "../router.ts";

const tones = {
  accepted: "idle",
  pinned: "idle",
  promoted: "good",
  overridden: "warn",
  "rolled back": "warn",
} as const;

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
              Open <a href="/sweeps">a sweep</a> to accept a group or promote a build. Each is kept here with its
              reason.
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
    <Some of={decisions} first={50}>
      {({ kind, at, sweep, subject, reason }) => (
        <li key={at + subject} class="row">
          <Badge tone={tones[kind]}>{kind}</Badge>
          <div>
            <strong>{visible(subject)}</strong>{" "}
            {sweep && sweep !== here && (
              <span class="soft">
                in <a href={`/sweeps/${sweep}`}>{sweep}</a>
              </span>
            )}
            {reason && <p class="soft">{visible(reason)}</p>}
          </div>
          <Time at={at} />
        </li>
      )}
    </Some>
  );
}
