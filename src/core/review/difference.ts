import { diffArrays } from "diff";

export interface Piece {
  text: string;
  differs: boolean;
}

/** An escape such as \u00a0 counts as one character. */
const character = /\\u\{\w+\}|\\u\w{4}|\\.|./gsu;
const word = /\\u\{\w+\}|\\u\w{4}|\\.|[\p{L}\p{N}]+|./gsu;
const mostEdits = 60;

/** Two shown values in pieces, with what differs set apart: whole words, or the odd characters of like ones. */
export function difference(before: string, after: string): [Piece[], Piece[]] {
  const sides: [Piece[], Piece[]] = [[], []];
  const edits = diffArrays(before.match(word) ?? [], after.match(word) ?? [], { maxEditLength: mostEdits });
  if (!edits) return narrowed(before, after);

  let [removed, added] = ["", ""];
  const settle = (shared: string) => {
    const pieces = narrowed(removed, added);
    for (const side of [0, 1] as const) sides[side].push(...pieces[side], { text: shared, differs: false });
    [removed, added] = ["", ""];
  };
  for (const edit of edits) {
    if (edit.removed) removed += edit.value.join("");
    else if (edit.added) added += edit.value.join("");
    else settle(edit.value.join(""));
  }
  settle("");
  return [joined(sides[0]), joined(sides[1])];
}

/** About `most` characters of one side. Long pieces lose their middle, so that each difference stays in view. */
export function abridged(pieces: Piece[], most: number): Piece[] {
  if (pieces.reduce((length, { text }) => length + text.length, 0) <= most) return pieces;
  const keep = Math.max(8, Math.floor(most / pieces.length / 2));
  return pieces.map(({ text, differs }) => {
    const characters = text.match(character) ?? [];
    if (characters.length <= 2 * keep + 1) return { text, differs };
    return { text: `${characters.slice(0, keep).join("")}…${characters.slice(-keep).join("")}`, differs };
  });
}

/** Leaves out the start and the end that two texts share, unless they share so little that it is chance. */
function narrowed(before: string, after: string): [Piece[], Piece[]] {
  const [a, b] = [before.match(character) ?? [], after.match(character) ?? []];
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  if ((start + end) * 2 < shorter) [start, end] = [0, 0];
  const pieces = (characters: string[]) =>
    joined([
      { text: characters.slice(0, start).join(""), differs: false },
      { text: characters.slice(start, characters.length - end).join(""), differs: true },
      { text: characters.slice(characters.length - end).join(""), differs: false },
    ]);
  return [pieces(a), pieces(b)];
}

function joined(pieces: Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces.filter(({ text }) => text !== "")) {
    const last = result.at(-1);
    if (last?.differs === piece.differs) last.text += piece.text;
    else result.push({ ...piece });
  }
  return result;
}
