import type { Group, NewSource, Redesign, Report } from "../../../core/model/report.ts";
import type { EvidenceView } from "../../../core/review/views.ts";
import { formatCount, listSome, plural, visible } from "../../../core/text/words.ts";
import { useApi } from "../../api.ts";
import { InlineDiff } from "../../parts/diff.tsx";
import { Fact } from "../../parts/fact.tsx";
import { Icon } from "../../parts/marks.tsx";
import { FillRates } from "../../parts/rates.tsx";
import { RecordTable } from "../../parts/records.tsx";
import { Loaded, Section, Some } from "../../parts/states.tsx";
import { dayOf, Prose } from "../../parts/text.tsx";
import { AcceptButton } from "./accept.tsx";
import type { Place } from "./filter.tsx";
import { GroupCard } from "./group.tsx";

/** The groups that stand in this section, and so in no other. */
export function groupsOfSources({ sources, groups }: Report): (string | null)[] {
  const ofNew = sources.new.map(({ source }) => groups.find((group) => group.source === source)?.id ?? null);
  return [...ofNew, ...[...sources.removed, ...sources.redesigned].map(({ group }) => group)];
}

/** The sources that the change adds, removes or follows through a redesign, with their records. `groups` fit the filter. */
export function SourcesSection({
  report: { id, sources },
  groups,
  place,
}: {
  report: Report;
  groups: Group[];
  place: Place;
}) {
  const isWanted = (source: string) => !place.field && !place.kind && [source, ""].includes(place.source);
  const groupWith = (wanted: string | null) => groups.find((group) => group.id === wanted);
  const cards = [
    ...sources.redesigned.flatMap((redesign) => {
      const [group, title] = [groupWith(redesign.group), `${redesign.source} was redesigned`];
      if (!group) {
        return isWanted(redesign.source) ? (
          <li key={title} class="card">
            <h3 class="padded">{title}</h3>
            <Redesigned redesign={redesign} />
          </li>
        ) : (
          []
        );
      }
      return (
        <GroupCard key={title} sweep={id} group={group} place={place} title={title}>
          <Redesigned redesign={redesign} />
        </GroupCard>
      );
    }),
    ...sources.removed.flatMap(({ source, group: named }) => {
      const group = groupWith(named);
      return group ? (
        <GroupCard key={named} sweep={id} group={group} place={place} title={`${source} is removed`}>
          <Removed sweep={id} group={group} />
        </GroupCard>
      ) : (
        []
      );
    }),
    ...sources.new
      .filter(({ source }) => isWanted(source) || groups.some((group) => group.source === source))
      .map((added) => (
        <Added
          key={added.source}
          sweep={id}
          added={added}
          group={groups.find(({ source }) => source === added.source)}
        />
      )),
  ];
  return cards.length === 0 ? null : (
    <Section title="Sources" id="sources" note="New, removed and redesigned">
      <Some of={cards} class="stack">
        {(card) => card}
      </Some>
    </Section>
  );
}

function Added({
  sweep,
  added: { source, pages, records, fillRates, examples, faults },
  group,
}: {
  sweep: string;
  added: NewSource;
  group?: Group;
}) {
  const isOpen = group?.standing === "sideEffect";
  return (
    <li class="card group" id={group?.id} tabIndex={-1}>
      <header>
        <Icon tone={faults.length > 0 || isOpen ? "bad" : "good"} />
        <div>
          <h3>{source} is new</h3>
          <p class="soft">
            {plural(records, "record")} on {plural(pages, "page")}
          </p>
        </div>
        {isOpen && faults.length === 0 && <AcceptButton ids={[group.id]} />}
      </header>
      <div class="pattern">
        {faults.map(({ fault, snapshot }) => (
          <p key={fault} class="bad-text">
            <Prose text={fault} /> <a href={`/sweeps/${sweep}/snapshots/${snapshot}`}>Evidence</a>
          </p>
        ))}
        <RecordTable records={examples} />
        {records > 0 && <h4>Fill rates</h4>}
        {records > 0 && <FillRates rates={Object.entries(fillRates).map(([field, now]) => ({ field, now }))} />}
      </div>
    </li>
  );
}

function Removed({ sweep, group: { examples } }: { sweep: string; group: Group }) {
  const loading = useApi<EvidenceView>(examples[0] ? `/sweeps/${sweep}/snapshots/${examples[0].snapshot}` : null);
  return (
    <div class="pattern">
      <h4>Some records that only the baseline gives</h4>
      <Loaded from={loading}>
        {({ outcomes }) => <RecordTable records={outcomes.baseline.records.slice(0, 3)} />}
      </Loaded>
    </div>
  );
}

function Redesigned({
  redesign: { since, before, after, fieldsLost, fieldsGained, typesChanged, inBoth },
}: {
  redesign: Redesign;
}) {
  return (
    <div class="pattern">
      <dl class="facts redesign">
        <Fact name="New since" text={dayOf(since)} />
        <Fact
          name="Records"
          text={`${formatCount(before.records)} before, ${formatCount(after.records)} after, ${formatCount(inBoth.records)} in both`}
        />
        <Fact
          name="Fields lost"
          class={fieldsLost.length > 0 ? "bad-text" : undefined}
          text={listSome(fieldsLost, 10) || "None"}
        />
        {fieldsGained.length > 0 && <Fact name="Fields gained" text={listSome(fieldsGained, 10)} />}
        {typesChanged.length > 0 && <Fact name="Types changed" class="bad-text" text={listSome(typesChanged, 10)} />}
      </dl>
      {inBoth.differ.map((change) => (
        <p key={change.field} class="soft">
          {visible(change.field ?? "")} differs in {formatCount(change.records)} of those in both:{" "}
          <InlineDiff change={change} />
        </p>
      ))}
      <h4>The baseline, on the last old pages</h4>
      <RecordTable records={before.examples} />
      <h4>The candidate, on the first new pages</h4>
      <RecordTable records={after.examples} />
    </div>
  );
}
