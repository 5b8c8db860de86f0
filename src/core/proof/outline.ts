import type { Position } from "../model/coverage.ts";
import { holds } from "../model/coverage.ts";

/** Stands in a path for a key that only running the code could name. */
export const anyKey = "*";

/** Ends the path of a use that asks only which keys a value has. */
export const keysOnly = "(keys)";

/** The way to a value of a file: a top-level name or "exports", and then keys. */
export type ValueName = string[];

/** Where a piece of code takes a value from. */
export interface ValueUse {
  /** Left out for the file itself. A specifier that is computed ends in `anyKey`. */
  module?: { specifier: string; byAdapter: boolean };
  /** In a module, it starts below "exports". */
  path: ValueName;
}

/** A piece of a file that is in a source's reach as a whole: a top-level statement, or one member of a top-level object. */
export interface Piece {
  start: Position;
  end: Position;
  /** The value that it gives. Null for a statement that gives none. */
  name: ValueName | null;
  /** It does something when its file is loaded. */
  hasEffect: boolean;
  /** Set when it only passes another value on, so that a use of one key is a use of that key there. */
  sameAs?: ValueUse;
  uses: ValueUse[];
  /** The keys that it takes from `this`, which may be any object. */
  keysOfThis: string[];
  /** Texts in it that look like the names of files. */
  fileNames: string[];
}

/** A script, cut into pieces. The members of an object come after the piece that holds them. */
export interface Outline {
  pieces: Piece[];
  isCommonJs: boolean;
}

/** The innermost piece around a place. */
export function pieceAt({ pieces }: Outline, place: Position): Piece | undefined {
  return pieces.findLast((piece) => holds(piece, place));
}
