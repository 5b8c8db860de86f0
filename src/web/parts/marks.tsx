import type { ComponentChildren } from "preact";
import type { Verdict } from "../../core/model/report.ts";
import type { SweepView } from "../../core/review/answers.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "idle";

/** Each tone has a shape of its own, so that colour never speaks alone. */
const shapes: Record<Tone, string> = {
  good: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M5.2 8.2l2 2 3.6-4.2",
  bad: "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM5.8 5.8l4.4 4.4m0-4.4-4.4 4.4",
  warn: "M8 1.8 14.7 14H1.3zM8 6.3v3.4m0 2v.1",
  busy: "M8 1.5A6.5 6.5 0 1 1 1.5 8",
  idle: "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M5.5 8h5",
};

export const verdictTones: Record<Verdict, Tone> = { pass: "good", fail: "bad", inconclusive: "warn" };
const stateTones = {
  queued: "idle",
  running: "busy",
  done: "idle",
  error: "bad",
  cancelled: "idle",
  skipped: "idle",
} as const;

export function toneOf({ verdict, state, undone }: SweepView): Tone {
  if (undone) return "warn";
  return verdict ? verdictTones[verdict] : stateTones[state];
}

export function Icon({ tone, label }: { tone: Tone; label?: string }) {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={shapes[tone]} />
    </svg>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      <Icon tone={tone} />
      <span>{children}</span>
    </span>
  );
}

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={verdictTones[verdict]}>{verdict}</Badge>;
}

/** What a view has to say, first and largest. */
export function Banner(props: {
  tone: Tone;
  word: string;
  headline?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <section class={`banner ${props.tone}`}>
      <div aria-live="polite">
        <h1>
          <Icon tone={props.tone} />
          <span>{props.word}</span>
        </h1>
        {props.headline && <p class="headline">{props.headline}</p>}
      </div>
      {props.children}
    </section>
  );
}
