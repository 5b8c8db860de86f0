import { useState } from "preact/hooks";
import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Group, Report } from "../../../core/model/report.ts";
import type { SweepView } from "../../../core/review/answers.ts";
import { changesIn, type Filter, fits } from "../../../core/review/filter.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { hasCompared } from "../../../core/text/phrases.ts";
import { formatCount, plural, visible } from "../../../core/text/words.ts";
import { Icon } from "../../parts/marks.tsx";
import { Empty, Section, Some } from "../../parts/states.tsx";
import { Snippet } from "../../parts/text.tsx";
import { useMay } from "../../session.ts";
import { DecisionList } from "../decisions.tsx";
import { type AcceptChoice, AcceptDialog, type Accepting, AskToAccept } from "./accept.tsx";
import { CodeSection, hasCode } from "./code.tsx";
import { DoubtsSection } from "./doubts.tsx";
import { FilterBar, filterOf, placeOf } from "./filter.tsx";
import { GroupCard, standingTones } from "./group.tsx";
import { IntentsSection } from "./intents.tsx";
import { useGroupKeys } from "./keys.ts";
import { WhatIfSection } from "./made-up.tsx";
import { Gaps, ProofSection } from "./proof.tsx";
import { RepairSections } from "./repair.tsx";
import { groupsOfSources, SourcesSection } from "./sources.tsx";
import { VerdictBanner } from "./verdict.tsx";

const firstGroups = 20;

interface Props {
  sweep: SweepView;
  report: Report;
  decided: SweepDecisions;
  query: URLSearchParams;
}

/** A finished sweep. All of it comes from the report, whose size does not follow the number of changes. */
export function Review({ sweep, report, decided, query }: Props) {
  const { seen = "" } = sweep;
  const [accepting, setAccepting] = useState<Accepting>();
  const askToAccept = (choice: AcceptChoice) => setAccepting({ ...choice, report, seen });
  useGroupKeys();

  const place = placeOf(query);
  const filter = filterOf(place);
  const fitting = report.groups.filter((group) => fits(group, filter));
  const ofSources = groupsOfSources(report);
  const isOrdinary = (standing: Group["standing"]) => (group: Group) =>
    group.standing === standing && !ofSources.includes(group.id);
  const [sideEffects, unstable] = [fitting.filter(isOrdinary("sideEffect")), fitting.filter(isOrdinary("unstable"))];
  const hasSideEffects = report.groups.some(isOrdinary("sideEffect"));
  const isAnyOpen = report.groups.some(({ standing }) => standing === "sideEffect");
  // The address may name a group that is far down.
  const isNamed = ({ id }: Group) => id === place.open || `#${id}` === location.hash;
  const cards = (some: Group[]) => (
    <Some of={some} class="stack" first={Math.max(firstGroups, some.findLastIndex(isNamed) + 1)}>
      {(group) => <GroupCard key={group.id + filter.source} sweep={report.id} group={group} place={place} />}
    </Some>
  );
  // What is still to decide comes before what was decided.
  const history = <Decided sweep={report.id} decided={decided} />;

  return (
    <AskToAccept.Provider value={decided.canAccept ? askToAccept : undefined}>
      <VerdictBanner sweep={sweep} report={report} decided={decided} filter={filter} />
      {decided.repair && <RepairSections sweep={report.id} />}
      <div class={hasCompared(report) ? "review" : undefined}>
        {hasCompared(report) && (
          <Outline report={report} filter={filter} groups={[...sideEffects, ...unstable].slice(0, firstGroups)} />
        )}
        <div>
          {!isAnyOpen && history}
          {report.groups.length > 0 && <FilterBar report={report} filter={filter} />}
          <SourcesSection report={report} groups={fitting} place={place} />
          {hasCompared(report) && (hasSideEffects || (!isAnyOpen && waivableIn(report).doubts.length === 0)) && (
            <Section
              title="Side effects"
              id="side-effects"
              note={sideEffects.length > 0 && plural(sideEffects.length, "group")}
            >
              {sideEffects.length > 0 ? cards(sideEffects) : <NoSideEffects areHidden={hasSideEffects} />}
            </Section>
          )}
          <DoubtsSection report={report} source={filter.source} />
          <WhatIfSection report={report} source={filter.source} />
          {unstable.length > 0 && (
            <Section
              title="Unstable"
              note="The baseline disagrees with itself, so these are neither excused nor blamed."
            >
              {cards(unstable)}
            </Section>
          )}
          {isAnyOpen && history}
          <IntentsSection
            intents={report.intents}
            groups={fitting.filter(isOrdinary("intended"))}
            cards={cards}
            isUndone={decided.undoneBy !== null}
          />
          <CodeSection report={report} />
          <Gaps report={report} source={filter.source} />
          {hasCompared(report) && <ProofSection report={report} />}
        </div>
      </div>
      {accepting && (
        <AcceptDialog
          accepting={accepting}
          releasesOnPass={decided.releasesOnPass}
          onClose={() => setAccepting(undefined)}
        />
      )}
    </AskToAccept.Provider>
  );
}

function NoSideEffects({ areHidden }: { areHidden: boolean }) {
  if (areHidden) return <Empty title="None that fit the filter">Clear it to see the others.</Empty>;
  return <Empty title="No side effects">Nothing changed that no intent covers.</Empty>;
}

function Decided({ sweep, decided: { decisions, yaml } }: { sweep: string; decided: SweepDecisions }) {
  const file = `${sweep}.intents.yaml`;
  return decisions.length === 0 ? null : (
    <Section title="Decisions">
      <DecisionList decisions={decisions} here={sweep} />
      {yaml && (
        <>
          <p class="soft">
            This store keeps what was accepted. For sweeps elsewhere, commit{" "}
            <a href={`/api/sweeps/${sweep}/intents.yaml`} download={file}>
              {file}
            </a>{" "}
            as a file of its own in the parser's <code>intents</code> folder.
          </p>
          <details>
            <summary>See that file</summary>
            <Snippet text={yaml} />
          </details>
        </>
      )}
    </Section>
  );
}

function Outline({ report, groups, filter }: { report: Report; groups: Group[]; filter: Filter }) {
  const { sources, madeUp = [], intents, gaps } = report;
  const mayDecide = useMay("decide");
  return (
    <nav class="outline" aria-label="In this sweep">
      {Object.values(sources).flat().length > 0 && <a href="#sources">Sources</a>}
      {groups.length > 0 && <a href="#side-effects">Side effects</a>}
      {groups.map((group) => (
        <a key={group.id} class="inner" href={`#${group.id}`}>
          <Icon tone={standingTones[group.standing]} />
          <span>{visible(group.title)}</span>
          <small>{formatCount(filter.source ? changesIn(group, filter) : group.records)}</small>
        </a>
      ))}
      {waivableIn(report).doubts.length > 0 && <a href="#doubts">Doubts</a>}
      {madeUp.length > 0 && <a href="#what-if">What if</a>}
      {intents.length > 0 && <a href="#intents">Intents</a>}
      {hasCode(report) && <a href="#code">Changed code</a>}
      {gaps.length > 0 && <a href="#gaps">Not fully compared</a>}
      <a href="#proof">Proof</a>
      <p class="keys soft">
        <span>
          <kbd>j</kbd> <kbd>k</kbd> next, previous
        </span>
        <span>
          <kbd>e</kbd> evidence
        </span>
        {mayDecide && (
          <span>
            <kbd>a</kbd> accept
          </span>
        )}
      </p>
    </nav>
  );
}
