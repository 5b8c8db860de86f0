import { describe, expect, test } from "vitest";
import { inForce, rollbackTarget, undoneIn } from "../../src/core/release/history.ts";
import { jsonLine } from "../../src/core/release/patch.ts";
import { editsOf, isRevertOf, marksOf } from "../../src/core/release/withdrawal.ts";
import { courseOf, promotionRefusal } from "../../src/core/verdict/promotion.ts";
import { judgePages, threw } from "../support/judge.ts";
import { patchOf, undoing } from "../support/patch.ts";

const row = (id, price, more = {}) => ({ id, price, ...more });
const brief = (lines) =>
  lines.map(({ op, why, key, before, record }) => [why ?? op, key?.id, before?.price, record?.price]);
const patch = (pages, options?) => brief(patchOf(judgePages(pages, options)));
const none = undefined;

describe("a patch", () => {
  test("has one line for a record, from the newest page that holds it", () => {
    const day = (at, price) => ({ at, before: [row(1, price), row(2, 0)], after: [row(1, price * 100), row(2, 0)] });
    expect(patchOf(judgePages([day(1000, 5), day(3000, 7), day(2000, 6)]))).toEqual([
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

  test.each([
    [
      "a change that only an older page shows is none",
      [
        { at: 1, before: [row(1, 5)], after: [row(1, 6)] },
        { at: 2, before: [row(1, 7)] },
      ],
      [],
    ],
    [
      "a record that the newest page drops is deleted",
      [
        { at: 1, before: [row(1, 5), row(2, 1)] },
        { at: 2, before: [row(1, 7), row(2, 1)], after: [row(2, 1)] },
      ],
      [["delete", 1, 7, none]],
    ],
    [
      "a mended key is a delete and an upsert",
      [{ before: [row("1 ", 5, { a: "x", b: "y" })], after: [row("1", 5, { a: "x", b: "y" })] }],
      [
        ["delete", "1 ", 5, none],
        ["upsert", "1", none, 5],
      ],
    ],
    [
      "a page that is read again gives its records",
      [{ before: threw("no"), after: [row(1, 5)] }],
      [["upsert", 1, none, 5]],
    ],
    ["a page that now fails deletes nothing", [{ before: [row(1, 5)], after: threw("no") }], []],
    [
      "a new source is whole",
      [{ before: { kind: "unsupported" }, after: [row(1, 5), row(2, 6)] }],
      [
        ["upsert", 1, none, 5],
        ["upsert", 2, none, 6],
      ],
    ],
    [
      "a removed source is deleted",
      [{ before: [row(1, 5)], after: { kind: "unsupported" } }],
      [["delete", 1, 5, none]],
    ],
    [
      "a record that is listed twice is one",
      [
        { before: [row(1, 5)], after: [row(1, 6)] },
        { before: [row(1, 5)], after: [row(1, 6)] },
      ],
      [["upsert", 1, 5, 6]],
    ],
    [
      "different records with one key are skipped",
      [{ before: [row(1, 5), row(1, 8), row(2, 1)], after: [row(1, 6), row(1, 8), row(2, 2)] }],
      [
        ["keyCollision", 1, none, none],
        ["upsert", 2, 1, 2],
      ],
    ],
    [
      "so are those on two pages of a capture",
      [{ before: [row(1, 5)], after: [row(1, 6)] }, { before: [row(1, 8)] }],
      [["keyCollision", 1, none, none]],
    ],
    ["but not if they stay as they are", [{ before: [row(1, 5), row(1, 8)], after: [row(1, 8), row(1, 5)] }], []],
    [
      "a changed record that lacks its key is skipped",
      [{ before: [row(1, 5), { price: 1 }], after: [row(1, 5), { price: 2 }] }],
      [["noKey", none, none, none]],
    ],
  ])("%s", (_, pages, lines) => {
    expect(patch(pages)).toEqual(lines);
  });

  test("without parser.key says so once for each source that changed, and guesses nothing", () => {
    const changed = (at) => ({ at, before: [row(1, 5), row(2, 6)], after: [row(1, 7), row(2, 8)] });
    const lines = patchOf(judgePages([changed(1), changed(2), { source: "calm", before: [row(1, 5)] }], { key: [] }));
    expect(lines).toMatchObject([{ source: "shop", op: "skip", why: "noKey", key: null, record: null, before: null }]);
    expect(undoing(lines)).toEqual(lines);
  });

  test("takes nothing from the older pages of a redesign", () => {
    const titled = (title) => [row(1, 5, { title }), row(2, 6, { title })];
    const judged = judgePages([
      {
        at: 1,
        before: [...titled("Old"), row(3, 7, { title: "Gone" })],
        after: [...titled(""), row(3, 7, { title: "" })],
      },
      { at: 2, before: titled(""), after: titled("New") },
    ]);
    expect(judged.report.sources.redesigned).toHaveLength(1);
    expect(patchOf(judged).map(({ record }) => record)).toEqual(titled("New"));
  });

  test("that undoes several goes from the last record to the first, at the newest time", () => {
    const step = (at, from, to) => patchOf(judgePages([{ at, before: [row(1, from)], after: [row(1, to)] }]));
    expect(undoing(step(2000, 2, 3), step(1000, 1, 2))).toMatchObject([
      { before: row(1, 3), record: row(1, 1), seenAt: "1970-01-01T00:00:02.000Z" },
    ]);
    expect(undoing(step(2, 2, 1), step(1, 1, 2))).toEqual([]);
  });

  test("keeps a line whole for readers that break at any line separator", () => {
    expect(jsonLine("a\u2028b\u0085")).toBe('"a\\u2028b\\u0085"\n');
  });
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
    [["a"], {}, { restores: null, undoes: [], base: 1 }],
    [["a", "y", "z"], { override }, { restores: null, undoes: [3, 2], base: 1 }],
    [["z"], { override }, { restores: null, undoes: [], base: none }],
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
