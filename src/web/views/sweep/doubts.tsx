import { waivableIn } from "../../../core/intents/waivable.ts";
import type { Finding } from "../../../core/model/finding.ts";
import type { Report } from "../../../core/model/report.ts";
import { stepsOfFinding } from "../../../core/text/commands.ts";
import { Icon } from "../../parts/marks.tsx";
import { Section, Some } from "../../parts/states.tsx";
import { Command, Prose } from "../../parts/text.tsx";
import { AcceptButton, doubtText } from "./accept.tsx";
import { casesOf, MadeUpChanges } from "./made-up.tsx";

const titles: Partial<Record<Finding["code"], string>> = {
  untested: "Changed code that no page runs",
  whatIf: "The builds differ on a made-up page",
  sharedState: "One page changes what another gives",
  misread: "An item reads otherwise after the redesign",
  notSwept: "More code is not swept",
  gap: "A gap in the evidence",
  rolledBack: "A change that was rolled back returns",
};

export function doubtTitle({ code }: Finding): string {
  return titles[code] ?? "Something is not proved";
}

/** The findings that a person may waive, each with all that it stands for. */
export function DoubtsSection({ report, source }: { report: Report; source: string }) {
  const doubts = waivableIn(report).doubts.filter((doubt) => source === "" || [source, null].includes(doubt.source));
  return doubts.length === 0 ? null : (
    <Section title="Doubts" id="doubts" note="What the stored pages cannot settle">
      <Some of={doubts} first={20} class="stack">
        {(doubt) => (
          <li key={doubt.id} class="card group" id={doubt.id} tabIndex={-1}>
            <header>
              <Icon tone="warn" />
              <div>
                <h3>{doubtTitle(doubt)}</h3>
                <p class="soft">
                  {doubt.source && (
                    <>
                      <a href={`/sources/${encodeURIComponent(doubt.source)}`}>{doubt.source}</a> ·{" "}
                    </>
                  )}
                  {doubt.code} · <code>{doubt.id}</code>
                </p>
              </div>
              <AcceptButton ids={[doubt.id]} />
            </header>
            <div class="pattern">
              <Prose text={doubtText(doubt)} />
              <MadeUpChanges cases={casesOf(report, [doubt.id])} />
              <FindingSteps finding={doubt} />
              {doubt.notSwept && <AcceptButton ids={[doubt.id]} always label="Accept always…" class="quiet" />}
            </div>
          </li>
        )}
      </Some>
    </Section>
  );
}

/** A finding's commands. This page shows changes and accepts them itself, so those two are not offered as text. */
export function FindingSteps({ finding }: { finding: Finding }) {
  const next = finding.next.filter(([, command]) => command !== "show" && command !== "accept");
  return (
    <>
      {stepsOfFinding({ ...finding, next }).map(([purpose, command]) => (
        <p key={command} class="soft">
          {purpose}: <Command text={command} />
        </p>
      ))}
    </>
  );
}
