import fc from "fast-check";
import { expect, test } from "vitest";
import { compareOutcomes } from "../../src/core/compare/compare.ts";
import { canonical } from "../../src/core/model/json.ts";
import { formatDuration, parseDuration } from "../../src/core/model/time.ts";
import { judgePages, outcomeOf, settingsOf } from "../support/judge.ts";

const runs = { seed: 20_260_805, numRuns: 400 };

// Few names and values, so that records repeat, share keys and resemble each other.
const leaf = fc.constantFrom(null, true, 0, 1, 2, "", "a", "A", "a ", "b", "1", "2026-01-01", "2026-01-02", {
  $type: "NaN",
  value: null,
});
const name = fc.constantFrom("id", "a", "b", "c");
const objectOf = (value) => fc.dictionary(name, value, { noNullPrototype: true });
const value = fc.oneof({ arbitrary: leaf, weight: 4 }, fc.array(leaf, { maxLength: 2 }), objectOf(leaf));
const records = fc.array(fc.oneof({ arbitrary: objectOf(value), weight: 9 }, leaf), { maxLength: 6 });
const pair = fc.tuple(records, records).chain(([before, fresh]) => {
  const edited = before.map((record, n) => (record?.id === undefined ? record : { ...record, b: fresh[n] ?? 0 }));
  return fc.tuple(
    fc.constant(before),
    fc.oneof(fc.shuffledSubarray([...before, ...edited, ...fresh]), fc.constant(edited)),
  );
});
const key = fc.constantFrom([], ["id"], ["id", "a"]);

const differences = (before, after, key) =>
  compareOutcomes(outcomeOf(before), outcomeOf(after), settingsOf({ key })).differences;

function apply(baseline, changes) {
  const records = JSON.parse(JSON.stringify(baseline));
  for (const { path, after, baselineIndex } of changes.filter(({ kind }) => kind === "changed")) {
    const steps = [baselineIndex, ...path];
    const holder = steps.slice(0, -1).reduce((node, step) => node[step], records);
    if (after === undefined) delete holder[steps.at(-1)];
    else holder[steps.at(-1)] = after;
  }
  const removed = changes.filter(({ kind }) => kind === "removed").map(({ baselineIndex }) => baselineIndex);
  const kept = [...records.keys()].filter((index) => !removed.includes(index));
  const result = (changes.find(({ kind }) => kind === "reordered")?.after ?? kept).map((index) => records[index]);
  for (const { after, candidateIndex } of changes.filter(({ kind }) => kind === "added"))
    result.splice(candidateIndex, 0, after);
  return result;
}

test("applying the changes to the baseline's records gives the candidate's", () => {
  const holds = ([before, after], key) => {
    const changes = differences(before, after, key);
    const texts = (list) => list.map(canonical);
    // A new order is told in keys where there are any, and those may repeat.
    if (key.length > 0 && changes.some(({ kind }) => kind === "reordered")) {
      const unordered = changes.filter(({ kind }) => kind !== "reordered");
      expect(texts(apply(before, unordered)).sort()).toEqual(texts(after).sort());
    } else expect(texts(apply(before, changes))).toEqual(texts(after));
  };
  fc.assert(fc.property(pair, key, holds), { ...runs, numRuns: 1500 });
});

test("equal outcomes give no change, and unequal ones at least one", () => {
  const holds = ([before, after], key) => {
    expect(differences(before, structuredClone(before), key)).toEqual([]);
    expect(differences(before, after, key).length > 0).toBe(canonical(before) !== canonical(after));
  };
  fc.assert(fc.property(pair, key, holds), runs);
});

test("every change is intended, a side effect or unstable, and in exactly one group", () => {
  const intents =
    "[{id: one, reason: r, field: b, to: {oneOf: [0, 1, a]}}, {id: two, reason: r, kind: removed, count: {max: 9}}]";
  const confirmation = {
    pages: 1,
    instability: { baseline: [["shop", "a"]], candidate: [["shop", "c"]] },
    selfDifferences: [],
  };
  const holds = (pairs, key) => {
    const { report, changes } = judgePages(
      pairs.map(([before, after]) => ({ before, after })),
      { key, intents, confirmation },
    );
    const count = (standing) => changes.filter((change) => change.standing === standing).length;
    const { intended, sideEffects, unstable } = report.counts;
    expect([intended, sideEffects, unstable]).toEqual([count("intended"), count("sideEffect"), count("unstable")]);
    expect(intended + sideEffects + unstable).toBe(
      pairs.flatMap(([before, after]) => differences(before, after, key)).length,
    );
    expect(changes.every(({ standing, intent }) => (standing === "intended") === (intent !== null))).toBe(true);
    for (const group of report.groups)
      expect(changes.filter((change) => change.group === group.id)).toHaveLength(group.changes);
    expect(report.proof.canary.ok).toBe(true);
  };
  fc.assert(fc.property(fc.array(pair, { minLength: 1, maxLength: 3 }), key, holds), { ...runs, numRuns: 200 });
});

test("after accepting all, the same sweep has no side effect, and any further change to a reviewed value is one", () => {
  const property = fc.property(pair, key, fc.nat(), ([before, after], key, pick) => {
    const { changes, approve } = judgePages([{ before, after }], { key });
    fc.pre(changes.length > 0);
    const approvals = [approve()];
    expect(judgePages([{ before, after }], { key, approvals }).report.counts.sideEffects).toBe(0);

    const valued = changes.filter(({ kind, path }) => kind === "changed" && path.length > 0);
    fc.pre(valued.length > 0);
    const { candidateIndex, path } = valued[pick % valued.length];
    const further = structuredClone(after).map((record) => structuredClone(record));
    path.slice(0, -1).reduce((holder, step) => holder[step], further[candidateIndex])[path.at(-1)] = "never seen";
    // The changed code is as reviewed here, so the values alone must tell.
    const again = judgePages([{ before, after: further }], { key, approvals });
    const isSamePairing = again.changes.some((one) => one.candidateIndex === candidateIndex && one.kind === "changed");
    fc.pre(isSamePairing);
    expect(again.report.verdict).toBe("fail");
  });
  fc.assert(property, { ...runs, numRuns: 150 });
});

test("accepting one group leaves every other open, under the same id", () => {
  const property = fc.property(pair, key, ([before, after], key) => {
    const { report, approve } = judgePages([{ before, after }], { key });
    const [first, ...others] = report.groups;
    fc.pre(others.length > 0);
    const { groups } = judgePages([{ before, after }], { key, approvals: [approve([first.id])] }).report;
    const open = groups.filter(({ standing }) => standing === "sideEffect");
    expect(open.map(({ id, changes }) => [id, changes])).toEqual(others.map(({ id, changes }) => [id, changes]));
  });
  fc.assert(property, { ...runs, numRuns: 150 });
});

test("a duration reads back as it was written", () => {
  fc.assert(
    fc.property(fc.integer({ min: -1e11, max: 1e11 }), (ms) => parseDuration(formatDuration(ms)) === ms),
    runs,
  );
});
