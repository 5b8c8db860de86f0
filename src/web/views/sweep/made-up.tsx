import type { MadeUpCase } from "../../../core/model/report.ts";
import { commandText } from "../../../core/text/commands.ts";
import { RecordsSideBySide } from "../../parts/records.tsx";
import { Section, Some } from "../../parts/states.tsx";
import { Command, fullTime, Prose } from "../../parts/text.tsx";

export function MadeUpTag({ now }: { now?: string }) {
  return <span class="tag made-up">made up{now && `: if it were ${fullTime(now)}`}</span>;
}

/** Where the builds differ on a real page at another moment, or with an edit. */
export function WhatIfSection({ sweep, cases }: { sweep: string; cases: MadeUpCase[] }) {
  return cases.length === 0 ? null : (
    <Section
      title="What if"
      id="what-if"
      note="No stored page shows these. Each is a real page with one thing made up."
    >
      <Some of={cases} first={5}>
        {({ snapshot, source, now, edit, sentence, records = [], replay, group, file }) => (
          <li key={[...replay, group, file].join()} class="padded stack close">
            <p>
              {edit === null ? (
                <MadeUpTag now={now} />
              ) : (
                <span class="tag made-up">
                  made up: <Prose text={`if ${edit}`} />
                </span>
              )}
            </p>
            <Prose text={sentence} />
            {records.map(
              ({ before, after }, place) =>
                (before ?? after) !== undefined && <RecordsSideBySide key={place} before={before} after={after} />,
            )}
            <p class="about">
              <a href={`/sweeps/${sweep}/snapshots/${snapshot}`}>The real page of {source}</a>
              {group && <a href={`#${group}`}>Its group</a>}
              {file && <a href="#code">Reaches the change to {file}</a>}
            </p>
            <p class="soft">
              Replay it: <Command text={commandText(replay)} />
            </p>
          </li>
        )}
      </Some>
    </Section>
  );
}
