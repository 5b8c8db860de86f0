import { type Match, matchInOrder } from "../core/compare/in-order.ts";
import { type Code, everyPart } from "./tree.ts";

/** Items of two lists that stand between the same neighbours. */
export interface Stretch {
  before: Code[];
  after: Code[];
}

/** These bounds keep the work linear. Past them more lines are reported than changed, and never fewer. */
const mostEdits = 1000;
const pairingWindow = 24;
const partsSampled = 96;

const alikeEnough = 0.35;
const samples = new WeakMap<Code, Set<number>>();

/** Finds the items that were edited, as pairs, and those that came and went between them. Equal items drop out. */
export function align(whole: Stretch): { pairs: [Code, Code][]; unpaired: Stretch[] } {
  const pairs: [Code, Code][] = [];
  function pairOff(stretch: Stretch, matches: Match[]): Stretch[] {
    for (const [i, j] of matches) pairs.push([stretch.before[i] as Code, stretch.after[j] as Code]);
    return between(stretch, matches);
  }
  const equal = commonOrder(whole, ({ id }) => id);
  // In a long stretch, names come first: likeness is only sought within a window.
  const sameNamed = (stretch: Stretch) => (isLong(stretch) ? commonOrder(stretch, ({ title, id }) => title ?? id) : []);
  const unpaired = between(whole, equal)
    .flatMap((stretch) => pairOff(stretch, sameNamed(stretch)))
    .flatMap(inWindows)
    .flatMap((stretch) => pairOff(stretch, mostAlike(stretch)));
  return { pairs, unpaired };
}

/** From 0 to 1: how much of their code two nodes share. */
export function likeness(a: Code, b: Code): number {
  const [first, second] = [sampleOf(a), sampleOf(b)];
  let shared = 0;
  for (const id of first) if (second.has(id)) shared++;
  return (2 * shared) / (first.size + second.size);
}

function sampleOf(node: Code): Set<number> {
  const sample = samples.get(node) ?? new Set(everyPart([node], undefined, partsSampled).map(({ id }) => id));
  samples.set(node, sample);
  return sample;
}

/** The longest run of items whose keys come in the same order on both sides. */
function commonOrder({ before, after }: Stretch, keyOf: (item: Code) => string | number): Match[] {
  const onBothSides = (items: Code[], others: Code[]) => {
    const keys = new Set(others.map(keyOf));
    return items.map((item, index) => ({ key: keyOf(item), index })).filter(({ key }) => keys.has(key));
  };
  const [left, right] = [onBothSides(before, after), onBothSides(after, before)];
  const keysOf = (items: typeof left) => items.map(({ key }) => key);
  return matchInOrder(keysOf(left), keysOf(right), mostEdits).map(
    ([i, j]) => [left[i]?.index, right[j]?.index] as Match,
  );
}

function between({ before, after }: Stretch, matches: Match[]): Stretch[] {
  const stretches: Stretch[] = [];
  let [fromI, fromJ] = [0, 0];
  for (const [i, j] of [...matches, [before.length, after.length] satisfies Match]) {
    if (i > fromI || j > fromJ) stretches.push({ before: before.slice(fromI, i), after: after.slice(fromJ, j) });
    [fromI, fromJ] = [i + 1, j + 1];
  }
  return stretches;
}

function isLong({ before, after }: Stretch): boolean {
  return Math.min(before.length, after.length) > pairingWindow;
}

function inWindows(stretch: Stretch): Stretch[] {
  const count = Math.ceil(Math.min(stretch.before.length, stretch.after.length) / pairingWindow) || 1;
  const share = (items: Code[], n: number) => items.slice((items.length * n) / count, (items.length * (n + 1)) / count);
  return Array.from({ length: count }, (_, n) => ({
    before: share(stretch.before, n),
    after: share(stretch.after, n),
  }));
}

/** The pairs, in order, that are most alike in sum. */
function mostAlike({ before, after }: Stretch): Match[] {
  type Chain = { score: number; match?: Match; rest?: Chain };
  const none: Chain = { score: 0 };
  let above = after.map(() => none);
  for (const [i, old] of before.entries()) {
    const row: Chain[] = [];
    for (const [j, fresh] of after.entries()) {
      const sameTitle = old.title !== undefined && old.title === fresh.title;
      const score = likeness(old, fresh) + (sameTitle ? 1 : 0) + (old.type === fresh.type ? 0.1 : 0);
      const rest = above[j - 1] ?? none;
      const paired: Chain = score >= alikeEnough ? { score: rest.score + score, match: [i, j], rest } : none;
      row.push([above[j] ?? none, row[j - 1] ?? none, paired].reduce((a, b) => (b.score > a.score ? b : a)));
    }
    above = row;
  }
  const matches: Match[] = [];
  for (let chain = above.at(-1); chain?.match; chain = chain.rest) matches.unshift(chain.match);
  return matches;
}
