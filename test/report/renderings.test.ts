import { load } from "cheerio";
import picocolors from "picocolors";
import { expect, test } from "vitest";
import { renderJunit } from "../../src/report/junit.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderTerminal } from "../../src/report/terminal.ts";
import { judgePages, threw } from "../support/judge.ts";

const plain = picocolors.createColors(false);
const nasty = "<!channel> <img src=x onerror=alert(1)> | ]]> ``` @all #7; GH-7 [x](y)\u001b[31m\n# no";
const { report: hostile } = judgePages([
  {
    before: [{ id: nasty, [nasty]: "a" }],
    after: [{ id: nasty, [nasty]: nasty }],
    url: `https://shop.example/${nasty}`,
  },
  { before: threw(nasty), source: "dead" },
]);

test("side effects get the detail, the rest a count, and the last line can be pasted", () => {
  const page = (source, from, to) => ({
    source,
    before: [1, 2].map((id) => ({ id, status: from })),
    after: [1, 2].map((id) => ({ id, status: to })),
  });
  const intents = "[{id: open-range, reason: r, sources: north, field: status, from: expired, to: active}]";
  const { report } = judgePages([page("north", "expired", "active"), page("south", "active", "expired")], { intents });
  expect(
    renderTerminal(report, plain).replaceAll(report.groups[0].id, "GROUP-ID"),
  ).toBe(`Sweep 5eed: a (aaaaaaaa) -> b (bbbbbbbb), 2 snapshots

Side effects
  GROUP-ID  status changed: 2 records in south
            2 x "active" -> "expired"
            snapshot  https://shop.example/1  id=1
              - status: "active"
              + status: "expired"
            snapshot  https://shop.example/1  id=2
              - status: "active"
              + status: "expired"

FAIL  4 of 4 records changed, 2 as intended. 2 side effects. No lines of parser code changed.
  2 changes have not been accepted. Mend the parser, or accept what is wanted.
    See it: sweepgate show 5eed GROUP-ID
    If it is wanted: sweepgate accept 5eed GROUP-ID --reason WHY`);
});

test("a pass prints its headline and what is not clean, and keeps its proof for `show`", () => {
  const { report } = judgePages([{ before: [{ id: 1 }], after: [{ id: 1 }] }]);
  expect(renderTerminal(report, plain)).toBe(`Sweep 5eed: a (aaaaaaaa) -> b (bbbbbbbb), 1 snapshot

PASS  0 of 1 record changed. 0 side effects. No lines of parser code changed.

See what was checked: sweepgate show 5eed
Commit it, or release it as it is: sweepgate promote 5eed`);
  expect(renderTerminal(report, plain, { everything: true })).toMatch(/^Proof\n {2}every page {2}1 of 1 page/m);

  const staged = { ok: true, detail: `${report.proof.staged.detail} Only hooks closed the network.` };
  const loose = { ...report, compare: ["ignore seenAt"], proof: { ...report.proof, staged } };
  expect(renderTerminal(loose, plain)).toContain(
    "Keep in mind\n  Only hooks closed the network.\n  Your rules: ignore seenAt.\n\nPASS",
  );
});

test("scraped text cannot steer a terminal", () => {
  const text = renderTerminal(hostile, plain, { everything: true });
  expect(text).not.toContain("\u001b");
  expect(text).not.toMatch(/^\s*# no/m);
  expect(text).toContain("\\u001b[31m");
});

test("scraped text is no markup in Markdown", () => {
  const outsideFences = renderMarkdown(hostile).replace(/^(`{3,})\w*\n[\s\S]*?\n\1$/gm, "");
  expect(outsideFences).toContain("onerror");
  expect(outsideFences).not.toMatch(/<|@all|#7|GH-7|[^\\]\[x|^# no|[^\\]`{2}/m);
});

test("scraped text is text in JUnit", () => {
  const xml = renderJunit(hostile);
  const $ = load(xml, { xml: true });
  expect(new Set($("*").map((_, { name }) => name))).toEqual(
    new Set(["testsuites", "testsuite", "testcase", "failure", "skipped"]),
  );
  expect($("failure").text()).toContain("<img src=x onerror=alert(1)> | ]]>");
  expect([xml.includes("\u001b"), xml.includes("]]>")]).toEqual([false, false]);
});

test("a report with hundreds of long groups fits a pull request comment", () => {
  const wide = (value) =>
    [1, 2, 3].map((id) => ({
      id,
      ...Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`${n}`.repeat(900), value.repeat(900)])),
    }));
  const markdown = renderMarkdown(judgePages([{ before: wide("a"), after: wide("b") }]).report);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain("in report.json");
});
