import { useState } from "preact/hooks";
import type { Finding } from "../../../core/model/finding.ts";
import type { Report } from "../../../core/model/report.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { stepsOfFinding } from "../../../core/text/commands.ts";
import { buildName, findingText } from "../../../core/text/phrases.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { ask } from "../../api.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Badge, Banner, verdictTones } from "../../parts/marks.tsx";
import { Some } from "../../parts/states.tsx";
import { Prose } from "../../parts/text.tsx";

interface Props {
  report: Report;
  decided: SweepDecisions | undefined;
  refresh(): Promise<void>;
}

/** More characters of reasons than this would push the side effects off a phone's screen. */
const roomForReasons = 300;

function howManyFit(reasons: string[]): number {
  const firstTooMany = reasons.findIndex((_, index) => reasons.slice(0, index + 1).join("").length > roomForReasons);
  return firstTooMany < 0 ? reasons.length : Math.max(1, firstTooMany);
}

export function VerdictBanner({ report, decided, refresh }: Props) {
  const { id, verdict, headline, counts } = report;
  const [asking, setAsking] = useState<"promote" | "override">();
  const { findings } = report;
  const [accepting, setAccepting] = useState<Finding>();
  const refusal = decided?.refusal?.replace(/ To promote it anyway.*/s, "");
  const candidate = visible(buildName(report.candidate));
  const release = `${candidate} becomes the baseline, and its change set of ${plural(counts.intended, "change")} is released.`;
  const replace = decided?.replaces ?? undefined;
  const promote = (override?: string) => ask(`/sweeps/${id}/promote`, { override, replace }).then(refresh);
  const close = () => setAsking(undefined);

  return (
    <Banner tone={verdictTones[verdict]} word={verdict} headline={visible(headline)}>
      {findings.length > 0 && (
        <Some of={findings} first={howManyFit(findings.map(({ message }) => message))} class="reasons">
          {(finding) => (
            <li key={finding.message}>
              <Prose text={findingText(finding, headline)} />
              <FindingSteps finding={finding} onAccept={() => setAccepting(finding)} />
            </li>
          )}
        </Some>
      )}
      {accepting && (
        <Dialog
          title="Accept this finding"
          action="Accept"
          onSubmit={(reason) => ask(`/sweeps/${id}/accept`, { group: accepting.id, reason }).then(refresh)}
          onClose={() => setAccepting(undefined)}
        >
          <p>
            <Prose text={accepting.message} />
          </p>
          <ReasonField label="Why is this acceptable?" />
        </Dialog>
      )}
      {verdict === "pass" && refusal && !decided?.isBaseline && <Prose text={refusal} />}
      <div class="actions">
        {decided?.isBaseline && <Badge tone="good">Promoted: this is the baseline</Badge>}
        {decided && !decided.isBaseline && (
          <button
            type="button"
            class={refusal ? undefined : "primary"}
            onClick={() => setAsking(refusal ? "override" : "promote")}
          >
            {refusal ? "Override…" : "Promote…"}
          </button>
        )}
        {counts.intended > 0 && (
          <a
            class="button quiet"
            href={`/api/sweeps/${id}/changeset.jsonl`}
            download={`changeset-${id}.jsonl`}
            aria-label="Download the change set"
          >
            ↓ Change set
          </a>
        )}
        {counts.sideEffects > 0 && (
          <a
            class="button quiet"
            href={`/api/sweeps/${id}/side-effects.jsonl`}
            download={`side-effects-${id}.jsonl`}
            aria-label="Download the side effects"
          >
            ↓ Side effects
          </a>
        )}
      </div>
      {asking === "promote" && (
        <Dialog title="Promote this build" action="Promote" onSubmit={() => promote()} onClose={close}>
          <p>{release}</p>
        </Dialog>
      )}
      {asking === "override" && (
        <Dialog title="Promote by override" action="Override and promote" isRisky onSubmit={promote} onClose={close}>
          <p>
            {verdict === "pass" ? <Prose text={refusal ?? ""} /> : `The verdict is ${verdict}. ${visible(headline)}`}
          </p>
          {verdict !== "pass" && replace && <p>It replaces release {replace}, which this sweep did not start from.</p>}
          <p>{release} The override is recorded, and the daemon announces it in Slack.</p>
          <ReasonField label="Why must this build go out?" />
        </Dialog>
      )}
    </Banner>
  );
}

/** A finding's commands. This page shows changes and accepts them itself, so those two are not offered as text. */
function FindingSteps({ finding, onAccept }: { finding: Finding; onAccept(): void }) {
  const next = finding.next.filter(([, command]) => command !== "show" && command !== "accept");
  return (
    <>
      {stepsOfFinding({ ...finding, next }).map(([purpose, command]) => (
        <p key={command} class="soft">
          {purpose}: <code>{visible(command)}</code>
        </p>
      ))}{" "}
      {finding.id !== undefined && (
        <button type="button" class="small" onClick={onAccept}>
          Accept…
        </button>
      )}
    </>
  );
}
