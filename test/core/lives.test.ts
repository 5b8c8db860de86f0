import { describe, expect, test } from "vitest";
import { isSameThrow } from "../../src/core/compare/same-throw.ts";
import { groupSize } from "../../src/core/text/phrases.ts";
import { judgePages, threw } from "../support/judge.ts";

const day = 86_400_000;
const records = [1, 2, 3].map((id) => ({ id, title: `Album ${id}`, price: id }));
const blanked = records.map((record) => ({ ...record, title: "" }));
const unsupported = { kind: "unsupported" };
const other = { before: records, source: "other" };
const reportOf = (pages, options?) => judgePages([other, ...pages], options).report;

describe("a new source", () => {
  const added = (after) => reportOf([{ before: unsupported, after }]);

  test("is one group to accept, and its records are shown", () => {
    expect(added([...records, { id: 4, title: null, price: 4 }])).toMatchObject({
      groups: [{ source: "shop" }],
      findings: [{ code: "sourceAdded", verdict: "fail", source: "shop" }],
      sources: { new: [{ source: "shop", records: 4, fillRates: { id: 1, title: 0.75 }, examples: records }] },
    });
  });

  test.each([
    [threw("TypeError: no"), "it threw: TypeError: no"],
    [[], "it gives no records"],
    [[{ title: "A" }], "lacks its key, id"],
    [[{ id: 1, price: { amount: { $type: "Number", value: "NaN" } } }], "price.amount is NaN"],
    [[{ id: 1, start: { $type: "Date", value: "Invalid Date" } }], "start is Invalid Date"],
  ])("fails on %j", (after, fault) => {
    expect(added(after).findings).toMatchObject([
      { code: "newSourceBroken", verdict: "fail", source: "shop", message: expect.stringContaining(fault) },
    ]);
  });

  test("has no line called accepted that nobody accepted", () => {
    const lines = [{ file: "new.js", line: 1, side: "candidate", text: "spare()", columns: [0], function: "spare" }];
    const users = { "new.js": { loadedBy: ["shop"], runBy: ["shop"] } };
    const { headline } = reportOf([{ before: unsupported, after: records }], { lines, users });
    expect(headline).toMatch(/0 of 1 changed line ran\./);
  });

  test("can be declared by an intent that names it", () => {
    const intents = "[{ id: opened, reason: r, kind: sourceAdded, sources: [shop] }]";
    expect(reportOf([{ before: unsupported, after: records }], { intents }).verdict).toBe("pass");
  });

  test("is one that the baseline's config lacks and its parser throws on", () => {
    const sources = [{ source: "shop", newest: {}, onlyIn: "candidate" }];
    const pages = [{ before: threw("Error: unknown shop"), after: records }];
    expect(reportOf(pages, { sources })).toMatchObject({ findings: [{ code: "sourceAdded" }], newSources: ["shop"] });
    expect(reportOf(pages).groups).toMatchObject([{ kind: "recovered" }]);
  });
});

describe("a removed source", () => {
  const pages = [other, ...[records, threw("Error: long dead")].map((before) => ({ before, after: unsupported }))];

  test("is one group, which one accept clears", () => {
    const { report, approve } = judgePages(pages);
    expect(report).toMatchObject({
      groups: [{ kind: "sourceRemoved" }],
      findings: [{ code: "sourceRemoved" }],
      gaps: [],
    });
    expect(judgePages(pages, { approvals: [approve()] }).report.verdict).toBe("pass");
  });

  test("is counted in pages, and not as side effects on a record", () => {
    const { report } = judgePages([
      other,
      ...[0, 1, 2, 3].map((at) => ({ before: records, after: unsupported, at, url: "https://a.example/" })),
    ]);
    expect([groupSize(report.groups[0]), report.headline]).toEqual([
      "4 pages",
      expect.not.stringContaining("side effect"),
    ]);
  });

  test("is not one that has lost only some pages", () => {
    expect(reportOf([{ before: records }, { before: records, after: unsupported }]).groups).toMatchObject([
      { kind: "failed" },
    ]);
  });
});

test("a revert is counted in records", () => {
  const { groups } = reportOf([{ before: records, after: records.map((one) => ({ ...one, price: 0 })) }], {
    plan: { reverts: [2] },
  });
  expect(groupSize(groups[0])).toBe("3 records");
});

describe("a redesigned source", () => {
  const older = (at) => ({ before: records, after: blanked, at });
  const newer = (at, after = records) => ({ before: blanked, after, at });
  const pages = [
    other,
    older(0),
    older(day),
    newer(2 * day, records.with(0, { id: 1, title: "Album 1", price: "1" })),
    newer(3 * day),
  ];

  test("is one group, with both sides of the turn in view", () => {
    expect(judgePages(pages).report).toMatchObject({
      groups: [{ kind: "redesigned" }],
      findings: [
        { code: "redesigned", source: "shop", message: expect.stringContaining("2 of the 3 items") },
        { code: "misread", source: "shop", message: expect.stringContaining('id=1: price was 1, and is "1"') },
      ],
      sources: {
        redesigned: [
          {
            since: "1970-01-03T00:00:00.000Z",
            fieldsLost: [],
            typesChanged: ["price: number to string"],
            inBoth: { records: 3, differ: [{ field: "price", before: 1, after: "1", records: 1 }] },
          },
        ],
      },
    });
  });

  test("counts its pages, and calls none of them a side effect", () => {
    const { report } = judgePages(pages);
    expect(groupSize(report.groups[0])).toBe("4 pages");
    expect(report.headline).not.toContain("side effect");
  });

  test("accepting it does not accept an item that reads otherwise, and accepting that pins its value", () => {
    const { report, approve } = judgePages(pages);
    const [group, item] = report.findings.map(({ id }) => approve([id]));
    expect(judgePages(pages, { approvals: [group] }).report.findings).toMatchObject([{ code: "misread" }]);
    expect(judgePages(pages, { approvals: [group, item] }).report.verdict).toBe("pass");
    const other = pages.with(3, newer(2 * day, records.with(0, { id: 1, title: "Album 1", price: 9 })));
    expect(judgePages(other, { approvals: [item] }).report.findings.map(({ code }) => code)).toContain("misread");
  });

  test("an item reads the same if the old parser, at the later instant, reads it so", () => {
    const lastRead = { shop: { records, later: records.with(0, { id: 1, title: "Album 1", price: "1" }) } };
    expect(judgePages(pages, { lastRead }).report.findings).toMatchObject([{ code: "redesigned" }]);
  });

  test("past twenty, the items that read otherwise share a finding", () => {
    const many = (price) => Array.from({ length: 30 }, (_, id) => ({ id, price }));
    const { findings } = reportOf([
      { before: many(1), after: [] },
      { before: [], after: many(2), at: day },
    ]);
    expect([findings.length, findings.at(-1).message]).toEqual([22, expect.stringContaining("10 more items")]);
  });

  test("is one too where the candidate reads both designs, and then keeps the old pages", () => {
    const both = [other, { before: records, at: 0 }, { before: [], after: records, at: day, wasQuarantined: true }];
    const { report, approve } = judgePages(both);
    expect(report.sources.redesigned).toMatchObject([{ inBoth: { records: 3, same: 3 } }]);
    expect(approve().changes[0].setsAside).toBeUndefined();
    expect(judgePages(both, { approvals: [approve()] }).report.verdict).toBe("pass");
  });

  test.each(["added", "removed"])("is none where a field is %s, and the fixture refreshed", (how) => {
    const pair = [records, records.map((record) => ({ ...record, stock: 1 }))];
    const [before, after] = how === "added" ? pair : pair.toReversed();
    const { groups } = reportOf([
      { before, after, fixture: "dropped", newest: false },
      { before, after, fixture: "added" },
    ]);
    expect(groups).toMatchObject([{ title: `field stock ${how}` }]);
  });

  test("once accepted, releases nothing of the older pages, and sets them aside", () => {
    const approval = judgePages(pages).approve();
    const { report, changes } = judgePages(pages, { approvals: [approval] });
    expect(report.verdict).toBe("pass");
    expect(new Set(changes.map(({ snapshot }) => snapshot))).toEqual(new Set(["snapshot3", "snapshot4"]));
    expect(approval.changes).toMatchObject([{ source: "shop", setsAside: 2 * day }]);
  });

  test("takes its older golden cases along, and no other", () => {
    const cases = {
      old: { source: "shop", now: day },
      fresh: { source: "shop", now: 3 * day },
      far: { source: "other", now: 0 },
    };
    const golden = { broken: Object.keys(cases), reasons: ["a", "b", "c"], cases, notes: [] };
    expect(judgePages(pages, { golden }).report.golden).toMatchObject({
      broken: ["fresh", "far"],
      reasons: ["b", "c"],
    });
  });

  test.each([
    ["the candidate only loses pages", [older(0), older(day)]],
    ["it only gains some", [{ before: records, at: 0 }, newer(day)]],
    ["it loses a page that is newer than one it gains", [older(0), newer(day), older(2 * day)]],
  ])("is none when %s", (_, pages) => {
    expect(reportOf(pages).sources.redesigned).toEqual([]);
  });

  test("does not take in a change to a page that both builds read", () => {
    const dearer = { before: records, after: records.map((record) => ({ ...record, price: 0 })), at: 2 * day };
    expect(
      reportOf([older(0), newer(2 * day), dearer])
        .groups.map(({ kind }) => kind)
        .sort(),
    ).toEqual(["changed", "redesigned"]);
  });

  test("is one whose fixtures the change replaces, unless both builds read them all", () => {
    const dropped = { before: records, after: [], fixture: "dropped", newest: false };
    expect(reportOf([dropped, { before: [], after: records, fixture: "added" }]).findings).toMatchObject([
      { code: "redesigned" },
    ]);
    expect(
      reportOf([
        { ...dropped, after: records },
        { before: records, fixture: "added" },
      ]).verdict,
    ).toBe("pass");
  });
});

test.each([
  ["TypeError: items.map is not a function", "a.js:12", true],
  ["RangeError: rows.map is not a function", "a.js:12", false],
  ["TypeError: items.map is not a function", "a.js:13", false],
  ["TypeError: items.map is not a function", "b.js:12", false],
])("a throw from an edited line that moved down by two is the same as %s at %s: %s", (message, at, expected) => {
  const hunks = {
    "a.js": [
      { oldStart: 1, oldLines: 0, newStart: 1, newLines: 2 },
      { oldStart: 9, oldLines: 3, newStart: 11, newLines: 3 },
    ],
  };
  const before = { ...threw("TypeError: rows.map is not a function"), at: "a.js:10" };
  expect(isSameThrow(before, { ...threw(message), at }, hunks)).toBe(expected);
});
