import type { FieldPoint } from "../../core/review/views.ts";
import { clip, formatCount, visible } from "../../core/text/words.ts";
import { Icon } from "./marks.tsx";
import { dayOf, share } from "./text.tsx";

/** A field in each of a source's latest captures: the share of each value, or else its level and how filled it is. */
export function FieldHistory({ field, points }: { field: string; points: FieldPoint[] }) {
  const hasLevel = points.some(({ median }) => median !== undefined);
  const hasStates = !hasLevel && points.every(({ states }) => states);
  const states = hasStates ? [...new Set(points.flatMap(({ states = {} }) => Object.keys(states)))] : [];
  const columns: Record<string, ((point: FieldPoint) => string) | false> = {
    ...Object.fromEntries(
      states.map((state) => [
        state,
        (point: FieldPoint) => share(new Map(Object.entries(point.states ?? {})).get(state) ?? 0, point.records),
      ]),
    ),
    Median: hasLevel && (({ median }) => (median === undefined ? "none" : formatCount(median))),
    Distinct: !hasStates && (({ distinct }) => formatCount(distinct)),
    Filled: ({ filled, records }) => share(filled, records),
  };
  const shown = Object.entries(columns).flatMap(([name, cell]) => (cell ? [{ name, cell }] : []));
  return points.length === 0 ? null : (
    <div class="sheet history">
      <table aria-label={`${field} over time`}>
        <thead>
          <tr>
            <th scope="col">{visible(field)} over time</th>
            {shown.map(({ name }) => (
              <th key={name} scope="col">
                {visible(clip(name, 24))}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {points.map((point) => (
            <tr key={point.at} class={point.drifted ? "drifted" : undefined}>
              <th scope="row">
                {dayOf(point.at)} {point.drifted && <Icon tone="warn" label="Drifted" />}
              </th>
              {shown.map(({ name, cell }) => (
                <td key={name}>{cell(point)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
