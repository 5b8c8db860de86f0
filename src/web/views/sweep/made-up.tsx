import type { MadeUpCase, Report } from "../../../core/model/report.ts";
import { marksOf } from "../../../core/review/marks.ts";
import { commandText } from "../../../core/text/commands.ts";
import { Diff } from "../../parts/diff.tsx";
import { RecordsSideBySide } from "../../parts/records.tsx";
import { Fold, Section, Some } from "../../parts/states.tsx";
import { StoredPage } from "../../parts/stored-page.tsx";
import { Command, fullTime, Prose } from "../../parts/text.tsx";

export function MadeUpTag({ now }: { now?: string }) {
  return <span class="tag made-up">made up{now && `: if it were ${fullTime(now)}`}</span>;
}

/** The made-up pages behind these groups and findings. */
export function casesOf({ madeUp = [] }: Report, ids: readonly string[]): MadeUpCase[] {
  return madeUp.filter(({ group, finding }) => ids.includes(group ?? finding ?? ""));
}

function CaseTag({ madeUp: { edit, now } }: { madeUp: MadeUpCase }) {
  if (edit === null) return <MadeUpTag now={now} />;
  return (
    <span class="tag made-up">
      made up: <Prose text={`if ${edit}`} />
    </span>
  );
}

/** Each field of a record has a group, and so a case, of its own. */
function distinct(cases: MadeUpCase[]): MadeUpCase[] {
  return [...new Map(cases.map((one) => [JSON.stringify([one.replay, one.records]), one])).values()];
}

/** Every field that differs on these pages, for where a person decides on them. */
export function MadeUpChanges({ cases }: { cases: MadeUpCase[] }) {
  return (
    <>
      {distinct(cases).map((madeUp) => (
        <div key={madeUp.sentence} class="stack close">
          <p>
            <CaseTag madeUp={madeUp} />
          </p>
          {madeUp.records
            ?.flatMap(({ changes }) => changes)
            .map((change, place) => (
              <Diff key={place} change={change} />
            ))}
        </div>
      ))}
    </>
  );
}

/** Where the builds differ on a real page at another moment, or with an edit. */
export function WhatIfSection({ report: { id, madeUp: all = [] }, source }: { report: Report; source: string }) {
  const cases = distinct(all.filter((one) => [one.source, ""].includes(source)));
  return cases.length === 0 ? null : (
    <Section
      title="What if"
      id="what-if"
      note="No stored page shows these. Each is a real page with one thing made up."
    >
      <Some of={cases}>
        {(madeUp) => {
          const { snapshot, source, sentence, records = [], replay, group, finding } = madeUp;
          const [first] = records;
          const marks = marksOf(first?.after ?? first?.before, Object.keys(first?.changes[0]?.key ?? {}));
          return (
            <li key={[...replay, group, finding].join()} class="padded stack close">
              <p>
                <CaseTag madeUp={madeUp} />
              </p>
              <Prose text={sentence} />
              {records.map(
                ({ before, after }, place) =>
                  (before ?? after) !== undefined && <RecordsSideBySide key={place} before={before} after={after} />,
              )}
              {replay.includes("--edit") && (
                <Fold name="The edited page">
                  {() => <StoredPage path={`/api/sweeps/${id}/made-up/${all.indexOf(madeUp)}/page`} marks={marks} />}
                </Fold>
              )}
              <p class="about">
                <a href={`/sweeps/${id}/snapshots/${snapshot}`}>The real page of {source}</a>
                {(group ?? finding) && <a href={`#${group ?? finding}`}>Decide on it</a>}
              </p>
              <p class="soft">
                Replay it: <Command text={commandText(replay)} />
              </p>
            </li>
          );
        }}
      </Some>
    </Section>
  );
}
