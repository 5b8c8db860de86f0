import { showPair } from "../../core/change.ts";
import type { Json } from "../../core/json.ts";
import { difference, type Piece } from "../../core/review/difference.ts";
import { visible } from "../../core/words.ts";

interface Pair {
  before?: Json;
  after?: Json;
}

/** Both values in pieces. Beside an absent value there is nothing to single out. */
export function piecesOf({ before, after }: Pair, most: number): [Piece[], Piece[]] {
  const [old, now] = showPair(before, after, most);
  if (before !== undefined && after !== undefined) return difference(old, now);
  return [[{ text: old, differs: false }], [{ text: now, differs: false }]];
}

export function Pieces({ of }: { of: Piece[] }) {
  return <>{of.map(({ text, differs }, place) => (differs ? <mark key={place}>{text}</mark> : text))}</>;
}

/** Old above new. A long value is cut around its first difference; the evidence has all of it. */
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
