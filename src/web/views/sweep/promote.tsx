import { useState } from "preact/hooks";
import type { Report } from "../../../core/model/report.ts";
import { type ReleaseView, releasedName } from "../../../core/release/release.ts";
import type { SweepView } from "../../../core/review/answers.ts";
import { nameOfBuild } from "../../../core/review/names.ts";
import type { SweepDecisions } from "../../../core/review/views.ts";
import { plural, visible } from "../../../core/text/words.ts";
import { Dialog, ReasonField } from "../../parts/dialog.tsx";
import { Badge } from "../../parts/marks.tsx";
import { startSweep } from "../../parts/start-form.tsx";
import { ErrorNotice } from "../../parts/states.tsx";
import { Prose } from "../../parts/text.tsx";
import { useIsDaemon, useMay } from "../../session.ts";
import { useAction, write } from "../../writes.ts";

interface Props {
  report: Report;
  seen: string;
  decided: SweepDecisions;
}

/** Promote or, where that would be refused, Override, where that would not. A sweep that has gone out leads to its release. */
export function Promotion(props: Props) {
  // The dialog keeps the state that was on the screen when it opened.
  const [asked, setAsked] = useState<Props>();
  const mayDecide = useMay("decide");
  const { release, isBaseline, way } = props.decided;
  const isPlain = way === "promote";
  return (
    <>
      {isBaseline && <Badge tone="good">In service</Badge>}
      {release && <a href="/releases">Went out as release {release}</a>}
      {!release && way && mayDecide && (
        <button
          type="button"
          class={isPlain ? "primary" : undefined}
          data-next={isPlain ? "" : undefined}
          onClick={() => setAsked(props)}
        >
          {isPlain ? "Promote…" : "Override…"}
        </button>
      )}
      {asked && <PromoteDialog {...asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

/** For a pass that can no longer be promoted as it is. A folder other than the working tree, or a package, takes a command. */
export function SweepAgain({ sweep: { name, candidate }, decided }: { sweep: SweepView; decided: SweepDecisions }) {
  const { busy, run } = useAction({ hasRoomForError: false });
  const isDaemon = useIsDaemon();
  const mayStart = useMay(decided.scopeToRepeat);
  const spec = candidate?.spec === "dir:." && !isDaemon ? undefined : candidate?.spec;
  if (!mayStart || spec?.includes(":")) return null;
  const request = name !== null && isDaemon ? { name } : { candidate: spec };
  return (
    <button type="button" class="primary" aria-busy={busy} onClick={() => run(() => startSweep(request))}>
      Sweep again
    </button>
  );
}

function PromoteDialog({ report, seen, decided, onClose }: Props & { onClose(): void }) {
  const { id, verdict, headline, counts, candidate } = report;
  const { way, obstacle, replaces, inService } = decided;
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
  if (way === "promote") {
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
        <Prose text={verdict === "pass" ? (obstacle ?? "") : `The verdict is ${verdict}. ${headline}`} />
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
