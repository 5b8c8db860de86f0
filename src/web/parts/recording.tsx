import { useState } from "preact/hooks";
import type { OutcomeView, SnapshotView } from "../../core/review/views.ts";
import { clip, plural, visible } from "../../core/text/words.ts";
import { RecordTable } from "./records.tsx";
import { Section, Some } from "./states.tsx";
import { StoredPage, screenshotOf } from "./stored-page.tsx";
import { Console, Prose } from "./text.tsx";

interface Props {
  /** The API's path of the page. */
  path: string;
  page: SnapshotView;
  marks?: string[];
  /** The answer to show first. */
  answer?: number | null;
}

/** A snapshot's page and, where it holds answers to requests, the list of those. Picking one shows its answer. */
export function PageAndRequests({ path, page, marks, answer: first = null }: Props) {
  const { requests, isRecording } = page;
  const [answer, setAnswer] = useState(first);
  const picked = answer === null ? undefined : requests[answer];
  return (
    <div>
      {requests.length > 0 && (
        <Section
          title="Requests"
          note={`${plural(requests.length, "answer is", "answers are")} stored. Pick one to see it.`}
        >
          <Some of={requests} first={8} class="card rows requests">
            {({ method, url, status }, place) => (
              <li key={place}>
                <button
                  type="button"
                  aria-pressed={place === answer}
                  onClick={() => setAnswer(place === answer ? null : place)}
                >
                  <span>
                    {method} {visible(clip(url, 300))}
                  </span>
                  <span class={status > 0 && status < 400 ? "soft" : "bad-text"}>{status || "no answer"}</span>
                </button>
              </li>
            )}
          </Some>
        </Section>
      )}
      <Section
        title={picked ? "The stored answer" : isRecording ? "The first page" : "The stored page"}
        note={picked && visible(clip(picked.url, 120))}
      >
        <StoredPage path={path} query={{ answer }} marks={marks} screenshot={picked ? undefined : screenshotOf(page)} />
      </Section>
    </div>
  );
}

/** What a build made of a whole page: its records or, for a program, each thing that it put out, and its console. */
export function OutcomeCard({ outcome }: { outcome: OutcomeView }) {
  const { summary, total, records, outputs, unanswered } = outcome;
  const tables = outputs.length > 0 ? outputs : [{ name: "", total, records }];
  return (
    <div class="card padded stack">
      <Prose text={summary} />
      {unanswered.map(({ method, url }) => (
        <p key={method + url} class="bad-text">
          No answer is stored for {method} {visible(clip(url, 300))}
        </p>
      ))}
      {total > 0 &&
        tables.map(({ name, total, records }) => (
          <div key={name} class="stack close">
            <h4>
              {name && <code>{visible(name)}</code>} {total > records.length && `The first ${records.length} of `}
              {(name || total > records.length) && plural(total, "record")}
            </h4>
            <RecordTable records={records} />
          </div>
        ))}
      {outcome.console !== null && (
        <div>
          <h4>The end of its console</h4>
          <Console text={outcome.console || "(It printed nothing.)"} />
        </div>
      )}
    </div>
  );
}
