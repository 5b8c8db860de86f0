import { expect, test } from "vitest";
import { adapterKeepsState } from "../../src/code/adapter-state.ts";

const adapterWith = (setUp, onPage) => `export default (build) => { ${setUp}; return (page) => { ${onPage} } }`;

test.each([
  ["", "const all = []; all.push(page); return all.sort()", false],
  ["const usual = { a: 1 }", "return { ...usual }", false],
  ["let rates", "rates ??= read()", true],
  ["const known = new Map()", "known?.set(page.url, 1)", true],
  ["const usual = { a: 1 }", "return Object.assign(usual, page)", true],
  ["const usual = { a: 1 }", "delete usual.a", true],
  ["", "globalThis.count++", true],
  ["const rates = _.memoize(read)", "return rates()", true],
  ["", "bad syntax(", true],
])("an adapter that sets up `%s` and then does `%s` may keep state: %s", (setUp, onPage, expected) => {
  expect(adapterKeepsState("adapter.mjs", adapterWith(setUp, onPage))).toBe(expected);
});
