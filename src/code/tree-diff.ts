import { align, likeness, type Stretch } from "./align.ts";
import { scopeOf } from "./renames.ts";
import { type Code, everyPart } from "./tree.ts";

/** Single nodes, each standing for its own token. */
export interface TreeChanges {
  /** New or changed, in the candidate. */
  added: Code[];
  /** Gone from the baseline with nothing in their place. */
  deleted: Code[];
  /** In the baseline, where `added` took over. */
  replaced: Code[];
  /** Nodes that hold a change, each with its counterpart in the candidate. */
  edited: [Code, Code][];
}

const wrapperReach = 24;

/** Compares trees and not tokens, so that a change can never be blamed on a neighbour that begins with the same words. */
export function diffTrees(whole: Stretch): TreeChanges {
  const added: Code[] = [];
  const deleted: Code[] = [];
  const replaced: Code[] = [];
  const edited: [Code, Code][] = [];
  const lost: Code[] = [];
  const arrived = new Set<string>();
  const placeOf = (node: Code) => `${node.id} in ${node.function?.name}`;

  function note(list: Code[], nodes: Code[], except?: Code): void {
    for (const node of everyPart(nodes, (part) => part !== except)) if (node !== except) list.push(node);
  }

  function compareLists(written: Stretch): void {
    const lists = { ...written, after: written.after.flatMap((node) => outOfTry(node, written.before)) };
    const [old, fresh] = [lists.before[0], lists.after[0]];
    if (old && fresh && lists.before.length === 1 && lists.after.length === 1) {
      compare(old, fresh);
      return;
    }
    const { pairs, unpaired } = align(lists);
    for (const pair of pairs) compare(...pair);
    for (const { before, after } of unpaired) {
      // Two names have nothing in common by which to pair them, but one may be the other renamed.
      for (const [index, old] of before.entries())
        if (after[index] && scopeOf(old) && scopeOf(after[index])) edited.push([old, after[index]]);
      note(added, after);
      note(replaced, before.slice(0, after.length));
      for (const node of before.slice(after.length)) lost.push(node);
      for (const node of after) arrived.add(placeOf(node));
    }
  }

  function compare(old: Code, fresh: Code): void {
    if (old.id === fresh.id) return;
    const wrapped = counterpartInside(fresh, old);
    const unwrapped = wrapped ? undefined : counterpartInside(old, fresh);
    if (wrapped) {
      note(added, [fresh], wrapped);
      compare(old, wrapped);
    } else if (unwrapped) {
      note(deleted, [old], unwrapped);
      compare(unwrapped, fresh);
    } else if (old.type !== fresh.type) {
      note(added, [fresh]);
      note(replaced, [old]);
    } else {
      edited.push([old, fresh]);
      if (old.label !== fresh.label) {
        added.push(fresh);
        replaced.push(old);
      }
      for (const field of new Set([...old.parts.keys(), ...fresh.parts.keys()])) {
        compareLists({ before: old.parts.get(field) ?? [], after: fresh.parts.get(field) ?? [] });
      }
    }
  }

  compareLists(whole);
  // What only moved within its function is reported where it arrived.
  note(
    deleted,
    lost.filter((node) => !arrived.has(placeOf(node)) || node.parts.size === 0),
  );
  return { added, deleted, replaced, edited };
}

/** `value` within `value ?? 0` or `value.trim()`. A statement that gets another one around it has changed. */
function counterpartInside(outer: Code, sought: Code): Code | undefined {
  const isStatement = ({ type }: Code) => /(Statement|Declaration|Clause|Case)$/.test(type);
  if (isStatement(outer) || isStatement(sought)) return undefined;
  const isLike = (node: Code) => node.type === sought.type && node.title === sought.title;
  const inner = everyPart([outer], (node) => !isStatement(node), wrapperReach)
    .slice(1)
    .filter(isLike);
  const same = inner.find(({ id }) => id === sought.id);
  return same ?? (isLike(outer) ? undefined : inner.find((node) => likeness(node, sought) >= 0.5));
}

/** Statements that only moved into a `try` are compared as if they stood before it. */
function outOfTry(node: Code, before: Code[]): Code[] {
  if (node.type !== "TryStatement" || before.some(({ id }) => id === node.id)) return [node];
  const field = node.parts.has("block") ? "block" : "body";
  const body = node.parts.get(field) ?? [];
  const hasMoved = (statement: Code) => before.some(({ id }) => id === statement.id);
  const rest = new Map(node.parts).set(
    field,
    body.filter((statement) => !hasMoved(statement)),
  );
  return body.some(hasMoved) ? [...body.filter(hasMoved), { ...node, id: -1, parts: rest }] : [node];
}
