import { type ChangeKind, showValue } from "../../core/model/change.ts";
import { equal, type Json } from "../../core/model/json.ts";
import { abridged, difference, type Piece } from "../../core/review/difference.ts";
import { visible } from "../../core/text/words.ts";

interface Pair {
  kind?: ChangeKind;
  field?: string;
  before?: Json;
  after?: Json;
}

/** Both values in pieces, of about `most` characters each. Beside an absent value there is nothing to single out. */
export function piecesOf({ kind, field, before, after }: Pair, most: number): [Piece[], Piece[]] {
  // A change of a whole page holds two descriptions, such as "12 records", and no values.
  const isAboutPage =
    field === undefined && ["failed", "recovered", "sourceAdded", "sourceRemoved", "redesigned"].includes(kind ?? "");
  const show = (value: Json | undefined) =>
    isAboutPage && typeof value === "string" ? visible(value) : showValue(value, Number.POSITIVE_INFINITY);
  const plain = (value: Json | undefined) => [{ text: show(value), differs: false }];
  const [old, now] =
    isAboutPage || before === undefined || after === undefined
      ? [plain(before), plain(after)]
      : difference(show(before), show(after));
  return [abridged(old, most), abridged(now, most)];
}

export function Pieces({ of }: { of: Piece[] }) {
  return <>{of.map(({ text, differs }, place) => (differs ? <mark key={place}>{text}</mark> : text))}</>;
}

/** Old above new. A long value is abridged; the evidence has all of it. */
export function Diff({ change }: { change: Pair & { at?: string } }) {
  const { before, after, field, at } = change;
  if (change.kind === "reordered" && Array.isArray(before) && Array.isArray(after))
    return <Order before={before} after={after} />;
  const [old, now] = piecesOf(change, 300);
  const label = field !== undefined && <span class="field">{visible(field)}: </span>;
  return (
    <div class="diff">
      {(before !== undefined || label) && (
        <del>
          {label}
          <Pieces of={old} />
        </del>
      )}
      {(after !== undefined || label) && (
        <ins>
          {label}
          <Pieces of={now} />
          {at && <span class="field"> at {visible(at)}</span>}
        </ins>
      )}
    </div>
  );
}

const mostPlaces = 6;

/** Both orders by the records' keys, from the first place at which they differ. */
function Order({ before, after }: { before: Json[]; after: Json[] }) {
  const start = Math.max(
    0,
    before.findIndex((key, place) => !equal(key, after[place])),
  );
  const rest = before.length - start - mostPlaces;
  const places = (keys: Json[]) => (
    <>
      {keys.slice(start, start + mostPlaces).map((key, place) => (
        <span key={place} class="place">
          <span class="field">{start + place + 1}.</span> {showValue(key, 40)}{" "}
        </span>
      ))}
      {rest > 0 && <span class="field">and {rest} more</span>}
    </>
  );
  return (
    <div class="diff">
      <del>{places(before)}</del>
      <ins>{places(after)}</ins>
    </div>
  );
}

/** Old -> new on one line. */
export function InlineDiff({ change }: { change: Pair }) {
  const [old, now] = piecesOf(change, 60);
  return (
    <span class="inline-diff">
      <del>
        <Pieces of={old} />
      </del>
      <span class="soft"> → </span>
      <ins>
        <Pieces of={now} />
      </ins>
    </span>
  );
}
