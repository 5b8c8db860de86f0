import { useState } from "preact/hooks";
import type { Group, Report } from "../../../core/model/report.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { groupSize, hasCompared } from "../../../core/text/phrases.ts";
import { formatCount, plural, visible } from "../../../core/text/words.ts";
import { ask, useApi } from "../../api.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Icon } from "../../parts/marks.tsx";
import { Empty, ErrorNotice, Section, Some } from "../../parts/states.tsx";
import { Snippet } from "../../parts/text.tsx";
import { DecisionList } from "../decisions.tsx";
import { FilterBar, filterOf, fits } from "./filter.tsx";
import { GroupCard, standingTones } from "./group.tsx";
import { IntentsSection } from "./intents.tsx";
import { useGroupKeys } from "./keys.ts";
import { Gaps, ProofSection } from "./proof.tsx";
import { SourcesSection } from "./sources.tsx";
import { VerdictBanner } from "./verdict.tsx";

const firstGroups = 20;

interface Props {
  report: Report;
  query: URLSearchParams;
  reload(): Promise<void>;
}

/** A finished sweep. All of it comes from the report, whose size does not follow the number of changes. */
export function Review({ report, query, reload }: Props) {
  const decided = useApi<SweepDecisions>(`/sweeps/${report.id}/decisions`);
  const [accepting, setAccepting] = useState<Group>();
  const refresh = async () => void (await Promise.all([reload(), decided.reload()]));
  useGroupKeys();

  const filter = filterOf(query);
  const groups = report.groups.filter((group) => fits(group, filter));
  const withStanding = (standing: Group["standing"]) => groups.filter((group) => group.standing === standing);
  const [sideEffects, unstable] = [withStanding("sideEffect"), withStanding("unstable")];
  const card = (group: Group) => (
    <GroupCard
      key={group.id + filter.source}
      sweep={report.id}
      group={group}
      filter={filter}
      onAccept={() => setAccepting(group)}
    />
  );
  // A link may name a group that is far down.
  const cards = (some: Group[]) => (
    <Some
      of={some}
      class="stack"
      first={Math.max(firstGroups, some.findIndex(({ id }) => `#${id}` === location.hash) + 1)}
    >
      {card}
    </Some>
  );

  // What is still to decide comes before what was decided.
  const history = decided.data && <Decided sweep={report.id} decided={decided.data} />;

  return (
    <>
      <VerdictBanner report={report} decided={decided.data} refresh={refresh} />
      <ErrorNotice error={decided.error?.message} />
      <div class={hasCompared(report) ? "review" : undefined}>
        {hasCompared(report) && (
          <Outline report={report} groups={[...sideEffects, ...unstable].slice(0, firstGroups)} />
        )}
        <div>
          {report.counts.sideEffects === 0 && history}
          <SourcesSection report={report} />
          {report.groups.length > 0 && <FilterBar groups={report.groups} filter={filter} />}
          {hasCompared(report) && (
            <Section
              title="Side effects"
              id="side-effects"
              note={sideEffects.length > 0 && plural(sideEffects.length, "group")}
            >
              {sideEffects.length > 0 ? cards(sideEffects) : <NoSideEffects hidden={report.counts.sideEffects} />}
            </Section>
          )}
          {unstable.length > 0 && (
            <Section
              title="Unstable"
              note="The baseline disagrees with itself, so these are neither excused nor blamed."
            >
              {cards(unstable)}
            </Section>
          )}
          {report.counts.sideEffects > 0 && history}
          <IntentsSection intents={report.intents} groups={withStanding("intended")} cards={cards} />
          <Gaps report={report} />
          {hasCompared(report) && <ProofSection report={report} />}
        </div>
      </div>
      {accepting && (
        <Dialog
          title={`Accept “${visible(accepting.title)}”`}
          action="Accept"
          onSubmit={(reason) =>
            ask(`/sweeps/${report.id}/accept`, { group: accepting.id, reason })
              .then(refresh)
              .then(() => scrollTo(0, 0))
          }
          onClose={() => setAccepting(undefined)}
        >
          <p>
            This declares the whole group as wanted: {groupSize(accepting)} in{" "}
            {plural(accepting.sources.length, "source")}
            {filter.source && accepting.sources.length > 1 && ", not only the one that you filtered by"}. It holds for
            the values that you see, and for later changes of the same sort and about as common.
          </p>
          <ReasonField label="Why are these changes wanted?" />
        </Dialog>
      )}
    </>
  );
}

function NoSideEffects({ hidden }: { hidden: number }) {
  if (hidden === 0) return <Empty title="No side effects">Nothing changed that no intent covers.</Empty>;
  return <Empty title="None that fit the filter">Clear it to see {plural(hidden, "side effect")}.</Empty>;
}

function Decided({ sweep, decided: { decisions, yaml } }: { sweep: string; decided: SweepDecisions }) {
  return decisions.length === 0 ? null : (
    <Section title="Decisions">
      <DecisionList decisions={decisions} here={sweep} />
      {yaml && (
        <>
          <p class="soft">
            This store keeps what was accepted. For sweeps elsewhere, commit this as a new file, such as{" "}
            <code>intents/{sweep}.intents.yaml</code>:
          </p>
          <Snippet text={yaml} />
        </>
      )}
    </Section>
  );
}

function Outline({ report: { intents, gaps }, groups }: { report: Report; groups: Group[] }) {
  return (
    <nav class="outline" aria-label="In this sweep">
      <a href="#side-effects">Side effects</a>
      {groups.map(({ id, title, standing, records }) => (
        <a key={id} class="inner" href={`#${id}`}>
          <Icon tone={standingTones[standing]} />
          <span>{visible(title)}</span>
          <small>{formatCount(records)}</small>
        </a>
      ))}
      {intents.length > 0 && <a href="#intents">Intents</a>}
      {gaps.length > 0 && <a href="#gaps">Gaps</a>}
      <a href="#proof">Proof</a>
      <p class="keys soft">
        <span>
          <kbd>j</kbd> <kbd>k</kbd> next, previous
        </span>
        <span>
          <kbd>e</kbd> evidence
        </span>
        <span>
          <kbd>a</kbd> accept
        </span>
      </p>
    </nav>
  );
}
