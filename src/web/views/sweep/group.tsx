import type { ComponentChildren } from "preact";
import type { Group } from "../../../core/model/report.ts";
import { changesIn } from "../../../core/review/filter.ts";
import { groupCause, groupSize, groupSources } from "../../../core/text/phrases.ts";
import { formatCount, plural, visible } from "../../../core/text/words.ts";
import { InlineDiff } from "../../parts/diff.tsx";
import { Icon } from "../../parts/marks.tsx";
import { AcceptButton } from "./accept.tsx";
import { Changes } from "./changes.tsx";
import type { Place } from "./filter.tsx";
import { MadeUpTag } from "./made-up.tsx";

export const standingTones = { sideEffect: "bad", unstable: "warn", intended: "good" } as const;

interface Props {
  sweep: string;
  group: Group;
  place: Place;
  /** For a source's removal or redesign: its own words, and what it shows above its changes. */
  title?: string;
  children?: ComponentChildren;
}

export function GroupCard({ sweep, group, place, title = group.title, children }: Props) {
  const { id, standing, erratic, hidesRecords, whatIf } = group;
  const changes = changesIn(group, place);
  const isWhole = changes === group.changes;
  const size = isWhole
    ? `${groupSize(group)} in ${groupSources(group)}`
    : `${plural(changes, "change")} in ${place.source}, of ${formatCount(group.changes)}`;
  return (
    <li class="card group" id={id} tabIndex={-1}>
      <header>
        <Icon tone={standingTones[standing]} />
        <div>
          <h3>
            {visible(title)} {hidesRecords && <span class="tag">hides records</span>} {whatIf && <MadeUpTag />}
          </h3>
          <p class="soft">
            {size} · <code>{id}</code>
          </p>
        </div>
        {standing === "sideEffect" && !erratic && (
          <AcceptButton ids={[id]} source={isWhole ? undefined : place.source} />
        )}
      </header>
      {children ?? <Pattern group={group} isWhole={isWhole} />}
      <Changes sweep={sweep} group={group} place={place} />
    </li>
  );
}

/** Counts of old -> new say something only where a pair repeats, and only of the whole group. Then the rare ones matter most. */
function Pattern({ group, isWhole }: { group: Group; isWhole: boolean }) {
  const { erratic, standing, values } = group;
  const otherValues = values.reduce((rest, { changes }) => rest - changes, group.changes);
  const repeats = isWhole && values.some(({ changes }) => changes > 1);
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
