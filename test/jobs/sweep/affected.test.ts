import { expect, test } from "vitest";
import { Project, parserWith, rows } from "../../support/project.ts";

test("--watch gives a provisional verdict at each save, and then sweeps the affected snapshots", async () => {
  const parser = (price) => ({ "north.mjs": `export default (row) => ({ ...row, price: ${price} });` });
  const project = new Project({
    "parse.mjs": parserWith("return rows.map((await import(`./${page.source}.mjs`)).default);"),
    "south.mjs": "export default (row) => row;",
    ...parser("row.price"),
  });
  await project.addPages([rows(1)], { source: "north" });
  await project.addPages([rows(2), rows(3)], { source: "south" });

  const watching = project.write(parser("1")).sweepgate(["sweep", "--watch"]);
  let printed = "";
  watching.stdout.on("data", (text) => {
    printed += text;
  });
  // Until the baseline has parsed a page, no one knows what it loads.
  await expect.poll(() => printed).toMatch(/3 snapshots[\s\S]*FAIL[\s\S]*sweepgate show/);
  printed = "";
  project.write(parser("1 +"));
  await expect.poll(() => printed).toMatch(/FAIL[\s\S]*north\.mjs/);
  // The second is parsed by the process that parsed the first.
  for (const price of ["2", "3"]) {
    printed = "";
    project.write(parser(price));
    const provisional = `\\+ price: ${price}\\nProvisional FAIL  1 side effect on the 1 snapshot`;
    await expect.poll(() => printed).toMatch(new RegExp(`${provisional}[^]*\\nFAIL.*1 side effect[^]*sweepgate show`));
  }
  printed = "";
  project.write(parser("row.price + 0"));
  await expect
    .poll(() => printed)
    .toMatch(/^Provisional PASS {2}0 side effects[\s\S]*, 1 snapshot\n[\s\S]*PASS.*--affected/);

  // A commit moves the baseline, and is no save. Against the old baseline, the next edit would be no change.
  project.write(parser("0"));
  await expect.poll(() => printed).toMatch(/^FAIL[\s\S]*sweepgate show/m);
  project.commit("Nothing costs anything");
  printed = "";
  project.write(parser("row.price"));
  await expect.poll(() => printed).toMatch(/^FAIL.*1 side effect[\s\S]*sweepgate show/m);
  expect(printed).not.toContain("Provisional PASS");

  watching.kill("SIGINT");
  expect((await watching).exitCode).toBe(0);
  expect((await project.sweepgate(["sweeps", "--json"])).stdout.split("\n")).toHaveLength(1);
});
