import { describe, expect, test } from "vitest";
import { boundAgrees, leansToShown, priceAgrees } from "../../src/audit/rules/agreement.ts";
import { claimOf, findFields } from "../../src/audit/rules/fields.ts";
import { labelOfFinding } from "../../src/audit/rules/label.ts";
import { loadFault, readingFault } from "../../src/audit/rules/page.ts";
import { raiseQuestions } from "../../src/audit/rules/questions.ts";
import { summarize } from "../../src/audit/rules/report.ts";
import { decideAudit } from "../../src/audit/rules/rule.ts";
import { periodIn, pricesIn, saysSoldOut, soldOutWords } from "../../src/audit/rules/shown.ts";
import { pairTitles } from "../../src/audit/rules/titles.ts";

test.each([
  ["ＮＯＶＡ  미니 3집", "nova 미니3집", true, "same"],
  ["NOVA 미니 3집 팬사인회 이벤트", "NOVA 미니 3집 팬사…", true, "part"],
  ["Towel", "[11/26 pre-order, ships in December] Towel", true, "part"],
  ["상품명 : NOVA 응원봉", "NOVA 응원봉", true, "near"],
  ["NOVA official photo card set 1", "NOVA official photo card set 2", true, undefined],
  ["Album 1", "Album 10", true, undefined],
  ["굴뚝잠수함 영상통화 이벤트", "굴뚜잠수항 영상동화 이벤트", false, "near"],
  ["굴뚝잠수함 영상통화 이벤트", "풀무행성단 공식 응원봉", false, undefined],
])("the title %j against %j, exact %j, fits as %j", (title, shown, exact, fit) => {
  expect(pairTitles([{ title }], [{ title: shown }], exact)[0]?.fit).toBe(fit);
});

test.each([
  ["SOLD-OUT", true],
  ["응원봉 [품절]", true],
  ["품절 임박", false],
  ["품절포함", false],
  ["Sold Out Summer", false],
])("%j says sold out: %j", (line, says) => expect(saysSoldOut(line, soldOutWords)).toBe(says));

describe("periods", () => {
  test.each(["1:1 영상통화", "1.5~2.5kg", "[12/03] NOVA", "11.26 - NOVA", "9,900~12,000원", "010-1234-5678", "3~5일"])(
    "%j holds none",
    (line) => expect(periodIn(line)).toBeUndefined(),
  );

  test.each([
    ["2026. 6. 2 ~ 2026. 6. 10", "end", "2026-06-10T14:59:59Z", true],
    ["2026-06-02 - 2026-06-10", "end", "2026-06-11T00:00:00+09:00", true],
    ["2026-06-02 ~ 2026-06-10", "end", "2026-06-11", false],
    ["2026-06-02 ~ 2026-06-10", "end", null, false],
    ["2026년 6월 2일 ~ 2026년 6월 10일", "start", "2025-06-02", false],
    ["11.24(월) 15:00 ~ 11.27(목) 20:00", "start", "2025-11-24T06:00:00Z", true],
    ["11.24(월) 10:00 ~ 11.27(목) 20:00", "start", "2025-11-24T10:00:00Z", false],
    ["[2026.06.02~] NOVA", "end", "2026-06-02T23:59:59+09:00", false],
    ["[2026.06.02~] NOVA", "end", "2026-07-01", undefined],
    ["~2026.06.10", "end", "next Friday", undefined],
    ["~2026.06.10", "end", { $type: "Date", value: "Invalid Date" }, false],
    ["~2026.06.10", "end", "NaN-NaN-NaN", false],
    ["~2026.06.10", "end", "2026-06-undefined", false],
  ])("%j against the %s %j", (line, bound, value, agrees) => {
    expect(boundAgrees(bound, periodIn(line), value, "Asia/Seoul")).toBe(agrees);
  });
});

describe("prices", () => {
  test.each([
    ["18,900원 (10% 할인) 21,000원", 18_900, true],
    ["18,900원 (10% 할인) 21,000원", 21_000, true],
    ["18,900원 (10% 할인) 21,000원", 10, false],
    ["18,900원", 189_000, false],
    ["18,900원", 18.9, false],
    ["18,900원", null, false],
    ["18,900원", { $type: "Number", value: "NaN" }, false],
    ["￥１８,９００", "18900 yen", true],
    ["18,900 적립 900원", 18_900, true],
    ["$1,234.50", 1234.5, true],
    ["1.234,50 €", "1234.50", true],
    ["1 299 €", 1299, true],
    ["Pack of 3 150 €", 150, true],
    ["$19.99", 1999, false],
    ["Rated 4.50 of 5", 12, undefined],
    ["1만 8,000원", 18_000, undefined],
    ["$12", "Ask us", undefined],
  ])("%j against %j", (line, value, agrees) => expect(priceAgrees(pricesIn([line]), value, "price")).toBe(agrees));

  test("a field that is named for cents holds them", () =>
    expect(priceAgrees("$19.99", 1999, "priceCents")).toBe(true));

  test.each([
    ["10,800원", true],
    ["20,600원", true],
    ["108,800원", false],
    ["75,312원", false],
  ])("the reading %j bears out 10,800 against 108,000: %j", (read, leans) => {
    expect(leansToShown(read, "10,800원", 108_000)).toBe(leans);
  });
});

describe("fields", () => {
  test.each([
    [{ product_name: "A", is_sold_out: 1 }, {}, true],
    [{ name: "A", available: false }, {}, true],
    [{ name: "A", soldOut: "" }, {}, false],
    [{ name: "A", soldOut: "0" }, {}, false],
    [{ name: "A", inStock: "1" }, {}, false],
    [{ name: "A", availability: "" }, {}, undefined],
    [{ title: "A", availability: "https://schema.org/InStock" }, {}, false],
    [{ title: "A", status: "expired" }, {}, undefined],
    [{ title: "A", soldOut: true }, { soldOut: false }, undefined],
    [{ 상품명: "A", 상태: 3 }, { title: "상품명", soldOut: { field: "상태", is: [3] } }, true],
  ])("%j with %j", (record, settings, soldOut) => {
    expect(claimOf(record, findFields([record], settings, "north"))).toMatchObject({ title: "A", soldOut });
  });

  test("with no title the audit stops, and lists the fields", () => {
    const records = [{ label: "A", seller: { name: "B" } }];
    expect(() => findFields(records, {}, "north")).toThrow(/north.*label, seller.name.*title: FIELD/s);
  });
});

describe("the rule", () => {
  const item = (title, more = {}) => ({ title, soldOut: false, ...more });
  const [stick, towel] = [item("NOVA 공식 응원봉"), item("NOVA 슬로건 타월 A ver")];
  const [gone, misread] = [{ ...towel, soldOut: true }, item("NOVA 슬로건 타윌 A ver")];
  const dated = (end) => ({ ...towel, period: `2026.06.02 ~ ${end}`, endsAt: end });
  const byline = { ...towel, lines: [towel.title, "Sam Oak"] };
  const certain = { ...byline, certain: true };
  const otherList = [towel, item("포토카드 세트")].map((one) => ({ ...one, list: 1 }));
  const priced = (price) => ({ ...towel, price });
  const offered = { ...towel, list: 1, offered: true, heading: "Pre-orders" };
  const long = item("NOVA 정규 2집 한정판 세트 (양장)");
  const model = { exact: false, byOcr: false };

  function ask(records, first, more = {}) {
    const fields = findFields(records, {}, "north");
    const terms = {
      fields,
      timezone: "UTC",
      exact: true,
      byOcr: true,
      sample: 9,
      seed: "",
      ignores: () => false,
      ...more,
    };
    const claims = records.map((record) => claimOf(record, fields));
    return { terms, questions: raiseQuestions(first, claims, terms) };
  }

  test.each([
    ["all agree", [towel], [towel], [misread], []],
    ["both see an item with no record", [], [towel], [misread], ["missing"]],
    ["only the first sees it", [], [towel], [], ["unverifiable"]],
    ["only the second sees it", [], [], [towel], ["unverifiable"]],
    ["neither sees a record", [towel], [], [], ["ghost"]],
    [
      "a hidden item is much like a visible one",
      [towel, item("NOVA 슬로건 타월 B ver")],
      [towel],
      [misread],
      ["ghost"],
    ],
    ["a record is given twice", [towel, towel], [towel], [towel], ["ghost"]],
    ["only the second sees a record", [towel], [], [misread], ["unverifiable"]],
    ["two items have one title, and one a record", [towel], [towel, towel], [towel, towel], ["missing"]],
    ["a recommendation has no record", [], [{ ...towel, list: 1 }], [towel], []],
    ["half of another list has records", [towel], otherList, otherList, ["missing"]],
    [
      "a record is a menu's entry",
      [towel],
      [towel, item("a"), item("b")].map((one) => ({ ...one, list: 1, plain: true })),
      [towel],
      ["unverifiable"],
    ],
    ["both see a mark that the record lacks", [towel], [gone], [gone], ["mismatched"]],
    ["neither sees the record's mark", [gone], [towel], [towel], ["mismatched"]],
    ["only the second can read an icon", [towel], [{ title: towel.title }], [gone], ["unverifiable"], { sample: 0 }],
    ["only the first sees a mark", [towel], [gone], [towel], ["unverifiable"]],
    ["only the second sees a mark", [towel], [towel], [gone], ["unverifiable"]],
    ["OCR misses a mark that the page spells out", [gone], [gone], [towel], []],
    ["a model misses it", [gone], [gone], [towel], ["unverifiable"], { byOcr: false }],
    ["the second cannot see an agreement", [towel], [towel], [], ["unverifiable"]],
    ["both see another end", [dated("2026.06.11")], [dated("2026.06.10")], [dated("2026.06.10")], ["mismatched"]],
    ["the title holds a hidden label", [item(`상품명 : ${towel.title}`)], [towel], [towel], ["mismatched"]],
    ["the title is another line of the card", [item("Sam Oak")], [byline], [towel], []],
    ["the card leaves no doubt that it is", [item("Sam Oak")], [certain], [towel], ["mismatched"]],
    ["the title joins two of its lines", [item(`Sam Oak ${towel.title}`)], [certain], [towel], []],
    ["both see another price", [priced(99_000)], [priced("9,900원")], [priced("9,800원")], ["mismatched"]],
    ["only the first does", [priced(9800)], [priced("9,900원")], [priced("9,800원")], ["unverifiable"]],
    ["OCR misreads a right price", [priced(9900)], [priced("9,900원")], [priced("9,800원")], []],
    ["a second list of offers is skipped", [], [offered], [towel], ["missing"]],
    ["its heading is ignored", [], [offered], [towel], [], { ignores: (title) => title === "Pre-orders" }],
    ["a title lacks its last word", [item("NOVA 정규 2집 한정판")], [long], [long], ["mismatched"]],
    ["it lacks only a tag", [item("NOVA 정규 2집 한정판 세트")], [long], [long], []],
    ["its first word is in another field", [item("정규 2집 한정판 세트", { artist: "Nova" })], [long], [long], []],
    ["its last is only in the link", [item("NOVA 정규 2집 한정판", { url: "/세트" })], [long], [long], ["mismatched"]],
    ["a model misreads a title", [towel], [misread], [towel], [], model],
    ["a skipped item is ignored", [], [towel], [towel], [], { ignores: (title) => title === towel.title }],
  ])("when %s", (_, records, first, second, kinds, more = {}) => {
    const reading = { items: [stick, ...first].map((one) => ({ ...one })) };
    const { questions, terms } = ask([stick, ...records], reading, more);
    const { rulings, counts } = decideAudit(
      questions,
      reading,
      { items: [stick, ...second].map((one) => ({ ...one })) },
      terms,
    );
    expect(rulings.map(({ kind }) => kind)).toEqual(kinds);
    expect(counts.matched + rulings.filter((ruling) => ruling.first).length).toBe(counts.items);
  });

  test("a second reader that makes out nothing confirms no ghost, and neither does text outside the list", () => {
    const kindsOf = (first, second) => {
      const { questions, terms } = ask([stick, towel], first);
      return decideAudit(questions, first, second, terms).rulings.map(({ kind }) => kind);
    };
    expect(kindsOf({ items: [stick] }, { items: [] })).toEqual(["unverifiable", "unverifiable"]);
    expect(kindsOf({ items: [stick], passages: [`New: ${towel.title}`] }, { items: [stick] })).toEqual([
      "unverifiable",
    ]);
  });

  test("OCR bears an item out only by reading its title in its place", () => {
    const first = { items: [stick, towel].map((one) => ({ ...one, region: { parts: [] } })) };
    const { questions, terms } = ask([stick], first);
    const kindsOf = (titles) => {
      const items = first.items.map(({ region }, index) => ({ title: titles[index], region, plain: true }));
      return decideAudit(questions, first, { items }, terms).rulings.map(({ kind }) => kind);
    };
    expect(kindsOf([stick.title, misread.title])).toEqual(["missing"]);
    expect(kindsOf([stick.title, "쿠키 사용에 동의합니다"])).toEqual(["unverifiable"]);
  });

  test("records prove nothing where the reader finds no list", () => {
    const reading = { items: [] };
    const source = { allowEmpty: true, mustMatch: "ul" };
    expect(readingFault(ask([stick], reading).questions, reading, source)).toContain("finds no list");
  });

  test.each([
    ["is blank", { items: [] }, {}, "Neither the reader nor the build"],
    ["may be empty, but could be any page", { items: [] }, { allowEmpty: true }, "`mustMatch`"],
    ["may be empty, and is the listing", { items: [] }, { allowEmpty: true, mustMatch: "ul" }, undefined],
    ["has only a menu", { items: [{ ...stick, plain: true }] }, {}, "Neither the reader nor the build"],
    ["asks for a captcha", { items: [stick], passages: ["Solve this CAPTCHA"] }, {}, "block page"],
    ["has items", { items: [stick] }, {}, undefined],
  ])("a page with no records that %s", (_, reading, source, fault) => {
    expect(readingFault(ask([], reading).questions, reading, source)).toEqual(fault && expect.stringContaining(fault));
  });
});

test.each([
  [{ kind: "failure", message: "boom" }, "failed on this page (boom)"],
  [{ kind: "unsupported" }, "no parser"],
  [{ kind: "records", records: [], unanswered: [{ url: "https://a.test/" }] }, "asked for https://a.test/"],
])("a page cannot be audited after %j", (outcome, fault) => {
  expect(loadFault({ quarantined: null, headers: {} }, outcome)).toContain(fault);
});

test.each([
  [[], "pass"],
  [["unverifiable"], "inconclusive"],
  [["unverifiable", "missing"], "fail"],
  [["ghost"], "fail"],
  [["mismatched"], "fail"],
])("the findings %j give %s", (kinds, verdict) => {
  const findings = kinds.map((kind) => ({ kind }));
  expect(summarize([], findings).verdict).toBe(verdict);
});

test("a finding's label is the readers' word, and what they leave open is asked for", () => {
  const records = [
    { id: 1, title: "A", status: "sold_out" },
    { id: 2, title: "B", status: "active" },
    { id: 3, title: "C", status: "expired" },
  ];
  const around = { fields: findFields(records, {}, "north"), key: ["id"], records, allRecords: records };
  const finding = (record, soldOut) => ({ kind: "mismatched", aspects: ["soldOut"], record, first: { soldOut } });
  expect(labelOfFinding(finding(records[1], true), around, {})).toMatchObject({
    record: { id: 2 },
    expect: { status: "sold_out" },
  });
  expect(() => labelOfFinding(finding(records[0], false), around, {})).toThrow("--set status=VALUE");
  expect(labelOfFinding(finding(records[0], false), around, { status: "expired" }).expect).toEqual({
    status: "expired",
  });
});
