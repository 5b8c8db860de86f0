import { useState } from "preact/hooks";
import type { AuditView } from "../../audit/rules/report.ts";
import { describeSighting, type Sighting } from "../../audit/rules/report.ts";
import { markId } from "../../core/review/inert-page.ts";
import { nameOfBuild } from "../../core/review/names.ts";
import type { AuditLineView } from "../../core/review/views.ts";
import { clip, listSome, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Badge, Banner, VerdictBadge, verdictTones } from "../parts/marks.tsx";
import { WholeRecord } from "../parts/records.tsx";
import { Empty, Loaded, Section, Some } from "../parts/states.tsx";
import { Prose, Snippet, Time } from "../parts/text.tsx";
import { useTitle, withQuery } from "../router.ts";

type Finding = AuditView["findings"][number];

export function AuditsPage() {
  useTitle("Audits");
  const list = useApi<{ audits: AuditLineView[] }>("/audits");
  return (
    <>
      <h1>Audits</h1>
      <Loaded from={list}>
        {({ audits }) =>
          audits.length === 0 ? (
            <Empty title="No audits yet">
              <code>sweepgate audit</code> reads the live pages a second way, and finds what both builds get wrong.
            </Empty>
          ) : (
            <Some of={audits} first={30}>
              {({ id, at, verdict, headline, build, sources }) => (
                <li key={id}>
                  <a class="row" href={`/audits/${id}`}>
                    <VerdictBadge verdict={verdict} />
                    <div>
                      <strong>
                        {visible(nameOfBuild(build))} on {listSome(sources) || "no source"}
                      </strong>
                      <p class="soft">{headline}</p>
                    </div>
                    <Time at={at} />
                  </a>
                </li>
              )}
            </Some>
          )
        }
      </Loaded>
    </>
  );
}

export function AuditPage({ id }: { id: string }) {
  useTitle("Audit");
  const loading = useApi<AuditView>(`/audits/${id}`);
  return (
    <Loaded from={loading}>
      {(audit) => (
        <>
          <div class="about">
            <strong>Audit of {visible(nameOfBuild(audit.build))}</strong>
            <span>{listSome(audit.sources, 5)}</span>
            <span>
              Read by {audit.readers.first}, checked by {audit.readers.second}
            </span>
            <Time at={audit.at} />
          </div>
          <Banner tone={verdictTones[audit.verdict]} word={audit.verdict} headline={audit.headline}>
            <p class="soft">{audit.coverage.join(" ")}</p>
          </Banner>
          {audit.findings.length > 0 && (
            <Section title="Findings">
              <Some of={audit.findings} class="stack">
                {(finding) => <FindingCard key={finding.id} audit={audit} finding={finding} />}
              </Some>
            </Section>
          )}
          {audit.skipped.length > 0 && (
            <Section title="Not audited">
              <Some of={audit.skipped}>
                {({ source, reason }) => (
                  <li key={source} class="row">
                    <div>
                      <strong>{source}</strong> <Prose text={reason} />
                    </div>
                  </li>
                )}
              </Some>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function FindingCard({ audit, finding }: { audit: AuditView; finding: Finding }) {
  const { id, kind, source, page, title, detail, record, command, modelLabelled } = finding;
  const files = `/api/audits/${audit.id}/findings/${id}`;
  return (
    <li class="card padded finding">
      <div class="stack">
        <p>
          <Badge tone={kind === "unverifiable" ? "warn" : "bad"}>{kind}</Badge>{" "}
          <span class="soft">
            {source}
            {page !== null && `, page ${page}`}
            {modelLabelled && " · model-labelled"}
          </span>
        </p>
        <h3>{title === undefined ? "The whole page" : visible(clip(title, 300)) || "(no title)"}</h3>
        <Prose text={detail} />
        <dl class="facts">
          <Read reader={audit.readers.first} seen={finding.first} />
          <Read reader={audit.readers.second} seen={finding.second} />
        </dl>
        {record !== undefined && (
          <details>
            <summary>The record</summary>
            <WholeRecord record={record} />
          </details>
        )}
        {command && <Snippet text={command} />}
      </div>
      {finding.screenshot && (
        <div class="stack">
          <Cutout url={`${files}/screenshot`} size={finding.screenshot} box={finding.box} />
          <p class="actions">
            <a href={`${files}/screenshot`} target="_blank" rel="noreferrer">
              Whole screenshot
            </a>
            <a
              href={`${withQuery(`${files}/page`, { find: title?.slice(0, 200) })}#${markId}`}
              target="_blank"
              rel="noreferrer"
            >
              Stored page
            </a>
          </p>
        </div>
      )}
    </li>
  );
}

function Read({ reader, seen }: { reader: string; seen: Sighting | undefined }) {
  return seen ? (
    <div>
      <dt>{reader} read</dt>
      <dd>{visible(describeSighting(seen))}</dd>
    </div>
  ) : null;
}

/** The item in its frame, with a little of what is around it. A ghost has no frame, so its whole page is shown small. */
function Cutout({ url, size, box }: { url: string; size: NonNullable<Finding["screenshot"]>; box: Finding["box"] }) {
  const [isGone, setGone] = useState(false);
  if (isGone)
    return <Empty title="The screenshot is gone">The audit's folder was moved or deleted. Audit again.</Empty>;
  if (!box) {
    return <img class="cutout" src={url} alt="The screenshot of the page" onError={() => setGone(true)} />;
  }
  const [marginX, marginY] = [80, 24];
  const view = [box.x - marginX, box.y - marginY, box.width + 2 * marginX, box.height + 2 * marginY];
  return (
    <svg class="cutout" viewBox={view.join(" ")} role="img" aria-label="The screenshot of the page">
      <image href={url} {...size} onError={() => setGone(true)} />
      <rect x={box.x - 4} y={box.y - 4} width={box.width + 8} height={box.height + 8} rx="4" />
    </svg>
  );
}
