import { describe, expect, test } from "vitest";
import { approvalsYaml } from "../../src/config/approvals.ts";
import { isClearlyMoreCommon } from "../../src/core/intents/proportion.ts";
import { judgePages } from "../support/judge.ts";

const day = 86_400_000;
const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
const lineWith = (stamp) => [
  { side: "candidate", file: "a.js", line: 1, text: "", columns: [0], function: null, stamp },
];
const code = { lines: lineWith("reviewed"), trace: { loaded: { "a.js": [] } } };
const editedCode = { ...code, lines: lineWith("edited since") };

/** A page of these records, on which the candidate edits those that `isChanged` picks. */
function page(ids, edit, { isChanged = (_) => true, ...more } = {}) {
  const before = ids.map((id) => ({ id, price: 1000 + id, status: "active", category: "etc" }));
  return {
    before,
    after: before.map((record) => (isChanged(record.id) ? { ...record, ...edit(record) } : record)),
    ...more,
  };
}
const expire = () => ({ status: "expired" });
const inCents = ({ price }) => ({ price: price * 100 });
const approving = (pages, options = {}) => ({
  ...code,
  ...options,
  approvals: [judgePages(pages, { ...code, ...options }).approve()],
});
const reportOf = (pages, options) => judgePages(pages, options).report;

describe("a reviewed record", () => {
  const reviewed = [page(range(20), inCents), page(range(20, 20), inCents)];
  const options = approving(reviewed);

  test("is covered with its reviewed value, whatever became of the code, and on some of the pages", () => {
    expect(reportOf(reviewed, { ...options, ...editedCode })).toMatchObject({
      verdict: "pass",
      intents: [{ matched: 40, later: 0 }],
    });
    expect(reportOf(reviewed.slice(0, 1), options).verdict).toBe("pass");
  });

  test("is not covered with any other value", () => {
    const report = reportOf([page(range(20), () => ({ price: -1 }))], options);
    expect(report).toMatchObject({ verdict: "fail", counts: { sideEffects: 20 } });
    expect(report.intents[0].nearMisses).toEqual([expect.stringContaining("now get other values")]);
  });

  test("is not covered once the baseline holds the approval", () => {
    expect(reportOf(reviewed, { ...options, spent: [options.approvals[0].id] }).counts.sideEffects).toBe(40);
  });

  test("counts for itself among records that share its key", () => {
    const before = range(50).map((size) => ({ id: 1, size, stock: "some" }));
    const changing = (count) => [
      { before, after: before.map((one) => (one.size < count ? { ...one, stock: "none" } : one)) },
    ];
    expect(reportOf(changing(1), code).headline).toContain("1 of 50 records changed");
    expect(reportOf(changing(50), approving(changing(1))).counts).toMatchObject({ intended: 1, sideEffects: 49 });
  });
});

describe("a record that nobody reviewed", () => {
  const reviewed = page(range(120), expire, { isChanged: (id) => id < 13 });
  const options = approving([reviewed]);
  const tomorrow = (ids, isChanged, more = {}) => page(ids, expire, { isChanged, at: day, ...more });
  const oneMore = tomorrow(range(121), (id) => id < 13 || id === 120);

  test("is covered in the same proportion, and counted apart", () => {
    const sameAddress = [reviewed, oneMore].map((each) => ({ ...each, url: "https://shop.example/0" }));
    expect(reportOf(sameAddress, options)).toMatchObject({ verdict: "pass", intents: [{ matched: 13, later: 1 }] });
  });

  test("is not covered when the change is clearly more common, however many quiet days lie between", () => {
    const quiet = range(30, 1).map((days) => ({ ...reviewed, at: days * day }));
    const report = reportOf([reviewed, ...quiet, tomorrow(range(500, 1000), () => true, { at: 40 * day })], options);
    expect(report).toMatchObject({ verdict: "fail", counts: { sideEffects: 500 } });
    expect(report.intents[0].nearMisses[0]).toContain("500 of 500 in shop is clearly more than the 13 of 120");
  });

  test("is not covered when that is so in one source, or only over many small ones", () => {
    const untouched = page(range(100), expire, { isChanged: () => false, source: "other" });
    const approved = approving([reviewed, untouched]);
    expect(
      reportOf([reviewed, untouched, tomorrow(range(100), (id) => id < 20, { source: "other" })], approved).verdict,
    ).toBe("fail");
    const small = range(30).map((index) => tomorrow([1, 2], () => true, { source: `small-${index}` }));
    expect(reportOf([reviewed, small[0]], options).verdict).toBe("pass");
    expect(reportOf([reviewed, ...small], options).counts.sideEffects).toBe(60);
  });

  test("is not covered once the changed code is another", () => {
    const report = reportOf([reviewed, tomorrow(range(100, 200), (id) => id === 200)], { ...options, ...editedCode });
    expect(report).toMatchObject({ verdict: "fail", counts: { intended: 13, sideEffects: 1 } });
  });

  test.each([
    ["transition", expire, () => ({ status: "upcoming" })],
    ["step", inCents, ({ price }) => ({ price: price * 10 })],
    ["field", expire, () => ({ category: "expired" })],
    ["shape", () => ({ category: "music" }), () => ({ category: "" })],
  ])("is not covered with another %s", (_, edit, other) => {
    const approved = approving([page(range(20), edit)]);
    const verdictWith = (edit) => reportOf([page([77], edit, { at: day })], approved).verdict;
    expect([verdictWith(edit), verdictWith(other)]).toEqual(["pass", "fail"]);
  });

  test("is held to the same bound after a hand-written intent's asOf", () => {
    const intents = "[{id: ended, reason: r, field: status, to: expired, count: 13, asOf: 1970-01-01}]";
    expect(reportOf([reviewed, oneMore], { intents }).verdict).toBe("pass");
    const report = reportOf([reviewed, tomorrow(range(500), () => true)], { intents });
    expect(report).toMatchObject({ verdict: "fail", counts: { sideEffects: 500 } });
    expect(report.intents[0].nearMisses[0]).toContain("clearly more than the 13 of 120");
    expect(reportOf([tomorrow(range(500), () => true)], { intents, limitedBy: ["--latest"] }).verdict).toBe("fail");
  });
});

test("what is left out of an accept stays open, even one record among many", () => {
  const pages = ["north", "south"].map((source) => page(range(100), expire, { isChanged: (id) => id === 1, source }));
  const approvals = [judgePages(pages, code).approve([], ["north"])];
  expect(judgePages(pages, { ...code, approvals }).changes.map(({ source, standing }) => [source, standing])).toEqual([
    ["north", "intended"],
    ["south", "sideEffect"],
  ]);

  const before = [
    ...range(98, 2).map((id) => ({ id, title: "Same" })),
    { id: 0, title: "A b" },
    { id: 1, title: "C d" },
  ];
  const swapped = [{ before, after: before.with(98, { id: 0, title: "C d" }).with(99, { id: 1, title: "A b" }) }];
  const { report, approve } = judgePages(swapped, code);
  const { groups } = reportOf(swapped, { ...code, approvals: [approve([report.groups[0].id])] });
  expect(groups).toMatchObject([{ id: report.groups[1].id, standing: "sideEffect" }, { standing: "intended" }]);
});

describe("an approval of more changes than it can list", () => {
  const pagesWith = (edit) => range(600).map((index) => page(range(20, 20 * index), edit, { source: `shop-${index}` }));
  const reviewed = pagesWith(inCents);
  const options = approving(reviewed);

  test("stays under 100 KB, and covers the very same changes whatever became of the code", () => {
    expect(options.approvals[0].reviewed.digest).toBeDefined();
    expect(approvalsYaml(options.approvals).length).toBeLessThan(100_000);
    expect(reportOf(reviewed, { ...options, ...editedCode }).verdict).toBe("pass");
  });

  test("notices another value in any one record", () => {
    const doubled = (record) => (record.id === 7777 ? { price: 1 } : inCents(record));
    expect(reportOf(pagesWith(doubled), options).verdict).toBe("fail");
  });

  test("covers some of the pages while the code is as reviewed", () => {
    const verdictWith = (more) => reportOf(reviewed.slice(0, 50), { ...options, ...more }).verdict;
    expect([verdictWith({}), verdictWith(editedCode)]).toEqual(["pass", "fail"]);
  });
});

describe("a compare rule that the candidate adds", () => {
  const loosened = { ...code, rules: { ignore: ["price"] }, commonRules: {} };
  const zeroed = [page(range(5), () => ({ price: 0 }))];

  test("hides nothing in that sweep", () => {
    expect(reportOf(zeroed, loosened)).toMatchObject({
      verdict: "fail",
      groups: [{ title: "price changed, which a new compare rule would hide", records: 5 }],
    });
  });

  test("once accepted, covers values that differ on every run, for the code as reviewed", () => {
    const options = approving(zeroed, loosened);
    const again = [page(range(5), () => ({ price: 7 }))];
    expect([reportOf(again, options).verdict, reportOf(again, { ...options, ...editedCode }).verdict]).toEqual([
      "pass",
      "fail",
    ]);
  });
});

// The chances are those of the hypergeometric distribution, worked out in whole numbers.
test.each([
  [[14, 121], [13, 120], false],
  [[4, 4], [13, 120], false], // 0.00025
  [[5, 5], [13, 120], true], // 0.000037
  [[7, 7], [0, 7], false], // 0.00029
  [[8, 8], [0, 8], true], // 0.000078
  [[110_000, 1_000_000], [100_000, 1_000_000], false],
  [[1000, 1000], [800, 1000], true],
  [[50, 50], [20, 20], false],
])("%j against %j is clearly more common: %s", (now, before, expected) => {
  expect(isClearlyMoreCommon(now, before)).toBe(expected);
});
