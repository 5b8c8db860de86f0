import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Finding } from "../../../core/model/finding.ts";
import type { Group, Report } from "../../../core/model/report.ts";
import { changesIn, type Filter, fits } from "../../../core/review/filter.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { stepsOfFinding } from "../../../core/text/commands.ts";
import { findingText } from "../../../core/text/phrases.ts";
import { formatCount } from "../../../core/text/words.ts";
import { Banner, verdictTones } from "../../parts/marks.tsx";
import { Some } from "../../parts/states.tsx";
import { Command, Prose } from "../../parts/text.tsx";
import { withQuery } from "../../router.ts";
import { AcceptButton } from "./accept.tsx";
import { isFiltered } from "./filter.tsx";
import { Promotion, plainRefusal } from "./promote.tsx";

interface Props {
  report: Report;
  seen: string;
  decided: SweepDecisions | undefined;
  filter: Filter;
}

/** More characters of reasons than this would push the side effects off a phone's screen. */
const roomForReasons = 300;

function howManyFit(reasons: string[]): number {
  const firstTooMany = reasons.findIndex((_, index) => reasons.slice(0, index + 1).join("").length > roomForReasons);
  return firstTooMany < 0 ? reasons.length : Math.max(1, firstTooMany);
}

export function VerdictBanner({ report, seen, decided, filter }: Props) {
  const { verdict, headline, findings } = report;
  return (
    <Banner tone={verdictTones[verdict]} word={verdict} headline={<Prose text={headline} />}>
      {findings.length > 0 && (
        <Some of={findings} first={howManyFit(findings.map(({ message }) => message))} class="reasons">
          {(finding) => (
            <li key={finding.message}>
              <Prose text={findingText(finding, headline)} /> <FindingSteps finding={finding} />
            </li>
          )}
        </Some>
      )}
      {verdict === "pass" && decided?.refusal && !decided.isBaseline && <Prose text={plainRefusal(decided)} />}
      <div class="actions">
        <AcceptAll report={report} filter={filter} />
        {decided && <Promotion report={report} seen={seen} decided={decided} />}
        <Download report={report} filter={filter} standing="intended" file="changeset" name="Change set" />
        <Download report={report} filter={filter} standing="sideEffect" file="side-effects" name="Side effects" />
      </div>
    </Banner>
  );
}

/** A finding's commands. This page shows changes and accepts them itself, so those two are not offered as text. */
function FindingSteps({ finding }: { finding: Finding }) {
  const { id, verdict } = finding;
  const next = finding.next.filter(([, command]) => command !== "show" && command !== "accept");
  return (
    <>
      {/* A failure with an id is a group, which is accepted where its records are. */}
      {id !== undefined &&
        (verdict === "fail" ? <a href={`#${id}`}>See it</a> : <AcceptButton ids={[id]} class="small" />)}
      {stepsOfFinding({ ...finding, next }).map(([purpose, command]) => (
        <p key={command} class="soft">
          {purpose}: <Command text={command} />
        </p>
      ))}
    </>
  );
}

/** All that a person may waive and that the filter lets through. */
function AcceptAll({ report, filter }: Pick<Props, "report" | "filter">) {
  const { source, field, kind } = filter;
  const all = waivableIn(report);
  const doubts = field || kind ? [] : all.doubts.filter((doubt) => !source || doubt.source === source);
  const ids = [...all.groups.filter((group) => fits(group, filter)), ...doubts].map(({ id }) => id);
  if (ids.length < (isFiltered(filter) ? 1 : 2)) return null;
  const which = field || kind ? " that fit" : source && ` of ${source}`;
  return <AcceptButton ids={ids} source={source || undefined} label={`Accept all${which}…`} />;
}

function Download(
  props: Pick<Props, "report" | "filter"> & { standing: Group["standing"]; file: string; name: string },
) {
  const { report, filter, standing, file, name } = props;
  const groups = report.groups.filter((group) => group.standing === standing && fits(group, filter));
  const count = groups.reduce((sum, group) => sum + changesIn(group, filter), 0);
  const isAny = isFiltered(filter)
    ? count > 0
    : report.counts[standing === "intended" ? "intended" : "sideEffects"] > 0;
  return !isAny ? null : (
    <a
      class="button quiet"
      href={withQuery(`/api/sweeps/${report.id}/${file}.jsonl`, filter)}
      download={`${file}-${report.id}${isFiltered(filter) ? "-filtered" : ""}.jsonl`}
      aria-label={`Download the ${name.toLowerCase()}`}
    >
      ↓ {name}
      {isFiltered(filter) && ` (${formatCount(count)} that fit)`}
    </a>
  );
}
