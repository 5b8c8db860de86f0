import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Finding } from "../../../core/model/finding.ts";
import type { Group, Report } from "../../../core/model/report.ts";
import type { SweepView } from "../../../core/review/answers.ts";
import { changesIn, type Filter, fits } from "../../../core/review/filter.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { findingText } from "../../../core/text/phrases.ts";
import { formatCount, visible } from "../../../core/text/words.ts";
import { Banner, verdictTones } from "../../parts/marks.tsx";
import { Some } from "../../parts/states.tsx";
import { Prose, Time } from "../../parts/text.tsx";
import { withQuery } from "../../router.ts";
import { AcceptButton } from "./accept.tsx";
import { doubtTitle, FindingSteps } from "./doubts.tsx";
import { isFiltered } from "./filter.tsx";
import { Promotion, SweepAgain } from "./promote.tsx";
import { ReleaseRepair, RepairNotes } from "./repair.tsx";

interface Props {
  sweep: SweepView;
  report: Report;
  decided: SweepDecisions;
  filter: Filter;
}

/** More characters of reasons than this would push the side effects off a phone's screen. */
const roomForReasons = 300;

function howManyFit(reasons: string[]): number {
  const firstTooMany = reasons.findIndex((_, index) => reasons.slice(0, index + 1).join("").length > roomForReasons);
  return firstTooMany < 0 ? reasons.length : Math.max(1, firstTooMany);
}

/** How the sweep stands now, which is more than its verdict: it may be a repair, be held up, or have been rolled back. */
export function VerdictBanner({ sweep, report, decided, filter }: Props) {
  const { verdict, headline } = report;
  const { repair, release, undoneBy, obstacle, way } = decided;
  const isHeldUp = verdict === "pass" && release === null && obstacle !== null;
  const isOneStep = repair?.isReady && decided.canAcceptAndRelease;
  const head = undoneBy
    ? ({ tone: "warn", word: "rolled back" } as const)
    : isOneStep
      ? ({ tone: "good", word: "ready to release" } as const)
      : ({ tone: isHeldUp ? "warn" : verdictTones[verdict], word: verdict } as const);
  return (
    <Banner {...head} headline={<Prose text={repair && release === null ? repair.title : headline} />}>
      {undoneBy && (
        <p>
          {visible(undoneBy.by ?? "Someone")} took it back <Time at={undoneBy.at} />, in{" "}
          <a href="/releases">release {undoneBy.release}</a>
          {undoneBy.reason ? `: “${visible(undoneBy.reason)}”.` : "."} What was approved for it is withdrawn.
        </p>
      )}
      {repair && !undoneBy && <RepairNotes repair={repair} isReleased={release !== null} />}
      {!isOneStep && <Reasons report={report} />}
      {isHeldUp && <Prose text={obstacle} />}
      <div class="actions">
        {isOneStep ? (
          <ReleaseRepair report={report} decided={decided} />
        ) : (
          <AcceptAll report={report} filter={filter} />
        )}
        {isHeldUp && way === "override" && <SweepAgain sweep={sweep} decided={decided} />}
        {!isOneStep && <Promotion report={report} seen={sweep.seen ?? ""} decided={decided} />}
        <Download report={report} filter={filter} standing="intended" file="changeset" name="Change set" />
        {!isOneStep && (
          <Download report={report} filter={filter} standing="sideEffect" file="side-effects" name="Side effects" />
        )}
      </div>
    </Banner>
  );
}

/** What can be accepted is only named here, and leads to where all of it is shown. */
function Reasons({ report }: { report: Report }) {
  const doubts: Finding[] = waivableIn(report).doubts;
  const textOf = (finding: Finding) =>
    doubts.includes(finding)
      ? `${doubtTitle(finding)}${finding.source ? `, in ${finding.source}` : ""}.`
      : findingText(finding, report.headline);
  return report.findings.length === 0 ? null : (
    <Some of={report.findings} first={howManyFit(report.findings.map(textOf))} class="reasons">
      {(finding) => (
        <li key={finding.message}>
          <Prose text={textOf(finding)} /> {finding.id !== undefined && <a href={`#${finding.id}`}>See it</a>}
          {!doubts.includes(finding) && <FindingSteps finding={finding} />}
        </li>
      )}
    </Some>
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
