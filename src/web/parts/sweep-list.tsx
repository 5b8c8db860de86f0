import type { SweepView } from "../../core/review/answers.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import { stepNames } from "../../core/text/phrases.ts";
import { formatCount, visible } from "../../core/text/words.ts";
import { Badge, toneOf } from "./marks.tsx";
import { Empty, Some } from "./states.tsx";
import { Brief, Command, Time } from "./text.tsx";

export function isUnfinished({ state }: SweepView): boolean {
  return state === "queued" || state === "running";
}

export function sweepsPollMs({ sweeps }: { sweeps: SweepView[] }): number {
  return sweeps.some(isUnfinished) ? 1000 : 10_000;
}

export function progressWords({ state, progress }: SweepView): string {
  if (!progress) return state === "queued" ? "Waiting for its turn…" : "Under way…";
  const { step, done, total } = progress;
  return total > 0 ? `${stepNames[step]}: ${formatCount(done)} of ${formatCount(total)}` : `${stepNames[step]}…`;
}

export function buildsOf({ baseline, candidate, name, id }: SweepView): string {
  return visible(baseline && candidate ? `${nameOfBuild(baseline)} → ${nameOfBuild(candidate)}` : (name ?? id));
}

export function SweepList({ sweeps }: { sweeps: SweepView[] }) {
  if (sweeps.length === 0) {
    return (
      <Empty title="No sweeps yet">
        Start one with <Command text="sweepgate sweep" />.
      </Empty>
    );
  }
  return (
    <Some of={sweeps} first={30}>
      {(sweep) => (
        <li key={sweep.id}>
          <a class="row" href={`/sweeps/${sweep.id}`}>
            {/* A repair changes records on purpose, so it fails until a person has looked. */}
            {sweep.trigger === "repair" && sweep.verdict === "fail" && !sweep.promoted ? (
              <Badge tone="warn">to review</Badge>
            ) : (
              <Badge tone={toneOf(sweep)}>{sweep.verdict ?? sweep.state}</Badge>
            )}
            <div>
              <strong>{buildsOf(sweep)}</strong> {sweep.name && sweep.baseline && <span class="tag">{sweep.name}</span>}{" "}
              {sweep.trigger === "repair" && <span class="tag">repair</span>}{" "}
              {sweep.promoted && <span class="tag">{sweep.undone ? "rolled back" : "promoted"}</span>}
              <p class="soft">
                {isUnfinished(sweep) ? progressWords(sweep) : <Brief text={sweep.headline ?? sweep.error ?? ""} />}
              </p>
            </div>
            <Time at={sweep.createdAt} />
          </a>
        </li>
      )}
    </Some>
  );
}
