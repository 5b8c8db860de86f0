import { ownEntry } from "../../core/model/collections.ts";
import type { FieldPoint } from "../../core/review/views.ts";
import { clip, formatCount, visible } from "../../core/text/words.ts";
import { Bars } from "./chart.tsx";
import { Icon } from "./marks.tsx";
import { dayOf, share } from "./text.tsx";

interface Props {
  field: string;
  points: FieldPoint[];
}

/** A field in each of a source's latest captures, as a chart of whatever moved most since the last good one. */
export function FieldHistory({ field, points }: Props) {
  const [first, good, last] = [points[0], points.findLast(({ drifted }) => !drifted), points.at(-1)];
  if (!first || !last) return null;
  const moved = ({ of, isShare }: Measure) => {
    const [before, now] = [of(good ?? first), of(last)];
    return Math.abs(now - before) / (isShare ? 1 : Math.max(Math.abs(now), Math.abs(before)) || 1);
  };
  const [{ name, of, isShare }] = measuresOf(points).toSorted((a, b) => moved(b) - moved(a)) as [Measure];
  const show = isShare ? share : formatCount;
  const top = isShare ? 1 : Math.max(...points.map((point) => Math.abs(of(point))));
  const title = `${visible(field)}: ${name}`;
  const bars = points.map((point) => ({
    value: Math.abs(of(point)),
    isBad: point.drifted,
    label: `${dayOf(point.at)}: ${show(of(point))}${point.drifted ? ", drifted" : ""}`,
  }));
  const caption = (point: FieldPoint) => `${dayOf(point.at)}: ${show(of(point))}`;
  return (
    <div class="card padded stack close">
      <h4>{title}</h4>
      <Bars title={title} points={bars} top={top} axes={{ top: show(top), first: caption(first), last: caption(last) }}>
        <FieldTable field={field} points={points} />
      </Bars>
    </div>
  );
}

interface Measure {
  name: string;
  of(point: FieldPoint): number;
  isShare?: true;
}

function measuresOf(points: FieldPoint[]): Measure[] {
  const states = points.every(({ states }) => states) ? points.flatMap(({ states = {} }) => Object.keys(states)) : [];
  const level: Measure = { name: "the median", of: ({ median = 0 }) => median };
  return [
    { name: "the share that is filled", of: ({ filled, records }) => filled / (records || 1), isShare: true },
    ...(points.some(({ median }) => median !== undefined) ? [level] : []),
    ...[...new Set(states)].map(
      (state): Measure => ({
        name: `the share of ${visible(clip(state, 24))}`,
        of: (point) => (ownEntry(point.states, state) ?? 0) / (point.records || 1),
        isShare: true,
      }),
    ),
    ...(states.length === 0 ? [{ name: "distinct values", of: ({ distinct }: FieldPoint) => distinct }] : []),
  ];
}

/** The share of each value, or else the field's level, and how filled it is. */
function FieldTable({ field, points }: Props) {
  const hasLevel = points.some(({ median }) => median !== undefined);
  const hasStates = !hasLevel && points.every(({ states }) => states);
  const states = hasStates ? [...new Set(points.flatMap(({ states = {} }) => Object.keys(states)))] : [];
  const columns: Record<string, ((point: FieldPoint) => string) | false> = {
    ...Object.fromEntries(
      states.map((state) => [state, (point: FieldPoint) => share(ownEntry(point.states, state) ?? 0, point.records)]),
    ),
    Median: hasLevel && (({ median }) => (median === undefined ? "none" : formatCount(median))),
    Distinct: !hasStates && (({ distinct }) => formatCount(distinct)),
    Filled: ({ filled, records }) => share(filled, records),
  };
  const shown = Object.entries(columns).flatMap(([name, cell]) => (cell ? [{ name, cell }] : []));
  return (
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
