import { describe, expect, test } from "vitest";
import { approvalsYaml } from "../../src/config/approvals.ts";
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

  test("lapses with its group when one loses its change, and leaves another group standing", () => {
    const both = (isPriced) => (record) => ({ ...expire(), ...(isPriced(record) && inCents(record)) });
    const pagesWith = (isPriced) => [page([1], both(isPriced)), page([2, 3], both(isPriced))];
    const approved = approving(pagesWith(() => true));
    const { counts, intents } = reportOf(
      pagesWith(({ id }) => id > 1),
      approved,
    );
    expect(counts).toMatchObject({ intended: 3, sideEffects: 2 });
    expect(intents[0].nearMisses).toEqual([expect.stringContaining("not seen to give all that was reviewed")]);
    expect(
      reportOf(
        pagesWith(() => false),
        approved,
      ).verdict,
    ).toBe("pass");
  });

  test("that was unchanged has that value pinned too, and a second accept covers it", () => {
    const upTo = (last) => [page(range(100), expire, { isChanged: (id) => id <= last })];
    const approved = approving(upTo(20));
    const { report, approve } = judgePages(upTo(21), approved);
    expect(report.counts).toMatchObject({ intended: 21, sideEffects: 1 });
    expect(reportOf(upTo(21), { ...code, approvals: [...approved.approvals, approve()] }).verdict).toBe("pass");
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

  const intents = "[{id: ended, reason: r, field: status, to: expired, count: 13, asOf: 1970-01-01}]";

  describe.each([
    ["an approval", options],
    ["an intent with asOf", { intents }],
  ])("under %s", (_, terms) => {
    const untouched = page(range(12), expire, { isChanged: () => false, source: "other" });
    const reportWith = (...later) => reportOf([reviewed, untouched, ...later], terms);
    const fresh = (changed, size, more?) => tomorrow(range(size, 1000), (id) => id < 1000 + changed, more);

    test.each([
      [27, 120, "pass"],
      [28, 120, "fail"],
      [3, 12, "pass"],
      [4, 12, "fail"],
      [1, 1, "pass"],
    ])("%i of %i against 13 of 120 is a %s", (changed, size, verdict) => {
      expect(reportWith(fresh(changed, size)).verdict).toBe(verdict);
    });

    test("reviewed records do not use the bound up", () => {
      const left = tomorrow(range(14), () => true, { url: "https://shop.example/0" });
      expect(reportWith(left).verdict).toBe("pass");
    });

    test("quiet days hide nothing", () => {
      const quiet = range(30, 1).map((days) => ({ ...reviewed, at: days * day }));
      const report = reportWith(...quiet, fresh(60, 120, { at: 40 * day }));
      expect(report.counts.sideEffects).toBe(60);
      expect(report.intents[0].nearMisses[0]).toContain("60 of 120 in shop is more than twice the 13 of 120");
    });

    test("pages of one record each do not get one item each", () => {
      const details = range(10, 1000).map((id) => tomorrow([id], () => true, { at: day + id }));
      expect(reportWith(...details).counts.sideEffects).toBe(10);
    });

    test.each(["other", "added since"])("not even one is covered in the source %j", (source) => {
      const report = reportWith(fresh(1, 100, { source }));
      expect(report.counts.sideEffects).toBe(1);
      expect(report.intents[0].nearMisses[0]).toContain(`${source} had no such change`);
    });
  });

  test("is held to an intent's count where the sweep has no page up to its asOf", () => {
    const verdictOf = (later) => reportOf([later], { intents, limitedBy: ["--latest"] }).verdict;
    expect([oneMore, tomorrow(range(500), () => true)].map(verdictOf)).toEqual(["pass", "fail"]);
  });

  test("is covered after an edit that leaves the reviewed values, also on an older page that the review lacked", () => {
    const others = [day, -day].map((at) => tomorrow(range(100, 200), (id) => id === 200, { at }));
    expect(reportOf([reviewed, ...others], { ...options, ...editedCode }).verdict).toBe("pass");
  });

  test("is not covered by a move that only another source showed", () => {
    const soldOut = () => ({ status: "sold_out" });
    const pages = [page(range(9), expire, { source: "north" }), page(range(9), soldOut, { source: "south" })];
    const verdictWith = (edit) =>
      reportOf([...pages, page([77], edit, { source: "south", at: day })], approving(pages)).verdict;
    expect([soldOut, expire].map(verdictWith)).toEqual(["pass", "fail"]);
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

  test("covers some of the pages while they give the same output", () => {
    const verdictOf = (pages) => reportOf(pages.slice(0, 50), { ...options, ...editedCode }).verdict;
    const wrong = pagesWith((record) => ({ ...inCents(record), ...(record.id === 777 && { price: 1 }) }));
    expect([reviewed, wrong].map(verdictOf)).toEqual(["pass", "fail"]);
  });

  test("covers other records in a source that it had no room to name, and in no new one", () => {
    const verdictIn = (source) => reportOf([...reviewed, page([-1], inCents, { source, at: day })], options).verdict;
    expect(options.approvals[0].changes[0].sources).not.toHaveProperty("shop-599");
    expect(["shop-599", "shop-600"].map(verdictIn)).toEqual(["pass", "fail"]);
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

describe.each([
  ["a new source", { kind: "unsupported" }, []],
  ["a redesign", range(3).map((id) => ({ id })), [{ before: page(range(3), expire).before, after: [], at: -day }]],
])("the approval of %s", (_, before, older) => {
  const { after: good } = page(range(3), expire);
  const pagesWith = (after, ...more) => [...older, { before, after, url: "/list" }, ...more];
  const options = { ...approving(pagesWith(good)), ...editedCode };
  const later = { before, after: page(range(3), inCents).after, at: day };

  test("holds for later pages while the reviewed ones give the same output", () => {
    expect(reportOf(pagesWith(good, later), options).verdict).toBe("pass");
  });

  test.each([
    ["a lost field", good.map(({ price, ...rest }) => rest)],
    ["a new field", good.map((record) => ({ ...record, junk: 1 }))],
    ["another value", good.with(1, { ...good[1], price: 0 })],
    ["a lost record", good.slice(1)],
    ["another order", good.toReversed()],
  ])("lapses with %s, and one accept renews it", (_, after) => {
    const { report, approve } = judgePages(pagesWith(after, later), options);
    expect(report.verdict).toBe("fail");
    const approvals = [...options.approvals, approve()];
    expect(reportOf(pagesWith(after, later), { ...options, approvals }).verdict).toBe("pass");
  });

  test("needs the reviewed code where the sweep has none of the reviewed pages", () => {
    const verdictWith = (more) => reportOf([...older, later], { ...options, ...more }).verdict;
    expect([code, editedCode].map(verdictWith)).toEqual(["pass", "fail"]);
  });
});
