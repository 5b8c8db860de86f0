import type { Report, ReportedLine } from "../../../core/model/report.ts";
import { answerLines, linePlace, outsideRow, proofChecks, proofNotes } from "../../../core/text/phrases.ts";
import { clip, formatCount, visible } from "../../../core/text/words.ts";
import { Fact } from "../../parts/fact.tsx";
import { Badge, Icon } from "../../parts/marks.tsx";
import { Section, Some } from "../../parts/states.tsx";
import { Prose, Snippet } from "../../parts/text.tsx";

export function Gaps({ report: { id, gaps, notCompared, snapshots } }: { report: Report }) {
  return (
    <>
      {gaps.length > 0 && (
        <Section title="Gaps" id="gaps" note="Where the sweep could not compare">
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
                  {answerLines(gap).length > 0 && <Snippet text={answerLines(gap).join("\n")} />}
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
                    <p class="soft">{visible(clip(why, 300))}</p>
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
  const { notRun = [], excused = [] } = report.proof.changedLines ?? {};
  return (
    <>
      <Section title="Proof" id="proof" note="The sweep's evidence that it really looked">
        <dl class="card padded facts proof">
          {proofChecks(report).map(({ name, ok, detail }) => (
            <Fact
              key={name}
              name={
                <>
                  <Icon tone={ok ? "good" : "bad"} label={ok ? "Holds" : "Failed"} /> {name}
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
      <Lines title="Changed lines that never ran" lines={notRun} />
      <Lines title="Changed lines that are excused" lines={excused} />
      {report.outside.length > 0 && (
        <Section title="Outside every source's reach" note="These changes cannot affect a record">
          <Some of={report.outside} class="card padded">
            {(file) => <li key={file.file}>{visible(outsideRow(file))}</li>}
          </Some>
        </Section>
      )}
    </>
  );
}

function Lines({ title, lines }: { title: string; lines: (ReportedLine & { reason?: string })[] }) {
  return lines.length === 0 ? null : (
    <Section title={title} note={formatCount(lines.length)}>
      <Some of={lines} first={20} class="card lines">
        {(line) => (
          <li key={linePlace(line)}>
            <span class="soft">{visible(linePlace(line))}</span>
            <span>
              {visible(clip(line.text.trim(), 300))} {line.reason && <span class="tag">{visible(line.reason)}</span>}
            </span>
          </li>
        )}
      </Some>
    </Section>
  );
}
