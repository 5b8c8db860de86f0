import { describe, expect, test } from "vitest";
import { compareOutcomes } from "../../src/core/compare/compare.ts";
import { proveCanary } from "../../src/core/proof/canary.ts";
import { findingsOf, stopFinding } from "../../src/core/verdict/findings.ts";
import { noWhatIf } from "../../src/core/what-if/what-if.ts";
import { judgePages, outcomeOf, settingsOf, threw } from "../support/judge.ts";

const records = [
  { id: 1, price: 10 },
  { id: 2, price: 20 },
];
const dearer = [
  { id: 1, price: 11 },
  { id: 2, price: 20 },
];
const same = { before: records };
const reportOf = (pages, options) => judgePages([pages].flat(), options).report;

// a.js: 1 function north() { 2 first(); 3 if (x) rare(); 4 } 5 function south() { 6 other(); 7 } 8 const LIMIT = 5;
const point = (kind, start, end) => ({ kind, start, end });
const trace = {
  loaded: {
    "a.js": [
      point("function", [1, 0], [4, 1]),
      point("statement", [2, 2], [2, 10]),
      point("statement", [3, 2], [3, 16]),
      point("statement", [3, 9], [3, 16]),
      point("function", [5, 0], [7, 1]),
      point("statement", [6, 2], [6, 10]),
      point("statement", [8, 14], [8, 15]),
    ],
  },
  atImport: { "a.js": [6] },
};
const north = { name: "north", start: [1, 0], end: [4, 1] };
const south = { name: "south", start: [5, 0], end: [7, 1] };
const changed = (line, column, around, more) => ({
  side: "candidate",
  file: "a.js",
  line,
  text: `line ${line}`,
  columns: [column],
  function: around,
  stamp: `stamp ${line}`,
  ...more,
});
const [firstCall, rareCall, otherCall, limit] = [
  changed(2, 2, north),
  changed(3, 9, north),
  changed(6, 2, south),
  changed(8, 6, null),
];
const ranNorth = { "a.js": [0, 1, 2] };
const ranSouth = { "a.js": [4, 5] };

describe("the verdict", () => {
  test("a pass says what it measured", () => {
    const report = reportOf(
      { before: records, after: dearer, hits: ranNorth },
      { intents: "[{id: up, reason: r, field: price, by: 1}]", lines: [firstCall], trace },
    );
    expect(report).toMatchObject({
      verdict: "pass",
      reasons: [],
      headline: "1 of 2 records changed, all intended. 0 side effects. 1 of 1 changed line ran.",
    });
  });

  test("no change to parser code is a pass", () => {
    expect(reportOf(same)).toMatchObject({
      verdict: "pass",
      headline: "0 of 2 records changed. 0 side effects. No lines of parser code changed.",
    });
  });

  test("a line that two functions share counts once, and each of them must be entered", () => {
    const lines = [firstCall, changed(2, 20, south)];
    const loaded = { "a.js": [...trace.loaded["a.js"], point("statement", [2, 20], [2, 30])] };
    const proofWith = (hits, unexercised?) =>
      reportOf({ ...same, hits }, { lines, trace: { loaded }, unexercised }).proof;
    expect(proofWith({}, [{ file: "a.js", function: "north", reason: "r" }]).changedLines.notRun).toHaveLength(1);
    expect(proofWith(ranNorth)).toMatchObject({ exercised: { ok: false }, changedLines: { total: 1, run: 0 } });
    expect(proofWith({ "a.js": [0, 1, 4, 7] }).changedLines).toMatchObject({ total: 1, run: 1, notRun: [] });
  });

  test.each([
    ["differs from the baseline", dearer],
    ["happens to agree with it", records],
  ])("no intent covers what the candidate varies, when its first run %s", (_, after) => {
    const [difference] = compareOutcomes(outcomeOf(records), outcomeOf(dearer), settingsOf()).differences;
    const instability = { baseline: [], candidate: [["shop", "price"]] };
    const confirmation = { pages: 1, instability, selfDifferences: [{ position: 0, difference }] };
    const intents = "[{id: up, reason: r, field: price, by: 1}]";
    expect(reportOf({ before: records, after }, { intents, confirmation }).counts).toMatchObject({
      sideEffects: 1,
      intended: 0,
    });
  });

  test("a side effect fails, ahead of any doubt, and both are told", () => {
    const report = reportOf({ before: records, after: dearer }, { lines: [otherCall], trace });
    expect(report.verdict).toBe("fail");
    expect(report.reasons).toEqual([
      expect.stringMatching(/^1 change has not been accepted.*sweepgate accept/),
      expect.stringContaining("No compared page runs"),
    ]);
  });

  test("the headline leads with distinct records, and leaves nothing out", () => {
    const pages = [
      { before: records, after: [{ id: 1, price: 11 }] },
      { before: records, after: [{ id: 1, price: 11 }] },
      { before: records, after: threw("E") },
      { before: threw("E"), source: "dead" },
      { before: { kind: "unsupported" }, after: records, source: "new" },
    ];
    const intents = "[{id: up, reason: r, field: price, by: 1, count: 0}]";
    expect(reportOf(pages, { intents, limitedBy: ["--latest"] }).headline).toBe(
      "2 of 2 records changed, 1 page failed, 1 as intended. 3 side effects on 2 records. 1 intent matched too few or too many records. No lines of parser code changed. " +
        "2 of 5 snapshots not compared. 1 new source. 1 source not fully compared (dead). Partial sweep (--latest).",
    );
  });

  test("a golden case that the candidate breaks fails", () => {
    const golden = {
      total: 2,
      passed: { baseline: 2, candidate: 1 },
      broken: ["c"],
      fixed: [],
      reasons: ["c broke."],
      cases: {},
      notes: ["d was relabelled."],
    };
    const report = reportOf(same, { golden });
    expect(report).toMatchObject({ verdict: "fail", findings: [{ code: "goldenBroken", message: "c broke." }] });
    expect(report.headline).toContain("1 labelled case now fails. The labelled cases changed.");
    const many = reportOf(same, { golden: { ...golden, broken: ["a", "b", "c"], reasons: ["a", "b", "c"] } });
    expect(many.findings.map(({ message, next }) => [message, next[0].slice(1, 4)])).toEqual([
      ["a", ["golden", "repin", "a"]],
      ["b", ["golden", "repin", "b"]],
      ["The candidate breaks 1 more golden case.", ["golden", "eval"]],
    ]);
    expect(reportOf(same, { golden: { ...golden, broken: [], reasons: [] } }).verdict).toBe("pass");
  });

  test.each([
    ["noSnapshots", "inconclusive", "Capture or import"],
    ["nothingToCompare", "inconclusive", "--baseline"],
    ["baselineBroken", "inconclusive", "another commit"],
    ["candidateBroken", "fail", "once that is mended"],
  ])("%s is %s, with a way out", (code, verdict, wayOut) => {
    const report = reportOf(same);
    expect(stopFinding({ code, detail: "why" }, report)).toMatchObject({
      code,
      verdict,
      message: expect.stringMatching(`\nwhy\n.*${wayOut}`),
    });
  });
});

describe("complete", () => {
  test("fails when a planned snapshot has no outcome", () => {
    expect(reportOf(same, { planned: 2 })).toMatchObject({
      verdict: "inconclusive",
      proof: { complete: { ok: false } },
    });
  });

  test.each([[[]], [threw("Error: boom")]])("fails when no record was compared: %j", (before) => {
    const report = reportOf({ before });
    expect(report).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining("No record was compared")],
    });
  });
});

describe("staged", () => {
  test.each([
    [{ staged: { now: 1, timezone: "UTC" } }, {}, "1970-01-01T00:00:00.001Z in UTC, not"],
    [{ staged: { now: 0, timezone: "Asia/Seoul" } }, {}, "in Asia/Seoul, not"],
    [{}, { trace: { foreign: ["src/parse.js"] } }, "outside its build (src/parse.js)"],
    [{}, { uninstalled: ["requirements.txt"] }, "requirements.txt changed, but the install did not follow it"],
    [{}, { code: { dependenciesChanged: true }, trace: { ranBuild: false } }, "loaded nothing from the build"],
    [{}, { baselineTrace: { foreign: ["src/parse.js"] } }, "outside its build"],
  ])("fails on %j %j", (page, options, words) => {
    expect(reportOf({ ...same, ...page }, options)).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining(words)],
    });
  });

  test("knows a zone by its other name", () => {
    expect(reportOf({ ...same, timezone: "Asia/Kolkata", staged: { now: 0, timezone: "Asia/Calcutta" } }).verdict).toBe(
      "pass",
    );
  });
});

describe("exercised", () => {
  const ran = { ...same, hits: ranNorth };

  test("a line that never ran stops the sweep, and stands in the report", () => {
    const report = reportOf(ran, { lines: [firstCall, rareCall, limit], trace });
    expect(report.findings).toMatchObject([
      { code: "untested", message: expect.stringContaining("line 3 (in north)") },
    ]);
    expect(report.headline).toContain("2 of 3 changed lines ran (1 only as the code loaded).");
    expect(report.proof.changedLines).toMatchObject({
      total: 3,
      run: 1,
      atImport: 1,
      notRun: [{ file: "a.js", line: 3, text: "line 3" }],
    });
  });

  test("a log line needs no run, unless its arguments can throw, and its condition does", () => {
    const verdictWith = (more) => reportOf(ran, { lines: [{ ...rareCall, ...more }], trace }).verdict;
    expect(verdictWith({ logs: [[9, "safe"]] })).toBe("pass");
    expect(verdictWith({ logs: [[9, "mayThrow"]] })).toBe("inconclusive");
    expect(verdictWith({ columns: [9, 12], logs: [[12, "safe"]] })).toBe("inconclusive");
  });

  test("a top-level value counts once a page has used it, or when it alone changed and the records did too", () => {
    const usedAt = (...points) => ({
      ...limit,
      values: [{ columns: limit.columns, usedWhere: [points.map((point) => ["a.js", point])] }],
    });
    const codesOf = (page, lines) => reportOf(page, { lines, trace }).findings.map(({ code }) => code);
    expect(codesOf(ran, [usedAt(1)])).toEqual([]);
    expect(codesOf(ran, [usedAt(3)])).toEqual(["untested"]);
    expect(codesOf(ran, [usedAt(1, 3)])).toEqual(["untested"]);
    expect(codesOf({ ...ran, after: dearer }, [usedAt(3)])).toEqual(["sideEffects"]);
    expect(codesOf({ ...ran, after: dearer }, [usedAt(3), firstCall])).toEqual(["sideEffects", "untested"]);
  });

  test("a line that a made-up page ran is tested", () => {
    const whatIf = { ...noWhatIf(), variations: 7, ran: { baseline: {}, candidate: { "a.js": [3] } } };
    expect(reportOf(ran, { lines: [rareCall], trace, whatIf })).toMatchObject({
      verdict: "pass",
      whatIf: { moments: 0, variations: 7 },
      proof: { changedLines: { total: 1, run: 0, varied: 1, notRun: [] } },
    });
  });

  test("a finding tells each made-up page that accepting it would clear", () => {
    const differs = (sentence) => ({
      file: "a.js",
      lines: [0],
      shown: { source: "shop", edit: "e", sentence, replay: [sentence] },
    });
    const whatIf = { ...noWhatIf(), differing: ["If one.", "If two.", "If one."].map(differs) };
    const [finding] = reportOf(ran, { lines: [firstCall], trace, whatIf }).findings;
    expect(finding).toMatchObject({
      code: "whatIf",
      message: expect.stringContaining("does. If one. If two. Those are"),
    });
    expect(finding.next.slice(0, -1)).toEqual([["If one."], ["If two."]]);
  });

  test("a name that is not defined fails, though its line is excused, unless it is a global of the process", () => {
    const lines = [{ ...rareCall, undefinedNames: [["rare", 9]] }];
    const options = { lines, trace, unexercised: [{ file: "a.js", reason: "r" }] };
    expect(reportOf(ran, options).findings).toMatchObject([
      { code: "undefinedName", verdict: "fail", message: expect.stringContaining("`rare` on line 3") },
    ]);
    expect(reportOf(ran, { ...options, trace: { ...trace, globals: ["rare"] } }).verdict).toBe("pass");
    expect(reportOf(ran, { ...options, lines: [{ ...lines[0], isNotSwept: true }] }).verdict).toBe("pass");
  });

  test.each([
    ["--latest", "inconclusive"],
    ["--affected", "inconclusive"],
    ["--source shop", "pass"],
  ])("with %s, a parser without pages beside a tested change is %s", (flag, verdict) => {
    const options = { lines: [{ ...firstCall, file: "b.js" }, firstCall], trace };
    expect(reportOf(ran, { ...options, limitedBy: [flag] }).verdict).toBe(verdict);
    const unmeasured = { ...options, trace: { ...trace, notMeasured: "the parser runs as a command" } };
    expect(reportOf(ran, { ...unmeasured, limitedBy: [flag] }).verdict).toBe(verdict);
  });

  test("fails when a changed function was never entered, unless it is listed", () => {
    const options = { lines: [firstCall, otherCall], trace };
    expect(reportOf(ran, options)).toMatchObject({
      verdict: "inconclusive",
      reasons: [expect.stringContaining("line 6 (in south)")],
    });
    expect(reportOf(ran, { ...options, unexercised: [{ file: "a.js", function: "north", reason: "r" }] }).verdict).toBe(
      "inconclusive",
    );
    const excused = reportOf(ran, { ...options, unexercised: [{ file: "a.js", function: "south", reason: "live" }] });
    expect(excused).toMatchObject({
      verdict: "pass",
      proof: { changedLines: { notRun: [], excused: [{ line: 6, reason: "live" }] } },
    });
  });

  test("code that ran only where no record was compared has not run", () => {
    for (const before of [threw("E"), []])
      expect(reportOf([ran, { before, hits: ranSouth }], { lines: [otherCall], trace }).proof.exercised.ok).toBe(false);
  });

  test("the code of a new source has run", () => {
    const pages = [ran, { before: { kind: "unsupported" }, after: records, source: "new", hits: ranSouth }];
    expect(reportOf(pages, { lines: [otherCall], trace })).toMatchObject({
      findings: [{ code: "sourceAdded" }],
      newSources: ["new"],
      gaps: [],
    });
  });

  test("a changed file that no page loads stops the sweep, whatever else ran, and fails it if it does not parse", () => {
    const options = { lines: [{ ...firstCall, file: "b.js" }, firstCall], trace };
    expect(reportOf(ran, options)).toMatchObject({
      verdict: "inconclusive",
      findings: [{ code: "untested", message: expect.stringContaining("b.js") }],
      proof: { changedLines: { run: 1, total: 2, notRun: [{ file: "b.js" }] } },
    });
    expect(reportOf(ran, { ...options, unexercised: [{ file: "b.*", reason: "r" }] }).verdict).toBe("pass");
    const code = { untraced: ["b.js"], unparsable: ["b.js"] };
    expect(reportOf(ran, { trace, untracedCode: ["b.js"], code }).findings).toMatchObject([
      { code: "syntaxError", verdict: "fail" },
    ]);
  });

  test("what notSwept lists, and data that no page reads, is counted and listed, and stops nothing", () => {
    const lines = [firstCall, { ...otherCall, isNotSwept: true }];
    expect(reportOf(ran, { lines, trace, code: { untraced: ["a.xml"], others: ["a.test.js"] } })).toMatchObject({
      verdict: "pass",
      headline: expect.stringContaining("1 of 1 changed line ran. 1 changed line and 2 changed files not swept."),
      outside: [{ file: "a.js", lines: 1, functions: ["south"] }, { file: "a.xml" }, { file: "a.test.js" }],
    });
  });

  test("notSwept hides no changed record, and an entry that the candidate adds needs an accept", () => {
    const lines = [{ ...firstCall, isNotSwept: true }];
    expect(reportOf({ ...ran, after: dearer }, { lines, trace }).verdict).toBe("fail");
    const plan = { newlyNotSwept: [{ file: "scripts/**" }] };
    const judged = judgePages([ran], { trace, plan });
    expect(judged.report.findings).toMatchObject([{ code: "notSwept", verdict: "inconclusive" }]);
    expect(reportOf(ran, { trace, plan, approvals: [judged.approve()] }).verdict).toBe("pass");
  });

  test("a patch that the build did not apply is untested", () => {
    const options = { trace, unapplied: ["patches/a.patch"], code: { stamps: { "patches/a.patch": "1" } } };
    expect(reportOf(ran, options).findings).toMatchObject([
      { code: "untested", message: expect.stringContaining("did not apply") },
    ]);
  });

  test("an adapter that loads no parser code, or none that changed in another language, earns no pass", () => {
    expect(reportOf(same, { lines: [firstCall] }).findings).toMatchObject([{ code: "notLoaded" }]);
    expect(reportOf(ran, { untracedCode: ["b.py"], trace: { ...trace, notMeasured: "Python" } }).verdict).toBe(
      "inconclusive",
    );
  });

  test("where lines are not measured, a changed file that was loaded does not hide one that was not", () => {
    const unmeasured = { ...trace, loaded: { "a.rb": [] }, notMeasured: "Ruby" };
    const findingsFor = (untracedCode) =>
      reportOf(ran, { untracedCode, code: { untraced: untracedCode }, trace: unmeasured }).findings;
    expect(findingsFor(["a.rb"])).toEqual([]);
    expect(findingsFor(["a.rb", "b.rb"])).toMatchObject([
      { code: "untested", message: expect.stringContaining("b.rb") },
    ]);
  });

  test("a waiver holds only for the code as it was reviewed, and is spent once the baseline holds it", () => {
    const approvals = [judgePages([ran], { lines: [otherCall], trace }).approve()];
    const verdictOf = (line, spent = []) => reportOf(ran, { lines: [line], trace, approvals, spent }).verdict;
    expect(verdictOf(otherCall)).toBe("pass");
    expect(verdictOf({ ...otherCall, stamp: "edited again" })).toBe("inconclusive");
    expect(verdictOf(otherCall, [approvals[0].id])).toBe("inconclusive");
  });

  test("a waiver pins all the changed code of its file, but for log lines that ran or cannot throw", () => {
    const approvals = [judgePages([ran], { lines: [otherCall, limit], trace }).approve()];
    const verdictOf = (...lines) => reportOf(ran, { lines: [otherCall, ...lines], trace, approvals }).verdict;
    const logAt = (line, log) => ({ ...line, stamp: "log", logs: [[line.columns[0], log]] });
    expect([verdictOf(limit), verdictOf(), verdictOf({ ...limit, stamp: "9" })]).toEqual([
      "pass",
      "inconclusive",
      "inconclusive",
    ]);
    expect(verdictOf(limit, logAt(firstCall, "mayThrow"), logAt(rareCall, "safe"))).toBe("pass");
    expect(verdictOf(limit, logAt(rareCall, "mayThrow"))).toBe("inconclusive");
  });

  test("deleted code is tested if it ran on the baseline, and otherwise not swept", () => {
    const options = { lines: [{ ...otherCall, side: "baseline" }], trace, baselineTrace: trace };
    expect(reportOf({ ...same, hits: ranSouth }, options)).toMatchObject({ verdict: "pass", outside: [{ lines: 1 }] });
    expect(reportOf({ ...same, baselineHits: ranSouth }, options)).toMatchObject({ verdict: "pass", outside: [] });
  });

  test("says so where it cannot measure", () => {
    const report = reportOf(same, { trace: { notMeasured: "an npm build" } });
    expect(report).toMatchObject({
      verdict: "pass",
      proof: { changedLines: null },
      headline: expect.stringContaining("not measured"),
    });
  });

  test("a group names the changed function that ran on its pages", () => {
    const pages = [ran, { before: records, after: dearer, hits: { "a.js": [0, 1, 4, 5] } }];
    expect(
      reportOf(pages, { lines: [firstCall, otherCall], trace }).groups[0].causes.map((cause) => cause.function),
    ).toEqual(["south", "north"]);
  });
});

describe("canary", () => {
  const subjects = [{ source: "shop", outcome: outcomeOf(records) }];

  test("fails when the diff loses a field", () => {
    const blindToPrice = (...pair) => ({
      differences: compareOutcomes(...pair).differences.filter(({ field }) => field !== "price"),
    });
    const canary = proveCanary(subjects, settingsOf(), [], blindToPrice);
    expect(canary).toMatchObject({ ok: false, detail: expect.stringContaining("a wrong price") });
    const report = reportOf(same);
    expect(findingsOf({ ...report, proof: { ...report.proof, canary } }, [])).toMatchObject([
      { code: "canaryLost", verdict: "inconclusive" },
    ]);
  });

  test("lists what intents and rules let through as blind spots", () => {
    const intents = "[{id: any-removal, reason: r, kind: removed, count: {min: 0, max: 9}}]";
    expect(reportOf(same, { intents, rules: { ignore: ["price"], order: false } }).proof.canary).toMatchObject({
      ok: true,
      planted: 6,
      blindSpots: [
        "a new order (compare.order)",
        "a removed record (intent `any-removal`)",
        "a wrong price (compare.ignore)",
      ],
    });
  });
});

describe("gaps", () => {
  const live = { ...same, source: "north", hits: ranNorth };
  const dead = { before: [], source: "south", hits: { "a.js": [4] } };
  const sourcesWith = (fields) => [
    { source: "south", allowEmpty: false, newest: { error: null, quarantined: null }, ...fields },
  ];
  const gaps = (pages, options) => reportOf([live, ...pages], { trace, lines: [firstCall], ...options });

  test("a dead shop stands in the headline, and does not block a fix to another", () => {
    const report = gaps([dead]);
    expect(report).toMatchObject({ verdict: "pass", gaps: [{ source: "south", kind: "empty", matters: false }] });
    expect(report.headline).toContain("1 source not fully compared (south)");
  });

  const broken = { before: threw("Error: no list at 17"), source: "south", hits: ranNorth };

  test("a shop that lists nothing, or is down, stops nothing, though the changed code runs there too", () => {
    expect(gaps([{ ...dead, hits: ranNorth }]).verdict).toBe("pass");
    const sources = sourcesWith({ newest: { error: "503", quarantined: null } });
    expect(gaps([{ ...live, source: "south" }], { sources })).toMatchObject({
      verdict: "pass",
      gaps: [{ kind: "captureFailed" }],
    });
  });

  test.each([
    ["changed code ran on its pages", broken, {}, "a.js:2 changed, and ran there"],
    [
      "a file that it reads changed",
      { ...broken, hits: {} },
      { users: { "a.js": { loadedBy: ["north"], runBy: [] }, "shops.json": { loadedBy: ["south"], runBy: [] } } },
      "shops.json",
    ],
    ["lines are not measured", { ...broken, hits: null }, { trace: { ...trace, notMeasured: "Ruby" } }, "it uses a.js"],
  ])("where pages cannot be compared, it matters when %s", (_, page, options, because) => {
    const report = gaps([page], options);
    expect(report).toMatchObject({
      verdict: "inconclusive",
      gaps: [{ matters: true, because: expect.stringContaining(because) }],
    });
    expect(report.reasons.at(-1)).toMatch(/^south has a gap.*retired: REASON/);
    expect(gaps([{ ...broken, hits: {} }]).verdict).toBe("pass");
  });

  test("its accept outlasts the change, until the gap itself changes", () => {
    const approval = judgePages([live, broken], { trace, lines: [firstCall] }).approve();
    const later = { lines: [{ ...firstCall, stamp: "another change" }], approvals: [approval], spent: [approval.id] };
    expect(gaps([{ ...broken, before: threw("Error: no list at 20") }], later).verdict).toBe("pass");
    expect(gaps([{ ...broken, before: threw("TypeError: no price") }], later).verdict).toBe("inconclusive");
  });

  test("a source with most of its pages not compared has a gap", () => {
    const old = { before: threw("Error: E"), source: "south", newest: false };
    const kindsWith = (count) =>
      gaps([...Array(count).fill(old), { ...same, source: "south" }]).gaps.map(({ kind }) => kind);
    expect([kindsWith(1), kindsWith(19)]).toEqual([[], ["mostlyNotCompared"]]);
  });

  test.each([
    [{ kind: "records", lone: true, records: [{ items: [], next: null }] }, "list is empty"],
    [{ kind: "records", lone: true, records: [{ url: "/a", total: 0, events: [] }] }, "list is empty"],
    [[{}, {}], "records are empty"],
    [[{ title: "Access denied" }], "no record has its key, id"],
  ])("%j earns no pass", (before, why) => {
    expect(reportOf({ before })).toMatchObject({
      verdict: "inconclusive",
      gaps: [{ detail: expect.stringContaining(why) }],
    });
  });

  test("a lone record with an empty list of its own is a record", () => {
    expect(reportOf({ before: { kind: "records", lone: true, records: [{ title: "A", tags: [] }] } }).verdict).toBe(
      "pass",
    );
  });

  test("a request that only the candidate makes is a new gap", () => {
    const asking = { ...outcomeOf(records), unanswered: [{ method: "GET", url: "https://shop.example/1" }] };
    expect(gaps([{ ...dead, before: records, after: asking }]).gaps).toMatchObject([
      { kind: "unanswered", because: "it is new in the candidate" },
    ]);
    expect(gaps([{ ...dead, before: asking }]).gaps).toMatchObject([{ kind: "unanswered", matters: false }]);
  });

  test("allowEmpty excuses an empty listing, and not a failing one", () => {
    const sources = sourcesWith({ allowEmpty: true });
    expect(gaps([dead], { sources }).gaps).toEqual([]);
    expect(gaps([{ ...dead, before: threw("E") }], { sources }).gaps).toMatchObject([{ kind: "empty" }]);
  });

  test("a quarantined capture is a gap, and a source that was never captured is shown", () => {
    expect(gaps([dead], { sources: sourcesWith({ newest: { error: null, quarantined: "403" } }) }).gaps).toMatchObject([
      { kind: "quarantined" },
    ]);
    expect(gaps([], { sources: sourcesWith({ newest: null }) })).toMatchObject({
      verdict: "pass",
      gaps: [{ kind: "neverCaptured" }],
    });
  });
});
