import { showValue } from "../../core/model/change.ts";
import { equal, isObject, type Json, type JsonObject } from "../../core/model/json.ts";
import { visible } from "../../core/text/words.ts";
import { Pieces, piecesOf } from "./diff.tsx";

/** Two whole records, field by field, with nothing cut. A value that they share is shown once. One may be missing. */
export function RecordsSideBySide({ before, after }: { before?: Json; after?: Json }) {
  const [old, now] = [new Map(leavesOf(before, [])), new Map(leavesOf(after, []))];
  return (
    <table class="card records">
      <thead>
        <tr>
          <th scope="col">Field</th>
          <th scope="col">Baseline</th>
          <th scope="col">Candidate</th>
        </tr>
      </thead>
      <tbody>
        {[...new Set([...old.keys(), ...now.keys()])].map((path) => {
          const pair = { before: old.get(path), after: now.get(path) };
          const [left, right] = piecesOf(pair, Number.POSITIVE_INFINITY).map((pieces) => <Pieces of={pieces} />);
          const differs = !equal(pair.before, pair.after);
          return (
            <tr key={path} class={differs ? "diff" : undefined}>
              <th scope="row">{fieldName(path)}</th>
              {differs ? (
                <>
                  <td>{before !== undefined && <del>{left}</del>}</td>
                  <td>{after !== undefined && <ins>{right}</ins>}</td>
                </>
              ) : (
                <td colSpan={2}>{left}</td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

const mostColumns = 12;

/** A few records, a row each. Long values are cut, and the whole records are a click away. */
export function RecordTable({ records }: { records: Json[] }) {
  const rows = records.map((record) => new Map(leavesOf(record, [])));
  const paths = [...new Set(rows.flatMap((row) => [...row.keys()]))].slice(0, mostColumns);
  if (records.length === 0) return <p class="soft">No records.</p>;
  return (
    <div>
      <div class="sheet">
        <table>
          <thead>
            <tr>
              {paths.map((path) => (
                <th key={path} scope="col">
                  {fieldName(path)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, place) => (
              <tr key={place}>
                {paths.map((path) => (
                  <td key={path}>{showValue(row.get(path), 48)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <details>
        <summary>As JSON</summary>
        <WholeRecord record={records} />
      </details>
    </div>
  );
}

/** "id 14". */
export function keyWords(key: JsonObject): string[] {
  return Object.entries(key).map(([field, value]) => `${visible(field)} ${showValue(value, 60)}`);
}

function fieldName(path: string): string {
  return visible(JSON.parse(path).join(".")) || "(value)";
}

export function WholeRecord({ record }: { record: Json }) {
  return <pre class="record">{JSON.stringify(record, null, 2).split("\n").map(visible).join("\n")}</pre>;
}

/** Paths are kept as JSON, since a field's own name may hold a dot. */
function leavesOf(value: Json | undefined, path: string[]): [string, Json][] {
  if (value === undefined) return [];
  if (!isObject(value) || Object.keys(value).length === 0) return [[JSON.stringify(path), value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...path, name]));
}
