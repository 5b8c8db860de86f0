import { existsSync, readFileSync } from "node:fs";
import { load } from "cheerio";
import { expect, onTestFinished, test } from "vitest";
import { addFinding } from "../../build/audit/job/add-finding.js";
import { evalGolden } from "../../build/jobs/golden/eval.js";
import { withLocalExecutor } from "../../build/jobs/parsing/executor.js";
import { serveShops } from "../../examples/kpop-shops/simulator/index.mjs";
import { contextIn, exampleProject, plantFaults } from "./shops.ts";

test("the default readers find three planted faults on three platforms, and none in the right parser", async () => {
  // The pages are of a fixed day. The audit's rule does not look at whether an event has expired.
  const now = new Date("2026-08-05T03:00:00+09:00");
  const served = await serveShops({ now, shops: ["cafe24", "makeshop", "godomall"], pages: 1, itemsPerPage: 5 });
  onTestFinished(served.close);
  const folder = exampleProject(served.sources);

  const right = await folder.sweepgate(["audit", "--json"]);
  expect(JSON.parse(right.stdout)).toMatchObject({
    findings: [],
    counts: { items: 15, matched: 15, doubleChecked: 3 },
  });
  expect(right.exitCode).toBe(0);

  const mended = plantFaults(folder);
  const wrong = await folder.sweepgate(["audit", "--out", "out"]);
  const { findings, readers } = folder.json("out/report.json");
  for (const { id, pages } of served.shops) {
    const [{ items }] = pages;
    expect(findings.filter(({ source }) => source === id).map(({ kind, title }) => [kind, title])).toEqual([
      ["missing", items[4].title],
      ["ghost", "비공개 상품 결제 테스트"],
      ["mismatched", items[2].title],
    ]);
    expect(readFileSync(folder.at(`out/${id}/page-1.html.txt`))).toEqual(pages[0].bytes());
  }
  expect(wrong.exitCode).toBe(2);
  // Tesseract read each skipped item's Hangul from the pixels.
  expect(readers).toMatchObject({ second: "ocr" });
  for (const { second } of findings.filter(({ kind }) => kind === "missing"))
    expect(second.title).toMatch(/[가-힣]{2}/);

  const $ = load(folder.read("out/index.html"));
  for (const { id } of findings) {
    const links = $(`[id="${id}"] p a`).toArray();
    expect(links.map((link) => $(link).text())).toEqual(["Screenshot", "HTML"]);
    for (const [file, anchor] of links.map((link) => link.attribs.href.split("#"))) {
      expect(folder.read(`out/${file}`)).toContain(`id="${anchor}"`);
    }
  }
  expect(existsSync(folder.at(`out/${$("image").attr("href")}`))).toBe(true);

  // The makeshop page is in EUC-KR.
  const [first, ...others] = findings.filter(({ source }) => source === served.shops[1].id);
  expect((await folder.sweepgate(first.command.split(" ").slice(1))).exitCode).toBe(0);
  const context = await contextIn(folder);
  for (const { id } of others) await addFinding(context, id);
  const evaluate = () => withLocalExecutor(context, (executor) => evalGolden(context, executor));
  expect((await evaluate()).report).toMatchObject({ total: 3, passed: 0, modelLabelled: [] });
  folder.write(mended);
  expect((await evaluate()).report).toMatchObject({ total: 3, passed: 3 });
});
