import { useContext, useState } from "preact/hooks";
import { typed } from "../../core/golden/typed.ts";
import { showValue } from "../../core/model/change.ts";
import type { Labelling } from "../../core/review/views.ts";
import { formatCount, visible } from "../../core/text/words.ts";
import { ask, IsDaemon, useAction, useApi } from "../api.ts";
import { Empty, ErrorNotice, Loaded, Section } from "../parts/states.tsx";
import { StoredPage } from "../parts/stored-page.tsx";
import { fullTime } from "../parts/text.tsx";
import { useTitle } from "../router.ts";

export function LabelPage() {
  useTitle("Label a case");
  const isDaemon = useContext(IsDaemon);
  const loading = useApi<Labelling>(isDaemon ? null : "/golden/unlabelled");
  const [skipped, setSkipped] = useState(0);
  if (isDaemon) {
    return (
      <Empty title="Labelling writes to the golden file">
        Run <code>sweepgate ui</code> in your checkout, where that file is.
      </Empty>
    );
  }
  return (
    <>
      <a class="back" href="/golden">
        Back to the golden set
      </a>
      <h1>Label a case</h1>
      <Loaded from={loading}>
        {({ cases, fields, file }) => {
          const golden = cases[skipped % cases.length];
          if (!golden) {
            return (
              <Empty title="No case waits for a label">
                Score them with <code>sweepgate golden eval</code>, and commit {file}.{" "}
                <code>sweepgate golden sample</code> draws more.
              </Empty>
            );
          }
          return (
            <>
              <div class="about">
                <strong>{visible(golden.id)}</strong>
                <span>{formatCount(cases.length)} left</span>
                <span>As of {fullTime(golden.now)}</span>
                {golden.url && <span>{visible(golden.url)}</span>}
              </div>
              <div class="columns" key={golden.id}>
                <Section title="The page">
                  <StoredPage path="/api/golden/page" query={{ case: golden.id }} record={golden.record} />
                </Section>
                <LabelForm
                  golden={golden}
                  fields={fields}
                  onSaved={loading.reload}
                  onSkip={() => setSkipped(skipped + 1)}
                />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

interface FormProps {
  golden: Labelling["cases"][number];
  fields: string[];
  onSaved(): Promise<void>;
  onSkip(): void;
}

/** Only the names of fields are offered. A value that a parser filled in would be believed. */
function LabelForm({ golden, fields, onSaved, onSkip }: FormProps) {
  const [rows, setRows] = useState(
    (fields.length > 0 ? fields.slice(0, 12) : [""]).map((field) => ({ field, text: "" })),
  );
  const [reason, setReason] = useState("Read from the stored page");
  const { busy, error, run } = useAction();
  const edit = (place: number, change: object) =>
    setRows(rows.map((row, at) => (at === place ? { ...row, ...change } : row)));
  const save = (label: object) => ask("/golden/label", { case: golden.id, reason, ...label }).then(onSaved);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const filled = rows
      .filter(({ text }) => text.trim() !== "")
      .map(({ field, text }) => [field.trim(), typed(text.trim())]);
    run(async () => {
      if (filled.length === 0) throw new Error("Fill in at least one value, or say that there is no such record.");
      if (filled.some(([field]) => field === "")) throw new Error("A value has no field. Name it, or clear the value.");
      await save({ set: Object.fromEntries(filled) });
    });
  }
  return (
    <Section title="What is true?">
      <form class="card padded stack" onSubmit={submit}>
        <p>
          Of the record {golden.record ? <code>{showValue(golden.record, 300)}</code> : "on this page"}. Leave out what
          you cannot tell.
        </p>
        {rows.map(({ field, text }, place) => (
          <div key={place} class="label-row">
            <input
              aria-label="Field"
              placeholder="field"
              value={field}
              onInput={({ currentTarget }) => edit(place, { field: currentTarget.value })}
            />
            <input
              aria-label={`Value of ${field}`}
              autocomplete="off"
              value={text}
              onInput={({ currentTarget }) => edit(place, { text: currentTarget.value })}
            />
            {text.trim() !== "" && <small class="soft">saved as {showValue(typed(text.trim()))}</small>}
          </div>
        ))}
        <button type="button" class="quiet" onClick={() => setRows([...rows, { field: "", text: "" }])}>
          Add a field
        </button>
        <label>
          Reason
          <input required value={reason} onInput={({ currentTarget }) => setReason(currentTarget.value)} />
        </label>
        <ErrorNotice error={error} />
        <div class="actions">
          <button type="submit" class="primary" aria-busy={busy}>
            Save
          </button>
          <button type="button" onClick={() => run(() => save({ absent: true }))}>
            No such record
          </button>
          <button type="button" class="quiet" onClick={onSkip}>
            Skip
          </button>
        </div>
      </form>
    </Section>
  );
}
