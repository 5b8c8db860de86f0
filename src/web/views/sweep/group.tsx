import { useState } from "preact/hooks";
import { type ChangeLine, showValue } from "../../../core/model/change.ts";
import type { Group } from "../../../core/model/report.ts";
import type { ChangePage } from "../../../core/review/views.ts";
import { groupCause, groupSize, groupSources } from "../../../core/text/phrases.ts";
import { formatCount, plural, visible } from "../../../core/text/words.ts";
import { useApi } from "../../api.ts";
import { Diff, InlineDiff } from "../../parts/diff.tsx";
import { Icon } from "../../parts/marks.tsx";
import { Loaded } from "../../parts/states.tsx";
import { withQuery } from "../../router.ts";
import type { Filter } from "./filter.tsx";

export const standingTones = { sideEffect: "bad", unstable: "warn", intended: "good" } as const;
const pageSize = 20;

interface Props {
  sweep: string;
  group: Group;
  filter: Filter;
  onAccept(): void;
}

export function GroupCard({ sweep, group, filter, onAccept }: Props) {
  const { id, title, standing, erratic, hidesRecords } = group;
  return (
    <li class="card group" id={id} tabIndex={-1}>
      <header>
        <Icon tone={standingTones[standing]} />
        <div>
          <h3>
            {visible(title)} {hidesRecords && <span class="tag">hides records</span>}
          </h3>
          <p class="soft">
            {groupSize(group)} in {groupSources(group)} · <code>{id}</code>
          </p>
        </div>
        {standing === "sideEffect" && !erratic && (
          <button type="button" data-key="a" onClick={onAccept}>
            Accept…
          </button>
        )}
      </header>
      <Pattern group={group} />
      <Changes sweep={sweep} group={group} filter={filter} />
    </li>
  );
}

/** Counts of old -> new say something only where a pair repeats. */
function Pattern({ group }: { group: Group }) {
  const { erratic, standing } = group;
  const values = group.values.filter(({ changes }) => changes > 1);
  const otherValues = values.reduce((rest, { changes }) => rest - changes, group.changes);
  const repeats = values.length > 0;
  const notes = standing === "intended" ? [] : groupCause(group);
  if (erratic) notes.push("no intent can cover it: make the value steady, or list its field under compare.ignore");
  return !repeats && notes.length === 0 ? null : (
    <div class="pattern">
      {repeats && (
        <ul class="values">
          {values.map((value, place) => (
            <li key={place}>
              <b>{formatCount(value.changes)} ×</b> <InlineDiff change={{ ...value, kind: group.kind }} />
            </li>
          ))}
          {otherValues > 0 && (
            <li class="soft">
              <b>{formatCount(otherValues)} ×</b> other values
            </li>
          )}
        </ul>
      )}
      {notes.map((note) => (
        <p key={note} class="soft sentence">
          {visible(note)}
        </p>
      ))}
    </div>
  );
}

/** A few examples, or one page of all the changes. */
function Changes({ sweep, group, filter }: Omit<Props, "onAccept">) {
  const { source } = filter;
  // Where each page so far began. Empty while the examples are shown.
  const [starts, setStarts] = useState<(number | undefined)[]>([]);
  const isPaged = starts.length > 0;
  const total = source ? (group.sources.find((each) => each.source === source)?.changes ?? 0) : group.changes;
  const examples = group.examples.filter((change) => !source || change.source === source);
  const query = { group: group.id, source, limit: isPaged ? pageSize : 3, after: starts.at(-1) };
  const loading = useApi<ChangePage>(
    isPaged || examples.length === 0 ? withQuery(`/sweeps/${sweep}/changes`, query) : null,
  );
  const page = isPaged || examples.length === 0 ? loading : { ...loading, data: { changes: examples, next: null } };

  function turn(next: typeof starts) {
    setStarts(next);
    const card = document.getElementById(group.id);
    card?.focus({ preventScroll: true });
    if (isPaged) card?.scrollIntoView();
  }
  const first = (starts.length - 1) * pageSize;
  return (
    <Loaded<{ changes: ChangeLine[]; next: number | null }> from={page}>
      {({ changes, next }) => (
        <>
          <ul class="changes">
            {changes.map((change, place) => (
              <ChangeRow key={place} sweep={sweep} change={change} filter={filter} />
            ))}
          </ul>
          {isPaged ? (
            <footer>
              <span class="soft">
                {formatCount(first + 1)} to {formatCount(first + changes.length)} of {formatCount(total)}
              </span>
              <button type="button" class="small" onClick={() => turn(starts.slice(0, -1))}>
                {starts.length > 1 ? "Previous" : "Only examples"}
              </button>
              {next !== null && (
                <button type="button" class="small" onClick={() => turn([...starts, next])}>
                  Next
                </button>
              )}
            </footer>
          ) : (
            total > changes.length && (
              <footer>
                <button type="button" class="quiet" onClick={() => turn([undefined])}>
                  See all {plural(total, "change")}
                </button>
              </footer>
            )
          )}
        </>
      )}
    </Loaded>
  );
}

function ChangeRow({ sweep, change, filter }: { sweep: string; change: ChangeLine; filter: Filter }) {
  const { snapshot, source, key, group, baselineIndex: baseline, candidateIndex: candidate } = change;
  const evidence = withQuery(`/sweeps/${sweep}/snapshots/${snapshot}`, { baseline, candidate, group, ...filter });
  const record = Object.entries(key).map(([field, value]) => `${visible(field)} ${showValue(value, 60)}`);
  return (
    <li>
      <p>
        <span class="soft">{[source, ...record].join(" · ")}</span>
        {/* So that the browser's Back returns to this group. */}
        <a href={evidence} data-key="e" onClick={() => history.replaceState(null, "", `#${group}`)}>
          Evidence
        </a>
      </p>
      <Diff change={change} />
    </li>
  );
}
