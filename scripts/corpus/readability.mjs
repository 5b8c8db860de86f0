// Sweeps two releases of @mozilla/readability over real pages, and expects the changes that a plain script found.
// Usage: node scripts/corpus/readability.mjs CORPUS
import { deepStrictEqual } from "node:assert";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { stringify } from "yaml";

const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const corpus = resolve(process.argv[2], "readability");
const { versions, pages, changes } = JSON.parse(readFileSync(join(corpus, "expected.json"), "utf8"));
const base = "https://example.test/";

const adapter = `import { parseHTML } from "linkedom";

const fields = ["title", "byline", "dir", "lang", "excerpt", "siteName", "publishedTime", "length"];

export default async function (build) {
  const { Readability } = await build.import("${versions.package}");
  return (page) => {
    const { document } = parseHTML(page.text, { location: new URL(page.url) });
    const article = new Readability(document).parse();
    return article && Object.fromEntries(fields.map((field) => [field, article[field] ?? null]));
  };
}
`;

const home = mkdtempSync(join(tmpdir(), "sweepgate-corpus-"));
const sweepgate = (words, reject = true) => execa(process.execPath, [cli, ...words], { cwd: home, reject });
try {
  await setUp();
  const undeclared = await sweep([]);
  deepStrictEqual(undeclared, { intended: [], sideEffects: sorted(changes) });

  const isDeclared = ({ field }) => field !== "length";
  const declared = changes.filter(isDeclared);
  writeIntents(declared);
  const split = await sweep(["--intents", "upgrade.yaml"]);
  deepStrictEqual(split, {
    intended: sorted(declared),
    sideEffects: sorted(changes.filter((one) => !isDeclared(one))),
  });
  console.log(
    `readability: ${undeclared.sideEffects.length} changes on ${pages} pages, as expected. With intents for all but ` +
      `length: ${split.intended.length} in the change set, ${split.sideEffects.length} side effects.`,
  );
} finally {
  rmSync(home, { recursive: true, force: true });
}

async function setUp() {
  writeFileSync(join(home, "adapter.mjs"), adapter);
  writeFileSync(join(home, "package.json"), "{}");
  // The pages were saved as UTF-8, whatever their own meta tags say.
  const config = { timezone: "UTC", parser: { adapter: "adapter.mjs" }, sources: [{ id: "pages", encoding: "utf-8" }] };
  writeFileSync(join(home, "sweepgate.yaml"), stringify(config));
  await execa("npm", ["install", "--ignore-scripts", `linkedom@${versions.linkedom}`], { cwd: home });
  await sweepgate(["import", join(corpus, "pages"), "--source", "pages", "--base-url", base, "--at", "2026-01-01"]);
}

function writeIntents(declared) {
  const intents = [...new Set(declared.map(({ field }) => field))].map((field) => ({
    id: field,
    reason: `${versions.new} reads it better`,
    field,
    count: { max: declared.filter((change) => change.field === field).length },
  }));
  writeFileSync(join(home, "upgrade.yaml"), stringify({ intents }));
}

async function sweep(flags) {
  const [baseline, candidate] = [versions.old, versions.new].map((version) => `npm:${versions.package}@${version}`);
  const result = await sweepgate(
    ["sweep", "--baseline", baseline, "--candidate", candidate, "--out", "out", ...flags],
    false,
  );
  deepStrictEqual(result.exitCode, 2, result.stderr);
  const read = (name) => readFileSync(join(home, "out", name), "utf8");
  const { snapshots, gaps } = JSON.parse(read("report.json"));
  deepStrictEqual([snapshots.compared, gaps], [pages, []]);
  const changesIn = (name) => {
    const lines = read(name)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return sorted(lines.map(({ url, ...change }) => ({ ...change, page: url.slice(base.length) })));
  };
  return { intended: changesIn("changeset.jsonl"), sideEffects: changesIn("side-effects.jsonl") };
}

function sorted(list) {
  return list.map(({ page, field, before, after }) => JSON.stringify([page, field, before, after])).sort();
}
