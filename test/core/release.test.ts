import { describe, expect, test } from "vitest";
import { inForce, rollbackTarget, undoneIn } from "../../src/core/release/history.ts";
import { editsOf, isRevertOf, marksOf } from "../../src/core/release/withdrawal.ts";
import { courseOf, promotionRefusal } from "../../src/core/verdict/promotion.ts";
import { judgePages } from "../support/judge.ts";
import { noRules, patchOf } from "../support/patch.ts";

const row = (id, price, more = {}) => ({ id, price, ...more });
const brief = (lines) =>
  lines.map(({ op, why, key, before, record }) => [why ?? op, key?.id, before?.price, record?.price]);
const none = undefined;

describe("a patch", () => {
  test("has a line for each record that differs", () => {
    expect(patchOf([{ at: 3000, before: [row(1, 7), row(2, 0)], after: [row(1, 700), row(2, 0)] }])).toEqual([
      {
        source: "shop",
        key: { id: 1 },
        op: "upsert",
        record: row(1, 700),
        before: row(1, 7),
        seenAt: "1970-01-01T00:00:03.000Z",
      },
    ]);
  });

  const twice = { before: [row(1, 5)], after: [row(1, 6)] };
  test.each([
    [
      "a record that one page drops and another still gives stays",
      [
        { before: [row(1, 5)], after: [] },
        { at: 1, before: [row(1, 5)] },
      ],
      [],
    ],
    [
      "another source's key is another key",
      [
        { before: [row(1, 5)], after: [] },
        { source: "north", before: [row(1, 5)] },
      ],
      [["delete", 1, 5, none]],
    ],
    [
      "a mended key is a delete, and then an upsert",
      [{ before: [row("1", 5)], after: [row(1, 5)] }],
      [
        ["delete", "1", 5, none],
        ["upsert", 1, none, 5],
      ],
    ],
    [
      "a number that only changes its type is no change",
      [{ before: [row(1, 5.5)], after: [row({ $type: "BigInt", value: "1" }, { $type: "Decimal", value: "5.50" })] }],
      [],
    ],
    ["a record that is listed twice is one", [twice, twice], [["upsert", 1, 5, 6]]],
    ["different records with one key are skipped", [twice, { before: [row(1, 8)] }], [["keyCollision", 1, none, none]]],
    ["but not if they stay as they are", [{ before: [row(1, 5), row(1, 8)], after: [row(1, 8), row(1, 5)] }], []],
    [
      "changed records that lack their key are one skip",
      [{ before: [{ price: 1 }, { price: 2 }], after: [{ price: 3 }] }],
      [["noKey", none, none, none]],
    ],
  ])("%s", (_, pages, lines) => {
    expect(brief(patchOf(pages))).toEqual(lines);
  });

  test("leaves out what `compare` does, and says so where a row is to go", () => {
    const page = { before: [row(1, 5, { at: 1 }), row(2, 5, { at: 1 })], after: [row(1, 5, { at: 2 })] };
    expect(patchOf([page], { rules: { ...noRules, ignore: ["at"] } })).toMatchObject([
      { op: "delete", key: { id: 2 }, ignore: ["at"] },
    ]);
  });
});

test.each([
  [5, 500],
  ["active", "expired"],
  ["a", "b"],
  [5, "5"],
  [true, false],
])("a group from %j to %j and its reverse have different ids, and each keeps its own", (one, other) => {
  const idOf = (from, to, ...ids) =>
    judgePages([{ before: ids.map((id) => row(id, from)), after: ids.map((id) => row(id, to)) }]).report.groups[0].id;
  expect(idOf(one, other, 1, 2)).not.toBe(idOf(other, one, 1, 2));
  expect(idOf(one, other, 1, 2)).toBe(idOf(one, other, 3));
});

const build = (id, codeId = id) => ({ spec: id, id, codeId, origin: { kind: "git", commit: id } });
/** Oldest first: a build's name, or what differs from a plain release of it. */
const historyOf = (...steps) =>
  steps
    .map((step, index) => {
      const { name, ...rest } = typeof step === "string" ? { name: step } : step;
      const plain = {
        build: build(name),
        sweep: `s${index + 1}`,
        reason: null,
        restores: null,
        undoes: [],
        patch: null,
        at: 0,
      };
      return { number: index + 1, ...plain, ...rest };
    })
    .reverse();
const numbers = (releases) => releases.map(({ number }) => number);

describe("the history", () => {
  const back = (name, restores) => ({ name, restores, sweep: null, reason: "Bad" });

  test.each([
    [["a", "b", "c"], [3, 2, 1], [], 2],
    [["a", "b", "c", back("b", 2)], [2, 1], [3], 1],
    [["a", "b", "c", back("b", 2), "d"], [5, 2, 1], [3], 2],
    [["a", "b", "c", back("a", 1), back("c", 3)], [3, 2, 1], [], 2],
    [["a", "b", { name: "c", undoes: [2] }], [3, 1], [2], 2],
    [["a"], [1], [], 0],
  ])("%j", (steps, standing, undone, target) => {
    const releases = historyOf(...steps);
    expect(numbers(inForce(releases))).toEqual(standing);
    expect(numbers(undoneIn(releases))).toEqual(undone);
    expect(rollbackTarget({ releases, origin: build("o") }).number).toBe(target);
  });

  test.each([
    [[], none, /Nothing is released/],
    [["a"], none, /No earlier build/],
    [["a", "b"], 3, /no release 3/],
    [["a", "b", back("a", 1)], 1, /is in service/],
  ])("a rollback after %j to %s is refused", (steps, to, message) => {
    expect(() => rollbackTarget({ releases: historyOf(...steps), origin: none }, to)).toThrow(message);
  });
});

describe("promoting a sweep from a to b", () => {
  const passed = judgePages([{ before: [row(1, 5)] }]).report;
  const failed = { ...passed, verdict: "fail" };
  const own = { name: "b", sweep: passed.id };
  const factsOf = (steps, more = {}) => ({
    report: passed,
    builds: { baseline: build("a"), candidate: build("b") },
    plan: {},
    releases: historyOf(...steps),
    ...more,
  });
  const override = "Needed";

  test.each([
    [[], {}, {}, none],
    [[{ build: build("a2", "a") }], {}, {}, none],
    [["a"], { report: failed }, {}, /is fail.*--override "REASON"$/],
    [["a"], { report: failed }, { override }, none],
    [["a"], { report: { ...passed, partial: true, limitedBy: ["--latest"] } }, {}, /without --latest/],
    [["a"], { overturnedBy: "later" }, {}, /did not pass.*show later/],
    [["a", "z"], {}, {}, /not the promoted build.*--baseline promoted.*--replace 2$/],
    [["a", "z"], { report: failed }, { override }, /would replace release 2, z.*--replace 2$/],
    [["a", "z"], { report: failed }, { override, replace: 1 }, /Release 1 is not the one in service/],
    [["a", "z"], { report: failed }, { override, replace: 2 }, none],
    [["a", "b"], {}, { override, replace: 2 }, /in service already/],
    [["a", own], {}, { override }, /promoted already/],
    [["a", own, "z"], {}, {}, /rollback --to 2/],
    [["a", { ...own, reason: override }, "z"], {}, { override, replace: 3 }, /went out as release 2/],
    [["a", "z", { name: "a", restores: 1 }], {}, {}, /Release 2 was undone after/],
    [["a", "z", { name: "a", restores: 1 }], { plan: { withdrawn: [{ release: 2 }] } }, {}, none],
    [
      [],
      { ref: "refs/heads/live", builds: { baseline: build("a"), candidate: { origin: { kind: "dir" } } } },
      { override },
      /Commit it/,
    ],
  ])("case %#", (steps, more, request, refusal) => {
    expect(promotionRefusal(factsOf(steps, more), request)).toEqual(refusal && expect.stringMatching(refusal));
  });

  test.each([
    [["a"], {}, { restores: null, undoes: [] }],
    [["a", "y", "z"], { override }, { restores: null, undoes: [3, 2] }],
    [["z"], { override }, { restores: null, undoes: [] }],
    [["a", own, "z"], { override }, { restores: 2, undoes: [3] }],
    [["b", "a"], { override }, { restores: 1, undoes: [2] }],
  ])("after %j takes its course", (steps, request, course) => {
    expect(courseOf(factsOf(steps), request)).toMatchObject(course);
  });
});

describe("a change that was rolled back", () => {
  const pages = [{ before: [row(1, 5)] }];
  const changing = (stamps) => ({ code: { untraced: Object.keys(stamps), stamps }, reached: [] });
  const bad = judgePages(pages, changing({ "rates.json": "bad" }));
  const plan = { withdrawn: [{ release: 3, marks: marksOf(bad.plan, bad.evidence) }] };

  test("stops a sweep though it needed no approval and other changes came on top, until it is accepted anew", () => {
    expect(bad.report.verdict).toBe("pass");
    const later = { ...changing({ "rates.json": "bad", "names.json": "new" }), plan };
    const stopped = judgePages(pages, later);
    expect(stopped.report.findings).toMatchObject([
      { code: "rolledBack", message: expect.stringContaining("Release 3") },
    ]);
    expect(judgePages(pages, { ...later, approvals: [stopped.approve()] }).report.verdict).toBe("pass");
  });

  test("does not stop one that has mended it", () => {
    expect(judgePages(pages, { ...changing({ "rates.json": "good" }), plan }).report.verdict).toBe("pass");
  });
});

describe("a revert", () => {
  const edits = (before, after) => editsOf({ baseline: { files: before }, candidate: { files: after } });
  const released = edits({ "a.js": "1", "b.js": "1" }, { "a.js": "2", "b.js": "1", "x.intents.yaml": "1" });

  test.each([
    [{ "a.js": "1", "b.js": "2", "README.md": "1" }, true],
    [{ "a.js": "1", "b.js": "3" }, false],
    [{ "a.js": "3", "b.js": "2" }, false],
  ])("is known by its files, whatever was released since: %j", (files, isRevert) => {
    expect(isRevertOf(edits({ "a.js": "2", "b.js": "2" }, files), released)).toBe(isRevert);
  });

  test("is one group, whose approval also covers the next capture", () => {
    const day = (at) => ({ at, before: [row(at, 500, { tag: "x" }), row(9, 1)], after: [row(at, 5)] });
    const plan = { reverts: [3] };
    const judged = judgePages([day(1)], { plan });
    expect(judged.report.groups).toMatchObject([{ title: "release 3 reverted", changes: 3 }]);
    expect(judgePages([day(1), day(2)], { plan, approvals: [judged.approve()] }).report.verdict).toBe("pass");
  });
});
