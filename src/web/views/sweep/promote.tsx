import { useState } from "preact/hooks";
import type { Report } from "../../../core/model/report.ts";
import { type ReleaseView, releasedName } from "../../../core/release/release.ts";
import { nameOfBuild } from "../../../core/review/names.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Badge } from "../../parts/marks.tsx";
import { ErrorNotice } from "../../parts/states.tsx";
import { Prose } from "../../parts/text.tsx";
import { useMay } from "../../session.ts";
import { write } from "../../writes.ts";

interface Props {
  report: Report;
  seen: string;
  decided: SweepDecisions;
}

/** Without the command that the Override button stands for. */
export function plainRefusal({ refusal }: SweepDecisions): string {
  return refusal?.replace(/ To promote it anyway.*/s, "") ?? "";
}

/** Promote or, where that would be refused, Override. A sweep that has gone out leads to its release. */
export function Promotion(props: Props) {
  // The dialog keeps the state that was on the screen when it opened.
  const [asked, setAsked] = useState<Props>();
  const mayDecide = useMay("decide");
  const { decisions, isBaseline, refusal } = props.decided;
  const release = decisions.findLast((decision) => decision.release)?.release;
  return (
    <>
      {isBaseline && <Badge tone="good">In service</Badge>}
      {release && <a href="/releases">Went out as release {release}</a>}
      {!release && mayDecide && (
        <button type="button" class={refusal ? undefined : "primary"} onClick={() => setAsked(props)}>
          {refusal ? "Override…" : "Promote…"}
        </button>
      )}
      {asked && <PromoteDialog {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function PromoteDialog({ report, seen, decided, onClose }: Props & { onClose(): void }) {
  const { id, verdict, headline, counts, candidate } = report;
  const { refusal, replaces, inService } = decided;
  const promote = (override?: string) =>
    write<{ release: ReleaseView }>(
      `/sweeps/${id}/promote`,
      { override, replace: replaces ?? undefined, seen },
      ({ release }) =>
        `${releasedName(release)} is in service, as release ${release.number}. It can be rolled back under Releases.`,
    );
  const effect = (
    <p>
      <strong>{visible(nameOfBuild(candidate))}</strong> goes in service
      {inService && ` in place of ${visible(inService)}`}, with a change set of {plural(counts.intended, "change")}.
    </p>
  );
  if (!refusal) {
    return (
      <Dialog title="Promote this build" action="Promote" onSubmit={() => promote()} onClose={onClose}>
        {effect}
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Promote by override"
      action={replaces ? `Replace release ${replaces}` : "Override and promote"}
      isRisky
      onSubmit={promote}
      onClose={onClose}
    >
      <p>
        <Prose text={verdict === "pass" ? plainRefusal(decided) : `The verdict is ${verdict}. ${headline}`} />
      </p>
      {replaces && (
        <ErrorNotice
          error={`This sweep did not start from release ${replaces}, which is in service. Whatever that release mended may be lost.`}
        />
      )}
      {effect}
      <p class="soft">The override is recorded, and the daemon announces it in Slack.</p>
      <ReasonField label="Why must this build go out?" />
    </Dialog>
  );
}
