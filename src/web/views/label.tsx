import { useState } from "preact/hooks";
import { asTyped, labelText, typed } from "../../core/golden/typed.ts";
import { showValue } from "../../core/model/change.ts";
import { equal, type JsonObject } from "../../core/model/json.ts";
import type { CaseView, Labelling } from "../../core/review/views.ts";
import { clip, formatCount, visible } from "../../core/text/words.ts";
import { useApi } from "../api.ts";
import { Empty, ErrorNotice, Loaded, Section } from "../parts/states.tsx";
import { StoredPage } from "../parts/stored-page.tsx";
import { fullTime } from "../parts/text.tsx";
import { useTitle } from "../router.ts";
import { useMayLabel } from "../session.ts";
import { useAction, write } from "../writes.ts";

interface Row {
  field: string;
  text: string;
}

const mostOfferedFields = 12;

/** The case that the address names, or else those without a label, one at a time. */
export function LabelPage({ query }: { query: URLSearchParams }) {
  useTitle("Label a case");
  const mayLabel = useMayLabel();
  const loading = useApi<Labelling>("/golden/cases");
  const [skipped, setSkipped] = useState(0);
  // What was typed and not saved, for each state of each case. It is still there after a Skip.
  const [drafts, setDrafts] = useState<Record<string, Row[] | undefined>>({});
  const named = query.get("case");
  return (
    <>
      <a class="back" href="/golden">
        Back to the golden set
      </a>
      <h1>{!mayLabel ? "A golden case" : named ? "Correct a label" : "Label a case"}</h1>
      <Loaded from={loading}>
        {({ cases, fields, file }) => {
          const waiting = cases.filter(({ label }) => !label);
          const golden = named ? cases.find(({ id }) => id === named) : waiting[skipped % waiting.length];
          if (!golden) {
            return (
              <Empty title={named ? `There is no case ${visible(named)}` : "No case waits for a label"}>
                Score the cases with <code>sweepgate golden eval</code>, and commit {file}.{" "}
                <code>sweepgate golden sample</code> draws more.
              </Empty>
            );
          }
          const draft = `${golden.id} ${golden.seen}`;
          return (
            <>
              <div class="about">
                <strong>{visible(golden.id)}</strong>
                {!named && <span>{formatCount(waiting.length)} left</span>}
                <span>As of {fullTime(golden.now)}</span>
                {golden.url && <span>{visible(golden.url)}</span>}
              </div>
              <div class="columns" key={golden.id}>
                <Section title="The page">
                  <StoredPage path="/api/golden/page" query={{ case: golden.id }} marks={golden.marks} />
                </Section>
                {mayLabel ? (
                  <LabelForm
                    golden={golden}
                    fields={fields}
                    rows={drafts[draft] ?? firstRows(golden, fields)}
                    onEdit={(rows) => setDrafts((old) => ({ ...old, [draft]: rows }))}
                    onSkip={named || waiting.length === 1 ? undefined : () => setSkipped(skipped + 1)}
                  />
                ) : (
                  <StatedLabel golden={golden} />
                )}
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function StatedLabel({ golden: { record, label } }: { golden: CaseView }) {
  return (
    <Section title="Its label">
      <div class="card padded stack">
        <p>Of the record {record ? <code>{showValue(record, 300)}</code> : "on this page"}:</p>
        <code>{label ? visible(labelText(label)) : "It has none yet."}</code>
        <p class="soft">
          To change it, run <code>sweepgate ui</code> in your checkout, where the golden file is.
        </p>
      </div>
    </Section>
  );
}

/** Only the names of fields are offered. A value that a parser filled in would be believed. */
function firstRows({ label }: CaseView, fields: string[]): Row[] {
  const own = Object.entries(label?.expect ?? {}).map(([field, value]) => ({ field, text: asTyped(value) }));
  if (own.length > 0) return own;
  return (fields.length > 0 ? fields.slice(0, mostOfferedFields) : [""]).map((field) => ({ field, text: "" }));
}

function valuesOf(rows: Row[]): JsonObject {
  const filled = rows
    .filter(({ text }) => text.trim() !== "")
    .map(({ field, text }) => [field.trim(), typed(text.trim())] as const);
  const fields = filled.map(([field]) => field);
  const twice = fields.find((field, place) => fields.indexOf(field) !== place);
  if (filled.length === 0) throw new Error("Fill in at least one value, or say that there is no such record.");
  if (fields.includes("")) throw new Error("A value has no field. Name it, or clear the value.");
  if (twice) throw new Error(`The field ${twice} has two values. Remove one.`);
  return Object.fromEntries(filled);
}

/** Enter goes on to the next value, so that half a label is not saved. From the reason, it saves. */
function moveOn(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const input = event.currentTarget as HTMLInputElement;
  const stops = [...(input.form?.querySelectorAll<HTMLInputElement>("input") ?? [])];
  stops
    .slice(stops.indexOf(input) + 1)
    .find((next) => next.name !== "field" || next.value === "")
    ?.focus();
}

interface FormProps {
  golden: CaseView;
  /** Those that some case labels. */
  fields: string[];
  rows: Row[];
  /** With no rows, the draft is dropped. */
  onEdit(rows?: Row[]): void;
  onSkip?: () => void;
}

function LabelForm({ golden: { id, record, label, seen }, fields, rows, onEdit, onSkip }: FormProps) {
  const [reason, setReason] = useState("Read from the stored page");
  const { busy, error, run } = useAction();
  const edit = (place: number, change: Partial<Row>) =>
    onEdit(rows.map((row, at) => (at === place ? { ...row, ...change } : row)));
  const save = (body: { set?: JsonObject; unset?: string[]; absent?: true }) =>
    write("/golden/label", { case: id, reason, seen, ...body }, () => {
      // An Undo brings the old label back, and must not bring back what was typed over it.
      onEdit();
      const text = labelText({ expect: body.set ?? {}, absent: body.absent ?? false });
      return `${id} is labelled ${clip(text, 120)}.`;
    });

  function submit(event: SubmitEvent) {
    event.preventDefault();
    run(async () => {
      const [stated, before] = [valuesOf(rows), Object.entries(label?.expect ?? {})];
      const untouched = before.filter(([name, value]) =>
        rows.some((row) => row.field === name && row.text === asTyped(value)),
      );
      // A value that does not read back as it was, such as a number with more digits than a browser keeps, stays in the file.
      const spared = untouched.flatMap(([name, value]) => (equal(stated[name], value) ? [] : name));
      const set = Object.fromEntries(Object.entries(stated).filter(([name]) => !spared.includes(name)));
      await save({ set, unset: before.flatMap(([name]) => (Object.hasOwn(stated, name) ? [] : name)) });
    });
  }
  return (
    <Section title="What is true?">
      <form class="card padded stack" onSubmit={submit}>
        <p>
          Of the record {record ? <code>{showValue(record, 300)}</code> : "on this page"}. Leave out what you cannot
          tell.
          {label?.absent && " The label now says that there is no such record."}
          {label?.labelledBy && " This label is a model's. Saving makes it yours."}
        </p>
        {rows.map(({ field, text }, place) => (
          <div key={place} class="label-row">
            <input
              name="field"
              aria-label="Field"
              placeholder="field"
              autocapitalize="off"
              value={field}
              onKeyDown={moveOn}
              onInput={({ currentTarget }) => edit(place, { field: currentTarget.value })}
            />
            <input
              aria-label={`Value of ${field}`}
              autocomplete="off"
              data-next={place === 0 ? "" : undefined}
              value={text}
              onKeyDown={moveOn}
              onInput={({ currentTarget }) => edit(place, { text: currentTarget.value })}
            />
            <button
              type="button"
              class="quiet small"
              aria-label={`Remove ${field}`}
              onClick={() => onEdit(rows.toSpliced(place, 1))}
            >
              ✕
            </button>
            {text.trim() !== "" && (
              <small class="soft">
                {fields.length > 0 && !fields.includes(field.trim()) && "No case has this field yet. "}
                Reads as {showValue(typed(text.trim()))}
              </small>
            )}
          </div>
        ))}
        <button type="button" class="quiet" onClick={() => onEdit([...rows, { field: "", text: "" }])}>
          Add a field
        </button>
        <label>
          Reason
          <input
            required
            maxLength={2000}
            value={reason}
            onInput={({ currentTarget }) => setReason(currentTarget.value)}
          />
        </label>
        <ErrorNotice error={error} />
        <div class="actions">
          <button type="submit" class="primary" aria-busy={busy}>
            Save
          </button>
          <button type="button" aria-busy={busy} onClick={() => run(() => save({ absent: true }))}>
            No such record
          </button>
          {onSkip && (
            <button type="button" class="quiet" onClick={onSkip}>
              Skip
            </button>
          )}
        </div>
      </form>
    </Section>
  );
}
