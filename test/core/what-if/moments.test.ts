import { describe, expect, test } from "vitest";
import { readRun } from "../../../src/core/what-if/made-up.ts";
import { momentsOf } from "../../../src/core/what-if/moments.ts";
import { addMoments } from "../../../src/core/what-if/other-moments.ts";
import { noWhatIf } from "../../../src/core/what-if/what-if.ts";
import { judgePages, outcomeOf, threw } from "../../support/judge.ts";

const at = (text) => Date.parse(`${text}+09:00`);
const now = at("2026-08-05T03:00:00");
const resultOf = (value) => ({ outcome: outcomeOf(value), hits: {}, staged: null });
const realOf = (before, after = before, timezone = "Asia/Seoul") => ({
  ...{ position: 0, snapshot: "snapshot0", url: "https://shop.example/0", capturedAt: now },
  page: { source: "shop", now, timezone },
  baseline: resultOf(before),
  candidate: resultOf(after),
});

describe("the moments of a page", () => {
  const end = at("2026-08-09T23:59:59");
  const aroundTheEnd = [
    at("2026-08-09T12:00:00"),
    end - 1000,
    end,
    end + 1000,
    at("2026-08-09T00:00:01"),
    at("2026-08-10T09:00:01"),
  ];

  test.each([
    ["2026-08-09T23:59:59+09:00"],
    ["2026-08-09 23:59:59"],
    [{ $type: "Date", value: "2026-08-09T14:59:59.000Z" }],
    [end / 1000],
    ["Entries close 2026.08.09 23:59:59!"],
  ])("lie around a date that is written %j", (endsAt) => {
    expect(momentsOf(realOf([{ id: 1, endsAt }]), () => "")).toEqual(expect.arrayContaining(aroundTheEnd));
  });

  test("come from the page's text where its records hold no date", () => {
    expect(momentsOf(realOf([{ id: 1 }]), () => "<b>~2026.08.09</b>").slice(0, 3)).toContain(at("2026-08-09T12:00:00"));
  });

  test("of four pages meet all of the calendar's edges within their first twelve", () => {
    const dated = realOf(
      [1, 2, 3].map((id) => ({ id, endsAt: `2026-08-1${id}` })),
      undefined,
      "Europe/Berlin",
    );
    const first = [0, 1, 2, 3].flatMap((index) => momentsOf(dated, () => "", index / 4).slice(0, 12));
    expect(first).toEqual(expect.arrayContaining(momentsOf(realOf([], [], "Europe/Berlin"), () => "")));
  });

  test("reach the calendar's edges, and the change of the clocks in a zone that has one", () => {
    const moments = momentsOf(realOf([], [], "Europe/Berlin"), () => "").map((moment) =>
      new Date(moment).toISOString(),
    );
    const edges = ["2026-08-05T00:00", "2026-08-31T10:00", "2026-12-31T22:58", "2026-12-31T23:02", "2026-10-25T00:30"];
    expect(moments).toEqual(expect.arrayContaining(edges.map((edge) => `${edge}:00.000Z`)));
  });
});

describe("a difference at another moment", () => {
  const events = (...states) => states.map((status, index) => ({ id: index + 1, status }));
  const live = events("active", "active");
  const noon = at("2026-08-09T12:00:00");

  /** A sweep of one page, and of what the builds give for it at noon. */
  function sweep({ real = [live, live], atNoon = [live, events("active", "expired")], others = [], ...options } = {}) {
    const pages = [{ before: real[0], after: real[1], at: now }, ...others];
    const run = {
      real: realOf(...real),
      now: noon,
      changes: [],
      build: "main",
      baseline: resultOf(atNoon[0]),
      candidate: resultOf(atNoon[1]),
    };
    const whatIf = noWhatIf();
    addMoments(whatIf, [run, { ...run, now: noon + 1000 }], judgePages(pages, options).judgement.terms());
    return { ...judgePages(pages, { ...options, whatIf }), whatIf };
  }

  test("is one side effect with its moment, in words, and no changed record", () => {
    const { report, changes } = sweep();
    expect(changes).toMatchObject([
      { standing: "sideEffect", now: "2026-08-09T03:00:00.000Z", key: { id: 2 }, after: "expired" },
    ]);
    expect(report).toMatchObject({ verdict: "fail", whatIf: { moments: 2 }, groups: [{ whatIf: true }] });
    expect(report.headline).toMatch(/^0 of 2 records changed. 1 side effect, only at other dates or times/);
    expect(report.findings[0].message).toContain(
      'On 9 August 2026 at noon (Asia/Seoul), the status of record 2 would be "expired", not "active".',
    );
  });

  test("is judged by an intent without its count, and enters no change set", () => {
    const intentTo = (to) => `[{ id: early, reason: r, field: status, to: ${to}, count: { min: 0, max: 0 } }]`;
    expect(sweep({ intents: intentTo("expired") })).toMatchObject({ report: { verdict: "pass" }, changes: [] });
    expect(sweep({ intents: intentTo("sold_out") }).report.verdict).toBe("fail");
  });

  test("can be accepted, which covers it when it comes true, but not another move", () => {
    const lines = [
      { side: "candidate", file: "a.js", line: 1, text: "", columns: [0], function: null, stamp: "reviewed" },
    ];
    const trace = { loaded: { "a.js": [] } };
    const approvals = [sweep({ lines, trace }).approve()];
    expect(sweep({ lines, trace, approvals })).toMatchObject({ report: { verdict: "pass" }, changes: [] });
    // A second accept judges what the sweep found at first once more.
    const { whatIf } = sweep({ lines, trace });
    expect(judgePages([{ before: live, at: now }], { lines, trace, approvals, whatIf }).changes).toEqual([]);
    const cameTrue = judgePages([{ before: live, after: events("active", "expired"), at: noon }], {
      lines,
      trace,
      approvals,
    });
    expect(cameTrue.report).toMatchObject({ verdict: "pass", counts: { intended: 1 } });
    expect(sweep({ lines, trace, approvals, atNoon: [live, events("active", "sold_out")] }).report.verdict).toBe(
      "fail",
    );
  });

  test("once accepted, is held to its reviewed value", () => {
    const priced = (price) => ({ atNoon: [[{ id: 1, price: 10 }], [{ id: 1, price }]] });
    const approvals = [sweep(priced(9)).approve()];
    expect([9, 90].map((price) => sweep({ ...priced(price), approvals }).report.verdict)).toEqual(["pass", "fail"]);
  });

  test("is told though another source's real page shows its like, or was approved before an edit", () => {
    const others = [{ before: live, after: events("active", "expired"), source: "north" }];
    expect(sweep({ others }).report.groups.map(({ title }) => title)).toContain(
      "status changed at other dates or times",
    );
    const approvals = [sweep({ others, atNoon: [live, live] }).approve()];
    const lines = [
      { side: "candidate", file: "a.js", line: 1, text: "", columns: [0], function: null, stamp: "edited" },
    ];
    expect(sweep({ others, approvals, lines, trace: { loaded: { "a.js": [] } } }).report.verdict).toBe("fail");
  });

  test("is not told again where the real page shows its like, but is where it moves the other way", () => {
    const titlesOf = (real) => sweep({ real }).report.groups.map(({ title }) => title);
    expect(titlesOf([live, events("expired", "active")])).toEqual(["status changed"]);
    expect(titlesOf([events("expired", "active"), live])).toEqual([
      "status changed",
      "status changed at other dates or times",
    ]);
  });

  test.each([
    [live, threw("RangeError: no"), "the old build gives 2 records, and the new one throws RangeError: no"],
    [threw("RangeError: no"), [], "the old build throws RangeError: no, and the new one gives 0 records"],
    [threw("RangeError: no"), live, "the old build throws RangeError: no, and the new one gives 2 records"],
    [threw("RangeError: no"), threw("TypeError: no"), "and the new one throws TypeError: no"],
  ])("is judged as on a real page: %j and %j", (before, after, words) => {
    expect(sweep({ atNoon: [before, after] }).report.findings[0].message).toContain(words);
  });

  test("is none where both fail alike, and no run at all where a request had no answer", () => {
    expect(sweep({ atNoon: [threw("E"), threw("E")] }).report).toMatchObject({
      verdict: "pass",
      whatIf: { moments: 2 },
    });
    const asking = { ...outcomeOf([]), unanswered: [{ method: "GET", url: "https://shop.example/next" }] };
    expect(sweep({ atNoon: [asking, asking] }).report).toMatchObject({ verdict: "pass", whatIf: { moments: 0 } });
  });

  test("shows both records, with every field that differs", () => {
    const [before, after] = [
      { id: 1, title: "A", start: "8:00", stop: "9:00" },
      { id: 1, title: "A", start: "7:00", stop: "8:00" },
    ];
    const [{ records, sentence }] = sweep({ atNoon: [[before], [after]] }).report.madeUp;
    expect(records).toMatchObject([{ before, after, changes: [{ field: "start" }, { field: "stop" }] }]);
    expect(sentence).toContain("also differ in stop");
  });
});

test.each([
  ["the change that the real page has there", [150, 20], [15000, 20], []],
  ["another step in the same place", [150, 20], [-1, 20], [-1]],
  ["the same step in a record that the real page leaves alone", [10, 30], [1000, 3000], [3000]],
])("on a varied page, what is told of %s", (_, before, after, told) => {
  const priced = (prices) => prices.map((price, index) => ({ id: index + 1, price }));
  const real = [priced([10, 20]), priced([1000, 20])];
  const terms = judgePages([{ before: real[0], after: real[1] }]).judgement.terms();
  const changes = [{ edits: [], words: "it were edited" }];
  const run = {
    real: realOf(...real),
    now,
    changes,
    baseline: resultOf(priced(before)),
    candidate: resultOf(priced(after)),
  };
  expect(readRun(run, terms).differences.map((difference) => difference.after)).toEqual(told);
});
