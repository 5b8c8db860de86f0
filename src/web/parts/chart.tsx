import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

export interface ChartPoint {
  value: number;
  /** Shown for the bar that was touched last, and read out. */
  label: string;
  isBad: boolean;
}

interface Props {
  title: string;
  points: ChartPoint[];
  /** The value of a full bar. By default, the largest. */
  top?: number;
  /** Words for the top of the scale, and for the first and the last point. Without them it is a small chart. */
  axes?: { top: string; first: string; last: string };
  /** In place of the plain list of the points. */
  children?: ComponentChildren;
}

/** A bar for each point, from zero. A bad one is striped, besides its colour. */
export function Bars({ title, points, top = Math.max(...points.map(({ value }) => value)), axes, children }: Props) {
  const [picked = points.length - 1, setPicked] = useState<number>();
  function pick({ currentTarget, clientX }: PointerEvent) {
    const bars = [...(currentTarget as Element).children].map((bar) => bar.getBoundingClientRect());
    const distances = bars.map(({ x, width }) => Math.abs(x + width / 2 - clientX));
    setPicked(distances.indexOf(Math.min(...distances)));
  }
  const summary = `${title}. ${points
    .slice(-5)
    .map(({ label }) => label)
    .join("; ")}`;
  return (
    <figure class={axes ? "chart" : "chart small"}>
      {axes && <span class="scale">{axes.top}</span>}
      <div class="bars" role="img" aria-label={summary} onPointerDown={axes && pick} onPointerMove={axes && pick}>
        {points.map(({ value, isBad }, place) => (
          <span
            key={place}
            class={isBad ? "bad" : undefined}
            data-picked={axes && place === picked}
            style={{ height: `${(value / (top || 1)) * 100}%` }}
          />
        ))}
      </div>
      {axes && (
        <figcaption>
          <span>{axes.first}</span>
          {points.length > 1 && <span>{axes.last}</span>}
        </figcaption>
      )}
      {axes && <p class="picked">{points[picked]?.label}</p>}
      {axes && points.length > 1 && (
        <details>
          <summary>All as a list</summary>
          {children ?? (
            <ul>
              {points.toReversed().map(({ label }, place) => (
                <li key={place}>{label}</li>
              ))}
            </ul>
          )}
        </details>
      )}
    </figure>
  );
}

/** A share from 0 to 1, beside its number. */
export function Meter({ value }: { value: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${value * 100}%` }} />
    </span>
  );
}
