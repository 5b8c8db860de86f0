import type { Shape } from "../compare/shape.ts";
import type { ChangeKind } from "../model/change.ts";
import type { Json } from "../model/json.ts";
import type { Instant } from "../model/time.ts";
import type { Approval } from "./approval.ts";

export type Matcher =
  { equals: Json } | { matches: string } | { oneOf: Json[] } | { absent: boolean } | { was: string };

/** A declared, reasoned description of changes that are wanted. Plain JSON: it is stored with its sweep. */
export interface Intent {
  id: string;
  reason: string;
  sources?: string[];
  where?: Record<string, Matcher>;
  kind: ChangeKind;
  fields?: string[];
  /** False: the fields themselves, and not what is under them. */
  nested?: boolean;
  from?: Matcher;
  to?: Matcher;
  by?: Shift;
  shape?: Shape;
  count: { min: number; max?: number };
  asOf?: Instant;
}

/** A constant step: of a number, or of a date by so many milliseconds. */
export type Shift = { amount: number } | { ms: number };

/** Changed code that no snapshot can reach. Without `function`, the whole file. */
export interface Unexercised {
  file: string;
  function?: string;
  reason: string;
}

export interface Intents {
  intents: Intent[];
  approvals: Approval[];
  unexercised: Unexercised[];
}

export function isIntentsFile(path: string): boolean {
  return /\.intents\.ya?ml$/i.test(path);
}
