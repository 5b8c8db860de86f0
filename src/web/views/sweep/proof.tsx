import type { Report } from "../../../core/model/report.ts";
import { answerLines, proofChecks, proofNotes } from "../../../core/text/phrases.ts";
import { formatCount, visible } from "../../../core/text/words.ts";
import { Fact } from "../../parts/fact.tsx";
import { Badge, Icon } from "../../parts/marks.tsx";
import { Section, Some } from "../../parts/states.tsx";
import { Brief, Console, Prose, Snippet } from "../../parts/text.tsx";

export function Gaps({ report, source }: { report: Report; source: string }) {
  const { id, snapshots } = report;
  const isWanted = (each: { source: string }) => source === "" || each.source === source;
  const [gaps, notCompared] = [report.gaps.filter(isWanted), report.notCompared.filter(isWanted)];
  return (
    <>
      {gaps.length > 0 && (
        <Section title="Not fully compared" id="gaps" note="Sources with a gap in the evidence">
          <Some of={gaps}>
            {(gap) => (
              <li key={gap.source + gap.detail} class="row">
                <Badge tone={gap.matters ? "warn" : "idle"}>{gap.matters ? "matters" : "does not block"}</Badge>
                <div>
                  <a href={`/sources/${encodeURIComponent(gap.source)}`}>{gap.source}</a>:{" "}
                  <Prose text={`${gap.detail}.`} />
                  <p class="soft sentence">
                    <Prose text={`${gap.because}.`} />
                  </p>
                  {gap.prints && <Console text={gap.prints} />}
                  {!gap.isProgram && answerLines(gap).length > 0 && (
                    <>
                      <p class="soft">
                        To answer by hand, give the source these <code>responses</code>, or add them to those that it
                        has. Put a file of yours for each PATH.
                      </p>
                      <Snippet text={answerLines(gap).join("\n")} />
                    </>
                  )}
                </div>
              </li>
            )}
          </Some>
        </Section>
      )}
      {notCompared.length > 0 && (
        <Section title="Not compared" note={`${notCompared.length} of ${formatCount(snapshots.notCompared)} shown`}>
          <Some of={notCompared} first={5}>
            {({ snapshot, url, why }) => (
              <li key={snapshot}>
                <a class="row" href={`/sweeps/${id}/snapshots/${snapshot}`}>
                  <div>
                    {visible(url)}
                    <p class="soft">
                      <Brief text={why} />
                    </p>
                  </div>
                </a>
              </li>
            )}
          </Some>
        </Section>
      )}
    </>
  );
}

export function ProofSection({ report }: { report: Report }) {
  return (
    <Section title="Proof" id="proof" note="The sweep's evidence that it really looked">
      <dl class="card padded facts proof">
        {proofChecks(report).map(({ name, label, ok, detail }) => (
          <Fact
            key={name}
            name={
              <>
                <Icon tone={ok ? "good" : "bad"} label={ok ? "Holds" : "Failed"} /> {label}
              </>
            }
            text={detail}
          />
        ))}
        {proofNotes(report).map(([name, text]) => (
          <Fact key={text} class="note" name={name} text={text} />
        ))}
      </dl>
    </Section>
  );
}
