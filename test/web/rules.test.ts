import fc from "fast-check";
import { expect, test } from "vitest";
import { showPair } from "../../src/core/model/change.ts";
import { concernsOf } from "../../src/core/review/attention.ts";
import { abridged, difference } from "../../src/core/review/difference.ts";
import { inertPage, textPage } from "../../src/core/review/inert-page.ts";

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
  ['<LINK\nrel=preconnect><iframe/src=x><a HREF ="x">', [], '<wbr\nrel=preconnect><wbr/src=x><a data-href ="x">'],
])("a stored page %j with %j marked", (html, wanted, expected) => {
  expect(plain(inertPage(html, wanted))).toBe(expected);
});

test("markup that is shown as text holds no tag", () => {
  expect(plain(textPage("<b>Tea</b></pre>", ["Tea"]))).toContain("&lt;b&gt;[Tea]&lt;/b&gt;&lt;/pre&gt;</pre>");
});

const calm = { service: null, sources: { total: 1, troubled: [] }, golden: null, audit: null };
const sweep = (id, verdict, rest) => ({ id, verdict, state: "done", name: null, promoted: false, ...rest });
const service = (rest, alerts) => ({
  service: { batches: 0, workers: [], ...rest, alerts: { webhook: "set", ...alerts } },
});

test.each([
  ["a later pass", {}, [sweep("b", "pass"), sweep("a", "fail")], []],
  ["an override", {}, [sweep("a", "fail", { promoted: true })], []],
  ["a cancelled retry", {}, [sweep("b", null, { state: "cancelled" }), sweep("a", "inconclusive")], ["/sweeps/a"]],
  ["a pass beside the nightly", {}, [sweep("b", "pass"), sweep("a", "fail", { name: "nightly" })], ["/sweeps/a"]],
  ["an error", {}, [sweep("a", null, { state: "error" })], ["/sweeps/a"]],
  ["a source", { sources: { troubled: [{ id: "shop" }] } }, [], ["/sources"]],
  ["the golden set", { golden: { verdict: "fail", passed: 1, total: 2 } }, [], ["/golden"]],
  ["an unsure audit", { audit: { id: "x", verdict: "inconclusive" } }, [], ["/audits/x"]],
  ["Redis", service({ redis: "down" }), [], [/Redis/]],
  ["no worker", service({ batches: 2 }), [], [/no worker/]],
  ["a broken worker", service({ workers: [{ name: "w", problem: "no disk" }] }), [], [/w cannot work: no disk/]],
  ["a stuck alert", service({}, { undelivered: 2, error: "500" }), [], [/2 alerts/]],
  ["an alert on its way", service({}, { undelivered: 1, error: null }), [], []],
])("what needs a look after %s", (_, overview, sweeps, expected) => {
  const concerns = concernsOf({ ...calm, ...overview }, sweeps).map(({ path, sentence }) => path ?? sentence);
  expect(concerns).toEqual(expected.map((each) => expect.stringMatching(each)));
});
