import type { Position } from "./coverage.ts";

// What a `parser.command` says about a file in its own language. docs/reference/protocol.md describes each field.

/** A node of a syntax tree, without comments, types or layout. */
export interface DescribedNode {
  type: string;
  label?: string;
  title?: string;
  at: Position;
  parts?: Record<string, DescribedNode[]>;
  function?: { name: string | null; start: Position; end: Position };
  onlyReports?: boolean;
  undefinedName?: string;
}

export interface DescribedUse {
  /** The endings of the paths that it may be in, or ["*"] for any that the file was seen to load. */
  files?: string[];
  path: string[];
}

export interface DescribedPiece {
  start?: Position;
  end?: Position;
  name: string[] | null;
  hasEffect?: boolean;
  sameAs?: DescribedUse;
  uses?: DescribedUse[];
  keys?: string[];
  fileNames?: string[];
}

/** Asks a command about the files that it measures. */
export interface Describer {
  handles(path: string): boolean;
  /** "invalid" for bad syntax, and undefined for a file that cannot be read for another reason. */
  treeOf(path: string, content: Uint8Array): Promise<DescribedNode[] | "invalid" | undefined>;
  piecesOf(path: string, content: Uint8Array, isAdapter: boolean): Promise<DescribedPiece[] | undefined>;
}
