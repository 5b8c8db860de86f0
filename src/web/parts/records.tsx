import { equal, isObject, type Json } from "../../core/model/json.ts";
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
              <th scope="row">{visible(JSON.parse(path).join(".")) || "(value)"}</th>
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

export function WholeRecord({ record }: { record: Json }) {
  return <pre class="record">{JSON.stringify(record, null, 2).split("\n").map(visible).join("\n")}</pre>;
}

/** Paths are kept as JSON, since a field's own name may hold a dot. */
function leavesOf(value: Json | undefined, path: string[]): [string, Json][] {
  if (value === undefined) return [];
  if (!isObject(value) || Object.keys(value).length === 0) return [[JSON.stringify(path), value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...path, name]));
}
