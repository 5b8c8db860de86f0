import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { repinCase } from "../../src/config/golden-edit.ts";
import { readGolden } from "../../src/config/golden-file.ts";
import { compareCases } from "../../src/core/golden/comparison.ts";
import { drawSample } from "../../src/core/golden/sample.ts";
import { faultsOf, score } from "../../src/core/golden/score.ts";
import { selectorsOn } from "../../src/core/golden/selector.ts";
import { Folder } from "../support/folder.ts";

describe("scoring", () => {
  const album = { id: "7", price: { amount: 9900 }, endsAt: null, at: "2026-06-01T15:00:00.000Z" };
  const page = { kind: "records", records: [album, { id: "8" }, { id: "8" }] };
  const asked = { ...page, unanswered: [{ method: "GET", url: "https://a.test/detail" }] };
  const titled = { kind: "records", records: [{ title: "응원봉 A" }] };
  const nested = { kind: "records", records: [{ period: { days: [album.at] } }] };
  const record = { id: 7 };

  test.each([
    [{ record, expect: { "price.amount": 9900, endsAt: null, sku: { absent: true } } }, page, undefined],
    [{ record, expect: { at: "2026-06-02T00:00:00+09:00" } }, page, undefined],
    [{ record, expect: { at: "2026-06-02T00:00:00Z" } }, page, "at: expected"],
    [{ expect: { period: { days: ["2026-06-02T00:00:00+09:00"] } } }, nested, undefined],
    [{ expect: { period: { days: [] } } }, nested, "period: expected"],
    [{ expect: { period: {} } }, nested, "period: expected"],
    [{ record, expect: { "price.amount": "9900" } }, page, 'expected "9900", got 9900'],
    [{ record, expect: { sku: null } }, page, "expected null, got no such field"],
    [{ record: { id: 8 }, expect: { id: "8" } }, page, "matches 2 records"],
    [{ record: { id: 9 }, expect: { sku: { absent: true } } }, page, "matches no record"],
    [{ expect: { id: "7" } }, page, "the page gives 3 records"],
    [{ expect: { id: "7" } }, { kind: "records", records: [album] }, undefined],
    [{ record: { id: 9 }, absent: true }, page, undefined],
    [{ record, absent: true }, page, "expected no record"],
    [{ record: { sku: 7 }, absent: true }, page, 'none has a field "sku"'],
    [{ record: { title: "응원봉 A".normalize("NFD") }, absent: true }, titled, "spelt otherwise"],
    [{ record: { title: "응원봉\u00a0a " }, absent: true }, titled, '{"title":"응원봉 A"}'],
    [{ record: { title: "응원봉 B" }, absent: true }, titled, undefined],
    [{ absent: true }, { kind: "records", records: [] }, undefined],
    [{ absent: true }, { kind: "failure", cause: "threw", message: "boom" }, "the parser failed: boom"],
    [{ absent: true }, { kind: "unsupported" }, "no parser"],
    [{ record, expect: { id: "7" } }, asked, "has no response"],
  ])("%j", (label, outcome, fault) => {
    const result = score({ expect: {}, absent: false, ...label }, outcome);
    expect(faultsOf(result)).toEqual(fault ? [expect.stringContaining(fault)] : []);
    expect(result.passed).toBe(!fault);
  });

  test("a selector grows until it picks one record, and there is none for a copy", () => {
    const records = [{ id: 1, title: "A" }, { id: 1, title: "B" }, { id: 2 }, { id: 3 }, { id: 3 }];
    expect(records.map(selectorsOn(records, ["id"]))).toEqual([...records.slice(0, 3), undefined, undefined]);
  });
});

describe("a sweep's comparison", () => {
  const trial = (baseline, candidate, more = {}) => ({
    golden: { id: "a", expect: { status: "active" }, absent: false, repins: [], ...more },
    input: more.input ?? "page",
    baseline: { passed: baseline, fields: [] },
    candidate: { passed: candidate, fields: [] },
  });
  const other = { expect: { status: "expired" } };
  const breaks = trial(true, false);

  test.each([
    ["fails on both", trial(false, false), trial(false, false), false, undefined],
    ["is marked as known by the candidate", breaks, trial(true, false, { knownFailure: "x" }), true, undefined],
    ["is relabelled by hand", breaks, trial(false, true, other), false, "gives no reason"],
    ["fails its old and its new label", breaks, trial(false, false, other), true, "relabels"],
    ["has its page swapped", breaks, trial(true, true, { input: "easier" }), false, "changes the page"],
    ["is deleted while it passes", trial(true, true), undefined, false, "deletes"],
    ["is deleted while it breaks", breaks, undefined, true, "deletes"],
    ["is a model's", undefined, trial(true, false, { labelledBy: "model" }), false, "decide nothing"],
    ["is called a model's by the candidate", breaks, trial(true, false, { labelledBy: "model" }), true, undefined],
  ])("a case that %s", (_, former, current, isBroken, note) => {
    const { broken, notes } = compareCases(current ? [current] : [], former ? [former] : [], []);
    expect(broken).toEqual(isBroken ? ["a"] : []);
    expect(notes).toEqual(note ? [expect.stringContaining(note)] : []);
  });

  test("retiring a case is the way to drop it", () => {
    expect(compareCases([], [breaks], [{ id: "a", retired: "the shop closed" }])).toMatchObject({
      broken: [],
      notes: ["The candidate retires the golden case a: the shop closed."],
    });
  });
});

test("a sample covers every stratum that it can, in proportion, whatever the pool's order", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 8 });
  const holds = (counts, size) => {
    const pool = counts.flatMap((count, stratum) =>
      Array.from({ length: count }, (_, index) => ({ identity: `${stratum}-${index}`, stratum: `${stratum}` })),
    );
    const { drawn, strata } = drawSample(pool, size, "1");
    expect(new Set(drawn).size).toBe(Math.min(size, pool.length));
    expect(strata.filter((stratum) => stratum.drawn > 0)).toHaveLength(Math.min(size, counts.length));
    for (const stratum of strata) expect(stratum.drawn).toBeLessThanOrEqual(1 + (size * stratum.size) / pool.length);
    expect(drawSample(pool.toReversed(), size, "1").drawn).toEqual(drawn);
  };
  fc.assert(fc.property(sizes, fc.integer({ min: 1, max: 100 }), holds), { seed: 6, numRuns: 50 });
});

describe("the file", () => {
  const fileOf = (cases) => new Folder({ "golden.yaml": `evalNow: 2026/8/5 3:00\ncases:\n${cases}` });
  const read = (folder) => readGolden(folder.at("golden.yaml"), "Asia/Seoul");
  const repin = (folder, id, set) => repinCase(folder.at("golden.yaml"), "UTC", id, { set, reason: "seen" });

  test("ids keep their spelling, and `absent` may stand in `expect`", () => {
    const { cases } = read(
      fileOf("- { id: 1, text: x, record: { a: 010, b: 9007199254740993 }, expect: { absent: true } }"),
    );
    const record = { a: "010", b: "9007199254740993" };
    expect(cases).toMatchObject([{ id: "1", record, absent: true, now: Date.parse("2026-08-04T18:00Z") }]);
  });

  test("every fault is reported at once, with its line", () => {
    const cases = "- { id: a, page: gone.html }\n- { id: a, text: x, expects: {} }\n- { id: c }";
    expect(() => read(fileOf(cases))).toThrow(/:3 .*names no file.*:4 .*"expect"\?.*:4 .*repeats.*:5 .*page and text/s);
  });

  test("repin refuses to change another case through an anchor, and gives an alias a label of its own", () => {
    const folder = fileOf("- { id: a, text: x, expect: &same { n: 1 } }\n- { id: b, text: x, expect: *same }\n");
    expect(() => repin(folder, "a", { n: 2 })).toThrow("The case b shares this label");
    expect(() => repin(folder, "c", { n: 2 })).toThrow("There is no case c");
    repin(folder, "b", { n: 3 });
    expect(read(folder).cases.map((one) => one.expect)).toEqual([{ n: 1 }, { n: 3 }]);
  });

  test("a label stops being a model's once its user has stated all of it", () => {
    const folder = fileOf('- { id: a, text: x, expect: { n: 01, m: "x" }, labelledBy: model }\r\n');
    expect(repin(folder, "a", { n: "1" }).is).toMatchObject({ expect: { n: "1" }, labelledBy: "model" });
    const { is } = repin(folder, "a", { n: 2, m: null });
    expect([is.expect, is.labelledBy, is.repins.length]).toEqual([{ n: 2, m: null }, undefined, 2]);
    expect(folder.read("golden.yaml")).not.toMatch(/[^\r]\n/);
  });
});

test("with more strata than draws, every source and every status is drawn", () => {
  const sizes = { active: 9, expired: 2, soldOut: 1 };
  const pool = ["a", "b", "c", "d"].flatMap((source) =>
    Object.entries(sizes).flatMap(([status, size]) =>
      Array.from({ length: size }, (_, n) => ({
        identity: `${source}${status}${n}`,
        stratum: `${source} ${status}`,
        parts: [source, status],
      })),
    ),
  );
  expect(new Set(drawSample(pool, 4, "seed").drawn.flatMap(({ parts }) => parts)).size).toBe(7);
});
