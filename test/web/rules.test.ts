import fc from "fast-check";
import { expect, test } from "vitest";
import { showPair } from "../../src/core/model/change.ts";
import { abridged, difference } from "../../src/core/review/difference.ts";
import { inboxOf } from "../../src/core/review/inbox.ts";
import { inertPage, textPage } from "../../src/core/review/inert-page.ts";
import { lastWords } from "../../src/core/review/waiting.ts";

const marked = (pieces) => pieces.map(({ text, differs }) => (differs ? `[${text}]` : text)).join("");

test.each([
  ["expired", "active", '"[expired]"', '"[active]"'],
  ["2026-06-02", "2026-06-09", '"2026-06-0[2]"', '"2026-06-0[9]"'],
  [21500, 2150, "2150[0]", "2150"],
  ["단추 팬사인회 A", "단추 팬싸인회 B", '"단추 팬[사]인회 [A]"', '"단추 팬[싸]인회 [B]"'],
  ["a b", "a\u00a0b", '"a[ ]b"', '"a[\\u00a0]b"'],
  ["한", "\u1112\u1161\u11ab", '"[한]"', '"[\\u1112\\u1161\\u11ab]"'],
  ["ab", "a\0b", '"ab"', '"a[\\u0000]b"'],
  ["😀", "😁", '"[😀]"', '"[😁]"'],
])("what differs between %j and %j stands out", (before, after, ...expected) => {
  expect(difference(...showPair(before, after)).map(marked)).toEqual(expected);
});

test("a long value is abridged around every difference, and the cut makes none", () => {
  const sides = difference(`a ${"x ".repeat(500)}1`, `\\u00a0 ${"x ".repeat(500)}2`);
  expect(sides.map((pieces) => marked(abridged(pieces, 40)))).toEqual([
    "[a] x x x x…x x x x [1]",
    "[\\u00a0] x x x x…x x x x [2]",
  ]);
});

test("the pieces of a difference are the two texts, and those that are not marked are the same", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "한", "😀", "\\", "\n"), maxLength: 400, size: "max" });
  const joined = (pieces) => pieces.map((piece) => piece.text).join("");
  const property = fc.property(text, text, (before, after) => {
    const sides = difference(before, after);
    expect(sides.map(joined)).toEqual([before, after]);
    const [left, right] = sides.map((pieces) => joined(pieces.filter(({ differs }) => !differs)));
    expect(left).toBe(right);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

const plain = (html) => html.replace(/<mark [^>]*>/, "[").replace("</mark>", "]");

test.each([
  ["<title>Tea</title><p>Tea</p>", ["Tea"], "<title>Tea</title><p>[Tea]</p>"],
  ["<!-- Tea --><p>Teapot, Tea</p>", ["Tea"], "<!-- Tea --><p>Teapot, [Tea]</p>"],
  ["<p>A &amp; B (1)</p>", ["gone", "A & B (1)"], "<p>[A &amp; B (1)]</p>"],
  ['<li id="p_142"><li id="p_42">x', ["42"], '<li id="p_142"><li id="p_42">[42]x'],
  ["<p>x</p>", ["<p>"], "<p>x</p>"],
  // The right item, or none.
  ['<li id="3">14,000</li><li id="14">x', ["14"], '<li id="3">14,000</li><li id="14">[14]x'],
  ['<li id="3">14 left</li><li id="14">x', ["14"], '<li id="3">14 left</li><li id="14">[14]x'],
  ['<img width="14">14,000 3.14 14:30 14% 14집', ["14"], '<img width="14">14,000 3.14 14:30 14% 14집'],
  ["<i>14</i><i>14</i>", ["14"], "<i>14</i><i>14</i>"],
  ["<b>Tea set</b><b>Tea</b>", ["Tea"], "<b>Tea set</b><b>[Tea]</b>"],
  ['<b id="1">Tea</b><b id="2">Tea</b>', ["Tea", "2"], '<b id="1">Tea</b><b id="2">[Tea]</b>'],
  [
    '<b id="2">Tea</b><b id="3"></b><b id="2">Tea</b>',
    ["Tea", "2"],
    '<b id="2">[Tea]</b><b id="3"></b><b id="2">Tea</b>',
  ],
  ['<a href="/p/14"></a><a href="/p/14">x', ["14"], '<a href="/p/14">[14]</a><a href="/p/14">x'],
  [
    '<a href="/p/14"><a href="/p/15"><a href="?page=14">',
    ["14"],
    '<a href="/p/14"><a href="/p/15"><a href="?page=14">',
  ],
  ['<LINK\nrel=preconnect><iframe/src=x><a HREF ="x">', [], '<wbr\nrel=preconnect><wbr/src=x><a data-href ="x">'],
])("a stored page %j with %j marked", (html, wanted, expected) => {
  expect(plain(inertPage(html, wanted))).toBe(expected.replace(/(?<=<a )href/g, "data-href"));
});

test("markup that is shown as text holds no tag", () => {
  expect(plain(textPage("<b>Tea</b></pre>", ["Tea"]))).toContain("&lt;b&gt;[Tea]&lt;/b&gt;&lt;/pre&gt;</pre>");
});

const day = 86_400_000;
const sweep = (id, verdict, request = {}, rest = {}) => ({
  id,
  verdict,
  state: "done",
  request: { candidate: "fix", ...request },
  createdAt: 100 * day,
  ...rest,
});
const nightly = { name: "nightly" };

test.each([
  ["a later pass", [sweep("b", "pass"), sweep("a", "fail")], "b"],
  ["a later failure, which leaves the pass to be promoted", [sweep("b", "fail"), sweep("a", "pass")], "ba"],
  ["a month in which a pass waited", [sweep("a", "pass", {}, { createdAt: 70 * day })], "a"],
  ["a pass of another branch", [sweep("b", "pass", { candidate: "other" }), sweep("a", "fail")], "ba"],
  ["a pass of some pages", [sweep("b", "pass", { latest: true }), sweep("a", "fail")], "ba"],
  ["a full pass after a partial failure", [sweep("b", "pass"), sweep("a", "fail", { latest: true })], "b"],
  ["a cancelled retry", [sweep("b", null, {}, { state: "cancelled" }), sweep("a", "inconclusive")], "a"],
  ["a pass beside the nightly", [sweep("b", "pass"), sweep("a", "fail", nightly)], "ba"],
  ["a month", [sweep("b", "fail", {}, { createdAt: 70 * day }), sweep("a", "fail", nightly, { createdAt: 0 })], "a"],
  [
    "steps",
    [...["c", "b"].map((id) => sweep(id, "pass", { ...nightly, stepOf: "a" })), sweep("a", "fail", nightly)],
    "cb",
  ],
])("which sweeps have the last word after %s", (_, sweeps, expected) => {
  expect(lastWords(sweeps, 100 * day).map(({ id }) => id)).toEqual([...expected]);
});

const calm = {
  service: null,
  sources: { troubled: [] },
  golden: null,
  audit: null,
  sweeps: [],
  releases: [],
  unlabelled: 0,
  incidents: [],
};
const service = (rest, alerts) => ({
  overdue: [],
  batches: 0,
  workers: [],
  ...rest,
  alerts: { webhook: "set", ...alerts },
});

test("the inbox holds all that waits, the most urgent first", () => {
  const stuck = (number) => ({ number, deliveries: [{ target: "webhook", done: false, error: "500" }] });
  const inbox = inboxOf({
    unlabelled: 1,
    incidents: ["the config"],
    sweeps: [sweep("c", "pass"), sweep("b", null, {}, { state: "error" }), sweep("a", "fail", nightly)],
    audit: { id: "x", verdict: "inconclusive" },
    golden: { verdict: "fail", passed: 1, total: 2 },
    service: service({ redis: "down", workers: [{ name: "w", problem: "no disk" }] }, { undelivered: 2, error: "500" }),
    sources: { troubled: [..."abcdef"].map((id) => ({ id, trouble: { kind: "drifted" } })) },
    releases: [stuck(3), stuck(4)],
  });
  expect(inbox.map(({ title }) => title)).toEqual([
    "Release 3 has not reached its webhook",
    ...[..."abcd"].map((id) => `${id}: drifted`),
    "2 more sources in trouble",
    "The new config is invalid",
    "Redis does not answer",
    "The worker w cannot work",
    "2 alerts did not reach Slack",
    "The nightly sweep of fix failed",
    "The golden set fails",
    "The newest audit is inconclusive",
    "The sweep of fix ended in an error",
    "The sweep of fix passed, and waits to be promoted",
    "1 golden case waits for a label",
  ]);
  expect(inboxOf({ ...calm, service: service({ batches: 2 }) })).toMatchObject([
    { title: "Batches wait, and no worker is there" },
  ]);
  expect(
    inboxOf({ ...calm, service: service({ overdue: [{ subject: "the sweep", why: "It hangs." }] }) }),
  ).toMatchObject([{ title: "Stuck: the sweep", detail: "It hangs." }]);
  expect(inboxOf({ ...calm, service: service({}, { undelivered: 1, error: null }) })).toEqual([]);
});
