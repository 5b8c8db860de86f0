import type { Difference } from "../compare/compare.ts";
import { formatShift, shiftBetween } from "../compare/shift.ts";
import type { Change } from "../model/change.ts";
import { fieldCovers, showValue } from "../model/change.ts";
import type { Json } from "../model/json.ts";
import type { ApprovedChanges, Sort } from "./approval.ts";

export function sortOf(change: Difference, source: string): Sort {
  if (change.redesigned) return { kind: "redesigned", fields: [], source };
  if (change.reverted) return { kind: "reverted", fields: [] };
  if (change.kind === "sourceAdded") return { kind: "added", fields: [], source };
  const fields = change.fields ?? (change.field === undefined ? [] : [change.field]);
  const sort = { kind: change.kind, fields, shape: change.shape, loosened: change.loosened, whatIf: change.whatIf };
  return change.kind === "sourceRemoved" ? { ...sort, source } : sort;
}

/** Whether a change would have been in an approved group, but for its values. */
export function isOfGroup(
  approved: Sort & Pick<ApprovedChanges, "nested" | "only">,
  sort: Sort,
  source: string,
): boolean {
  const covers = (named: string, field = "") => (approved.nested ? fieldCovers(named, field) : named === field);
  return (
    approved.kind === sort.kind &&
    approved.shape === sort.shape &&
    approved.loosened === sort.loosened &&
    approved.source === sort.source &&
    approved.fields.every((named, index) => covers(named, sort.fields[index])) &&
    (approved.only?.includes(source) ?? true)
  );
}

/** Whether a change that nobody reviewed moves as the approved ones did. */
export function movesAlike({ transitions, step }: ApprovedChanges, change: Difference): boolean {
  if (transitions) return transitions.includes(transitionOf(change) ?? "");
  return step === undefined || stepsOf(change).includes(step);
}

/** `"active" -> "expired"`. Undefined unless both values could be from a short list, as a status is. */
export function transitionOf({ before, after }: Change): string | undefined {
  const isWord = (value: Json | undefined) =>
    typeof value === "string"
      ? /^\D{0,40}$/.test(value)
      : typeof value === "boolean" || value === null || value === undefined;
  return isWord(before) && isWord(after) ? `${showValue(before)} -> ${showValue(after)}` : undefined;
}

/** The ways to say how a number or a date moved: "+100", "x100", or "to 0". */
export function stepsOf({ before, after }: Change): string[] {
  const shift = shiftBetween(before, after);
  const steps = shift ? [formatShift(shift)] : [];
  if (typeof before !== "number" || typeof after !== "number") return steps;
  return [...steps, ...(before === 0 ? [] : [`x${Number((after / before).toPrecision(9))}`]), `to ${after}`];
}

/** A change's source and sort and, where both its values are single words such as a status, its move. */
export function likenessOf(change: Difference, source: string): [sort: string, move: string] {
  const { kind, fields, shape } = sortOf(change, source);
  const isWord = (value: Json | undefined) =>
    typeof value === "boolean" || (typeof value === "string" && /^[^\d\s]{1,40}$/.test(value));
  return [
    `${source} ${kind} ${fields} ${shape}`,
    isWord(change.before) && isWord(change.after) ? `${change.before} ${change.after}` : "",
  ];
}
