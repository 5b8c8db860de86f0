import { expect, test } from "vitest";
import { Folder } from "../../support/folder.ts";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";

const each = (fields, top) => parserWith(`return rows.map((row) => ({ ...row, ${fields} }));`, top);

async function sweepOf(baseline, candidate, pages = [rows(1, 2), rows(3)]) {
  const project = await new Project({ "parse.mjs": baseline }).addPages(pages);
  return project.write({ "parse.mjs": candidate }).sweep();
}

test("a year that is read once, at import, is each snapshot's own, on any host", async () => {
  const project = new Project();
  await project.addPages([rows(1)], { at: "2025-06-01T00:00Z" });
  await project.addPages([rows(2)], { at: "2025-12-31T15:30Z" });
  project.write({ "parse.mjs": each("year", "const year = new Date().getFullYear();") });
  const { sideEffects, report } = await project.sweep([], { TZ: "America/Los_Angeles" });
  expect(sideEffects.map(({ after }) => after)).toEqual([2025, 2026]);
  expect(report.gaps).toEqual([]);
});

test("sleeping, stamping, random numbers, printing and line endings change nothing", async () => {
  const body = `await new Promise((done) => setTimeout(done, 50));
  return rows.map((row) => (process.stdout.write('{"noise":'), { ...row, at: new Date(), luck: Math.random() }));`;
  const { report } = await sweepOf(parserWith(body), `${parserWith(body)}// A remark\n`.replaceAll("\n", "\r\n"));
  expect(report).toMatchObject({
    verdict: "pass",
    counts: { records: 3 },
    gaps: [],
    proof: { changedLines: { total: 0 } },
  });
});

test("values that JSON would blur are readable changes, and a NUL is kept whole", async () => {
  const { sideEffects, stdout } = await sweepOf(
    each('a: null, b: null, c: null, d: new URL("https://x.example/a"), e: new Map([["S", 1]]), "n\\0b": "a\\0b"'),
    each(
      'a: NaN, b: new Date(NaN), c: undefined, d: new URL("https://x.example/b"), e: new Map([["S", 0]]), "n\\0b": "a\\0c"',
    ),
    [rows(1)],
  );
  expect(sideEffects.map(({ field, after }) => [field, after?.$type ?? after])).toEqual([
    ["a", expect.any(String)],
    ["b", "Date"],
    ["c", undefined],
    ["d", "https://x.example/b"],
    ["e", "Map"],
    ["n\0b", "a\0c"],
  ]);
  expect(stdout).toMatch(/\+ a: .*NaN/);
  expect(stdout).toContain('+ e: Map([["S",0]])');
});

test("the same error on both sides is not compared, though it names each build's path", async () => {
  const body = "if (rows[0].id === 3) throw new Error(`bad page in ${import.meta.url}`);\n  return rows;";
  const { report } = await sweepOf(parserWith(body), parserWith(body, "// A remark."));
  expect(report).toMatchObject({ snapshots: { compared: 1, notCompared: 1 }, counts: { sideEffects: 0 } });
  expect(report.headline).toContain("1 of 2 snapshots not compared");
});

test("what each process has for itself is unstable in every source, and the price beside it is a side effect", async () => {
  const project = new Project({ "parse.mjs": each("born: performance.timeOrigin") });
  for (const source of ["a", "b", "c"]) await project.addPages([rows(1)], { source });
  const { report, sideEffects } = await project
    .write({ "parse.mjs": each("born: performance.timeOrigin, price: row.price + 1") })
    .sweep();
  expect(report).toMatchObject({ verdict: "fail", counts: { sideEffects: 3, unstable: 3 } });
  expect(sideEffects.map(({ field }) => field)).toEqual(["price", "price", "price"]);
  expect(report.gaps.map(({ source, kind }) => `${source} ${kind}`)).toEqual([
    "a unstable",
    "b unstable",
    "c unstable",
  ]);
});

test("state that is kept between pages is found, even where both builds agree", async () => {
  const counting = each("n: seen++", "let seen = 0;");
  const { report } = await sweepOf(counting, counting.replace("...row,", "...row, id: row.id,"));
  expect(report).toMatchObject({
    verdict: "inconclusive",
    counts: { sideEffects: 0 },
    gaps: [{ kind: "unstable", matters: true }],
  });
});

test("nor is the candidate blamed for it where only its own first run met the pages in the order that shows it", async () => {
  const remembering = parserWith(
    "const more = last?.[0].id === 1 ? last : [];\n  last = rows;\n  return [...more, ...rows];",
    "let last;",
  );
  const project = await new Project({ "parse.mjs": remembering }).addPages([rows(1)]);
  await project.write({ "parse.mjs": remembering.replace("last = rows", "last = [...rows]") }).sweep();
  await project.addPages([rows(2)], { at: "2026-08-06" });
  const { report } = await project
    .write({ "parse.mjs": remembering.replace("last = rows", "last = rows.slice()") })
    .sweep();
  expect(report).toMatchObject({ verdict: "inconclusive", counts: { sideEffects: 0 }, gaps: [{ kind: "unstable" }] });
});

test("a parser that drops the records it has met is still held to the golden set", async () => {
  const once = (price) =>
    parserWith(
      `return rows.filter(({ id }) => !met.has(id) && met.add(id)).map((row) => ({ ...row, price: ${price} }));`,
      "const met = new Set();",
    );
  const golden = { id: "price", text: JSON.stringify(rows(1)), record: { id: 1 }, expect: { price: 1000 } };
  const project = new Project({
    "parse.mjs": once("row.price"),
    "golden/golden.yaml": JSON.stringify({ evalNow: "2026-08-05T03:00:00+09:00", cases: [golden] }),
  });
  await project.addPages([rows(1)]);
  project.write({ "parse.mjs": once("0"), "a.intents.yaml": "intents: [{ id: p, reason: r, field: price, to: 0 }]" });
  expect((await project.sweep()).report).toMatchObject({ verdict: "fail", golden: { broken: [expect.anything()] } });
});

test("what only the candidate varies is a side effect, whatever the intents say", async () => {
  const project = await new Project({ "parse.mjs": each("n: 0") }).addPages([rows(1)]);
  project.write({
    "parse.mjs": each("n: performance.timeOrigin"),
    "a.intents.yaml": "intents: [{ id: n, reason: r, field: n, from: 0 }]",
  });
  const { report, sideEffects } = await project.sweep();
  expect(sideEffects).toMatchObject([{ field: "n", intent: null }]);
  const refused = await project.sweepgate(["accept", report.id, report.groups[0].id, "--reason", "r"]);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("differs from run to run") });
});

test("a parser that our counters disturb is compared as its author wrote it", async () => {
  const named = (price) => each(`by: new Reader().read.name, price: ${price}`, "class Reader { read = () => 1; }");
  const { report, sideEffects } = await sweepOf(named(1), named("new Reader().read.name.length"), [rows(1)]);
  expect(sideEffects).toMatchObject([{ field: "price", before: 1, after: 4 }]);
  expect(report.gaps).toEqual([]);
});

test("a parser that fetches for itself and hides the errors is not compared", async () => {
  const body =
    "for (const row of rows) await fetch(`https://shop.example/item/${row.id}`).catch(() => {});\n  return rows;";
  const { exitCode, report, stdout } = await sweepOf(
    parserWith(body),
    parserWith(body.replace("return rows", "return [...rows]")),
  );
  expect([exitCode, report.snapshots.compared]).toEqual([3, 0]);
  expect(stdout).toContain('- { url: "https://shop.example/item/1", file: PATH }');
});

test("a change that no snapshot reaches leaves its intent unmet, though a made-up page shows it", async () => {
  const images = (size) =>
    parserWith(
      "return rows.map((row) => (row.image ? withImage(row) : row));",
      `function withImage(row) {\n  return { ...row, image: row.image + "?w=${size}" };\n}`,
    );
  const project = await new Project({ "parse.mjs": images(100) }).addPages([rows(1)]);
  project.write({
    "parse.mjs": images(200),
    "a.intents.yaml": "intents: [{ id: big, reason: r, field: image, to: { matches: 200 } }]",
  });
  const { report, stdout } = await project.sweep();
  expect(report).toMatchObject({ verdict: "fail", intents: [{ met: false }], proof: { changedLines: { varied: 1 } } });
  expect(stdout).toContain("Only a made-up page shows a change that matches `big`.");

  project.write({
    "a.intents.yaml": "unexercised: [{ file: ./parse.mjs, function: withImage, reason: no page has one }]",
  });
  expect((await project.sweep()).report.verdict).toBe("pass");
});

test("compare rules come from the config, and are listed in the report", async () => {
  const rules = "compare:\n  tolerance: { price: 1e-9 }\n  ignoreParams: { url: [t] }\n";
  const project = new Project({ "sweepgate.yaml": configWith(rules), "parse.mjs": each('price: 0.3, url: "/p?t=1"') });
  await project.addPages([rows(1)]);
  const { report, read } = await project.write({ "parse.mjs": each('price: 0.1 + 0.2, url: "/p?t=2"') }).sweep();
  expect(report.verdict).toBe("pass");
  expect(read("REPORT.md")).toContain("url is compared without t; price may differ by 1e-9");
});

test("a fixture does not hide a dead listing, nor `parser.include` a changed file that the parser reads", async () => {
  const project = new Project({
    "sweepgate.yaml": configWith("sources: [{ id: shop, files: saved.json }]", "include: [parse.mjs]"),
    "saved.json": JSON.stringify(rows(1)),
    "parse.mjs": parserWith("return rows.slice(0, limit);", 'import { limit } from "./limit.mjs";'),
    "limit.mjs": "export const limit = 10;",
  });
  await project.addPages([[]]);
  const { report } = await project.write({ "limit.mjs": "export const limit = 20;" }).sweep();
  expect(report.gaps).toMatchObject([{ kind: "empty" }]);
  expect(report.proof.changedLines).toMatchObject({ total: 1, outside: 0 });
});

test("one flaky rerun is no reason to stop measuring", async () => {
  const marks = new Folder({ log: "" });
  const log = JSON.stringify(marks.at("log"));
  const top = `import fs from "node:fs";\nconst fd = fs.openSync(${log}, "a");\nconst run = () => (fs.writeSync(fd, "."), fs.fstatSync(fd).size);`;
  const { report } = await sweepOf(each("odd: false"), each("odd: run() === 2", top), [rows(1)]);
  expect(report.proof.changedLines).not.toBeNull();
  expect(report.groups).toMatchObject([{ erratic: true }]);
});
