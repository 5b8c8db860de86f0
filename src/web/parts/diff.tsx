import { type ChangeKind, showValue } from "../../core/model/change.ts";
import type { Json } from "../../core/model/json.ts";
import { abridged, difference, type Piece } from "../../core/review/difference.ts";
import { visible } from "../../core/text/words.ts";

interface Pair {
  kind?: ChangeKind;
  before?: Json;
  after?: Json;
}

/** Both values in pieces, of about `most` characters each. Beside an absent value there is nothing to single out. */
export function piecesOf({ kind, before, after }: Pair, most: number): [Piece[], Piece[]] {
  // A change of a whole page holds two descriptions, such as "12 records", and no values.
  const isAboutPage = kind === "failed" || kind === "recovered";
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
export function Diff({ change }: { change: Pair & { field?: string; at?: string } }) {
  const { before, after, field, at } = change;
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
