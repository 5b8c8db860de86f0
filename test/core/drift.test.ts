import { describe, expect, test } from "vitest";
import { itemsOf } from "../../src/core/drift/items.ts";
import { findsNothing, isUnlike, landmarksOf } from "../../src/core/drift/likeness.ts";
import { profileOf } from "../../src/core/drift/profile.ts";
import { driftSignsOf } from "../../src/core/drift/signs.ts";
import { chooseUsual } from "../../src/core/drift/usual.ts";

const [hour, day] = [3_600_000, 86_400_000];
const start = Date.UTC(2026, 7, 1);
const iso = (instant) => new Date(instant).toISOString();
const nan = { $type: "Number", value: "NaN" };

/** A quarter of the items are sold out, and a third have an end, which lies ahead. */
const item = (id) => ({
  id,
  title: `Album number ${id} of the band`,
  price: 10_000 + ((id * 37) % 101) * 100,
  status: id % 4 === 0 ? "sold_out" : "active",
  endsAt: id % 3 === 0 ? iso(start + (50 + id) * day) : null,
});

/** `change` gives the fields that differ. */
const shop = (count, change = () => ({}), first = 0) =>
  Array.from({ length: count }, (_, index) => item(first + index)).map((each) => ({ ...each, ...change(each) }));

/** The signs in the last of some captures, which are `apart` in time. All the others count as good. */
function signsIn(captures, { apart = day, ordinary = [], flips = [], ...more } = {}) {
  const rules = { key: ["id"], allowEmpty: false, ignore: [], ...more };
  const read = captures.map((records, index) => {
    const outcomes = [{ kind: "records", records }];
    return { at: start + index * apart, items: itemsOf(outcomes), profile: profileOf(outcomes, rules.key) };
  });
  const latest = read.pop();
  const { usual, monthAgo } = chooseUsual(read);
  const past = { usual: usual.map(({ profile }) => profile), monthAgo: monthAgo.map(({ profile }) => profile) };
  return driftSignsOf(latest, latest.profile, { ...past, last: read.at(-1), ordinary: () => ordinary, flips }, rules);
}

const said = (signs) => signs.map(({ kind, sentence }) => `${kind} ${sentence}`);
const after = (before, now, rules) => said(signsIn([before, before, before, now], rules));
const later =
  (by) =>
  ({ endsAt }) => ({ endsAt: endsAt && iso(Date.parse(endsAt) + by) });

test("an alert gives the field before and now, and three of the items", () => {
  expect(signsIn([shop(40), shop(40, () => ({ status: "sold_out" }))])).toEqual([
    {
      kind: "valuesShifted",
      field: "status",
      flip: { from: '"active"', to: '"sold_out"' },
      sentence: 'status is "sold_out": 25% of 40 records on most days, 100% now; 30 of the same items flipped.',
      examples: [1, 2, 3].map((id) => ({
        item: `${id} ${item(id).title}`,
        marks: [item(id).title, String(id)],
        before: '"active"',
        after: '"sold_out"',
        page: 0,
      })),
    },
  ]);
});

describe.each([[["id"]], [[]]])("with the key %j", (key) => {
  test.each([
    ["none is sold out", () => ({ status: "active" }), /^valueVanished status is "sold_out": 25%.* 0% now; 10 of/],
    ["prices are 0", () => ({ price: 0 }), /^valuesShifted price: .* all 40 items .* fell to 0/],
    ["prices are in cents", ({ price }) => ({ price: price * 100 }), /multiplied by 100/],
    ["prices end at their comma", ({ price }) => ({ price: Math.floor(price / 1000) }), /divided by 1,000/],
    ["prices are the next item's", ({ id }) => ({ price: item(id + 1).price }), /39 of 40 .* neighbour/],
    ["all have one title", () => ({ title: "Details" }), /40 different values .* only "Details"/],
    ["each page has one title", ({ id }) => ({ title: item(id - (id % 10)).title }), /40 different .* 4 in 40 records/],
    ["titles are cut", ({ title }) => ({ title: `${title.slice(0, 18)}…` }), /cut to 18 characters/],
    ["dates are nine hours late", later(9 * hour), /endsAt moved by \+9h on all 14/],
    ["dates are a day early", later(-day), /moved by -1d/],
    ["a field of a third of the items is gone", () => ({ endsAt: null }), /^fieldEmptied .* 14 of the same items lost/],
    ["one price is NaN", ({ id }) => id === 7 && { price: nan }, /^valuesInvalid price is NaN in 1 of 40/],
    ["one date has no such month", ({ id }) => id === 3 && { endsAt: "2026-25-08" }, /invalid date/],
    ["prices are text", ({ price }) => ({ price: String(price) }), /was a number, and is text in 40/],
    ["titles hold U+FFFD", ({ title }) => ({ title: `\ufffd${title}` }), /garbled/],
    ["titles are read as Latin-1", ({ id }) => ({ title: Buffer.from(`앨범 ${id}`).toString("latin1") }), /garbled/],
    ["titles hold tags", ({ title }) => ({ title: `<b>${title}</b>` }), /markup/],
    ["titles hold undefined", ({ title }) => ({ title: `undefined - ${title}` }), /undefined/],
  ])("it is drift when %s", (_, change, sentence) => {
    expect(after(shop(40), shop(40, change), { key })).toEqual([expect.stringMatching(sentence)]);
  });
});

test.each([
  ["half of the items sell out", ({ id }) => id % 2 === 1 && { status: "sold_out" }],
  ["most are restocked", ({ id }) => id > 8 && { status: "active" }],
  ["a sale takes 70% off", ({ price }) => ({ price: price * 0.3 })],
  ["every title gets a notice", ({ title }) => ({ title: `[Holiday] <Late> ${title}` })],
  ["a seller types one tag", ({ id }) => id === 1 && { title: "A<br>B" }],
  ["every deadline is extended", later(3 * day)],
  ["the site adds a field", () => ({ badge: "new" })],
])("it is none when %s", (_, change) => expect(after(shop(40), shop(40, change))).toEqual([]));

test.each([
  ["the time of scraping", (n) => ({ seenAt: iso(start + n * 6 * hour) })],
  ["the day of scraping", (n) => ({ day: iso(start + (n + 1) * 6 * hour).slice(0, 10) })],
  ["a date that is told as an age", (n, id) => ({ posted: iso(start + n * 6 * hour - (id + 5) * day) })],
  ["a label with a count", (n) => ({ label: n < 3 ? "D-2" : "D-1" })],
  ["a rank", (n, id) => ({ rank: id + n + 2 })],
  ["a count of views", (n, id) => ({ views: (id + 2) * 9 ** n + id ** 2 })],
  ["a session in each link", (n, id) => ({ url: `https://shop.example/${id}?session=${n}` })],
  ["a sale's own fields", (n) => (n < 3 ? { onSale: true, discount: 30 } : { onSale: false, discount: 0 })],
])("%s changes on every item, and that is no drift", (_, fieldsOf) => {
  const captures = [0, 1, 2, 3].map((n) => shop(40, ({ id }) => fieldsOf(n, id)));
  expect(signsIn(captures, { apart: 6 * hour })).toEqual([]);
});

test("events that end together expire quietly, and those that expire early do not", () => {
  const events = (status, endsAt) => shop(30, () => ({ status, endsAt: iso(endsAt) }));
  const [between, ahead] = [start + 2.5 * day, start + 9 * day];
  expect(after(events("active", between), events("expired", between))).toEqual([]);
  expect(after(events("active", ahead), events("expired", ahead))).toEqual([expect.stringContaining('"expired": 0%')]);
});

test("a shop of three may sell out or lose two, but its prices may not grow a hundredfold", () => {
  const three = (change) => shop(3, change, 1);
  const stocked = three(() => ({ stock: 4 }));
  expect(
    after(
      stocked,
      three(() => ({ status: "sold_out", stock: 0 })),
    ),
  ).toEqual([]);
  expect(after(three(), three().slice(2))).toEqual([]);
  expect(
    after(
      three(),
      three(({ price }) => ({ price: price * 100 })),
    ),
  ).toHaveLength(1);
  expect(
    after(
      three(),
      three(() => ({ title: "" })),
    ),
  ).toHaveLength(1);
});

test.each([
  [() => ({}), undefined],
  [() => ({ status: "sold_out" }), /"sold_out": 25% of 80 records on most days, 100% now\.$/],
  [() => ({ status: "active" }), /status is "active"|^valueVanished/],
  [({ price }) => ({ price: price * 100 }), /^valuesShifted price: about/],
  [later(9 * hour), /endsAt is 09:00 UTC/],
])("where every item is new each day, shares and levels are compared: %#", (change, sentence) => {
  const captures = [0, 100, 200].map((first) => shop(80, undefined, first));
  const signs = said(signsIn([...captures, shop(80, change, 300)]));
  expect(signs).toEqual(sentence ? [expect.stringMatching(sentence)] : []);
});

test("repeated keys are drift, unless the source always had them", () => {
  const twice = [...shop(20), ...shop(20)];
  expect(after(shop(40), twice)).toEqual([expect.stringContaining("20 of 40 records repeat the id")]);
  expect(after(twice, twice)).toEqual([]);
});

test("the first entry of a list is watched, and an ignored field is not", () => {
  const variants = (factor) => shop(12, ({ price }) => ({ variants: [{ price: price * factor }] }));
  expect(after(variants(1), variants(100))).toEqual([expect.stringContaining("variants[].price")]);
  expect(after(variants(1), variants(100), { ignore: ["variants"] })).toEqual([]);
  const wrapped = (price) => [{ id: 1, items: [{ price }] }];
  expect(after(wrapped(5), wrapped(500))).toEqual([]);
});

test("fields may have the names of an object's own parts", () => {
  const odd = (value) =>
    shop(12).map(({ id }) => JSON.parse(`{"id":${id},"__proto__":${value},"constructor":"toString"}`));
  expect(after(odd("true"), odd("false"))).toEqual([expect.stringContaining("__proto__ is false")]);
});

test.each([
  ["a small fall", [10, 100, 9, 6], false, []],
  ["a fall by half", [10, 100, 9, 5], false, ["Records fell from 10 to 5."]],
  ["no records", [2, 0], false, ["Records fell from 2 to 0."]],
  ["no records where that is allowed", [10, 0], true, []],
  ["no records from the start", [0], false, ["The promoted build finds no records."]],
  ["no records, as accepted", [0, 0], false, []],
  [
    "a slow decline",
    Array.from({ length: 40 }, (_, n) => 90 - 2 * n),
    true,
    ["Records fell from 74 a month ago to 12."],
  ],
  ["a busy week a month ago", Array.from({ length: 45 }, (_, n) => (n > 10 && n < 18 ? 90 : 30)), false, []],
])("%s", (_, counts, allowEmpty, sentences) => {
  const signs = signsIn(
    counts.map((count) => shop(count)),
    { allowEmpty },
  );
  expect(signs.map(({ sentence }) => sentence)).toEqual(sentences);
});

test("clearing away what is sold out is no fall, and losing the other items is one", () => {
  const stocked = shop(40, ({ id }) => ({ status: id % 3 === 0 ? "active" : "sold_out" }));
  expect(
    after(
      stocked,
      stocked.filter(({ status }) => status === "active"),
    ),
  ).toEqual([]);
  expect(after(stocked, stocked.slice(0, 18))).toEqual(["recordsFell Records fell from 40 to 18."]);
});

test("a field that empties slowly is held against a month ago", () => {
  const captures = Array.from({ length: 41 }, (_, n) => shop(40, ({ id }) => id < n - 3 && { title: null }));
  expect(said(signsIn(captures))).toEqual([expect.stringMatching(/title went empty.* a month ago, 8% now/)]);
});

test("with no history only what is never right is drift", () => {
  const first = shop(12, ({ id }) => ({ body: "<p>Text</p>", status: "sold_out", price: id === 1 ? nan : 0 }));
  expect(said(signsIn([first]))).toEqual(["valuesInvalid price is NaN in 1 of 12 records."]);
});

test("a profile's fill rates leave out NaN and empty values", () => {
  const records = [
    { price: { amount: 0 }, tags: ["a"] },
    { price: { amount: nan }, tags: [], title: " " },
  ];
  const { fillRates } = profileOf([{ kind: "records", records }]);
  expect(fillRates).toEqual({ "price.amount": 0.5, tags: 0.5 });
});

describe("block pages", () => {
  const html = '<title>Shop, page 1</title><nav class="top menu"></nav><ul id="list"><li class="row item-7">';
  const json = '{"products": [{"id": 1}], "total": 1}';

  test.each([
    ["an empty listing", html, '<title>Shop, page 9</title><nav class="top menu"></nav><p class="none">', false],
    ["a challenge", html, '<title>Just a moment</title><div class="row" id="challenge">', true],
    ["bare words", html, "Access denied", true],
    ["an API's empty list", json, '{"products": [], "total": 0}', false],
    ["a bare empty list", json, " [ ]\n", false],
    ["an API's error", json, '{"error": "Too many requests"}', true],
    ["a page in place of CSV", "id,title", "<title>Sign in</title>", true],
    ["other CSV", "id,title\n1,A", "id,title", false],
  ])("%s", (_, good, page, unlike) => expect(isUnlike(page, landmarksOf(good))).toBe(unlike));

  test.each([
    [{ kind: "records", records: [] }, true],
    [{ kind: "records", records: [{ items: [], page: 1 }], lone: true }, true],
    [{ kind: "records", records: [{ title: "", price: null }] }, true],
    [{ kind: "records", records: [{ title: "A", tags: [] }] }, false],
    [{ kind: "failure", cause: "threw" }, true],
    [{ kind: "failure", cause: "timedOut" }, false],
    [{ kind: "unsupported" }, false],
  ])("%j is nothing: %j", (outcome, nothing) => expect(findsNothing(outcome)).toBe(nothing));
});

describe("a few items", () => {
  const saidOf = after;
  const dated = (change = () => ({})) =>
    shop(16, (one) => ({ endsAt: "2026-11-03T12:00:00+09:00", ...(one.id < 3 && change(one)) }));

  test("that lose their dates are named", () => {
    expect(signsIn([dated(), dated(() => ({ endsAt: null }))])).toMatchObject([
      {
        sentence: "endsAt went empty on 3 of 16 items that are still listed.",
        examples: [0, 1, 2].map((id) => ({ item: `${id} ${item(id).title}` })),
      },
    ]);
  });

  test.each([
    ["fell over eightfold", ({ price }) => ({ price: price / 1000 })],
    ["moved by a year", () => ({ endsAt: "2025-11-03T12:00:00+09:00" })],
    ["has its day and month swapped", () => ({ endsAt: "2026-03-11T12:00:00+09:00" })],
    ["moved by +9h", () => ({ endsAt: "2026-11-03T21:00:00+09:00" })],
    ["is another text altogether", () => ({ title: "See more" })],
  ])("drift where a field %s", (words, change) => {
    expect(saidOf(dated(), dated(change))).toEqual([expect.stringContaining(`${words} on 3 of 16`)]);
  });

  test("that are new drift where their price is far off, or their text is garbled", () => {
    const withNew = (change) => shop(6, (one) => one.id === 5 && change);
    expect(saidOf(shop(5), withNew({ price: 12 }))).toEqual([expect.stringContaining("on 1 new item")]);
    expect(saidOf(shop(5), withNew({ title: "\ufffd" }))).toEqual([expect.stringContaining("garbled")]);
    expect(saidOf(shop(5), withNew({ price: 1000 }))).toEqual([]);
  });

  test("are quiet where the source's items have done so before, or a sell-out hides a price", () => {
    const ordinary = [{ field: "endsAt", before: "2026-01-01", after: null }];
    expect(
      saidOf(
        dated(),
        dated(() => ({ endsAt: null })),
        { ordinary },
      ),
    ).toEqual([]);
    expect(
      saidOf(
        dated(),
        dated(({ id }) => id > 0 && { price: null, status: "sold_out" }),
      ),
    ).toEqual([]);
  });
});

test("a small shop that sells out drifts only beside another that flipped the same way", () => {
  const soldOut = () => ({ status: "sold_out" });
  const [{ field, flip }] = signsIn([shop(16), shop(16, soldOut)]);
  const flips = [{ source: "north", field, ...flip }];
  expect(after(shop(6), shop(6, soldOut))).toEqual([]);
  expect(
    after(
      shop(6),
      shop(6, ({ id }) => id > 1 && soldOut()),
      { flips },
    ),
  ).toEqual([]);
  expect(after(shop(6), shop(6, soldOut), { flips })).toEqual([expect.stringContaining("as it did in north")]);
});

test.each([
  (amount) => `${amount.toLocaleString("en")}원`,
  (amount) => `US$ ${amount}.00`,
  (amount) => `${amount.toLocaleString("de")},50 €`,
])("prices that are kept as text drift when they rise a hundredfold, case %#", (spelt) => {
  const priced = (factor) => shop(16, ({ price }) => ({ price: spelt(price * factor) }));
  expect(after(priced(1), priced(100))).toEqual([expect.stringContaining("multiplied by 100")]);
});
