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
  log?: "safe" | "mayThrow";
  scope?: [Position, Position];
  ofFile?: boolean;
  undefinedName?: string;
}

/** Asks a command about the files that it measures. */
export interface Describer {
  handles(path: string): boolean;
  /** "invalid" for bad syntax, and undefined for a file that cannot be read for another reason. */
  treeOf(path: string, content: Uint8Array): Promise<DescribedNode[] | "invalid" | undefined>;
}
