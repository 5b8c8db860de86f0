import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sideSections } from "../../src/cli/side-sections.ts";
import { loadConfig } from "../../src/config/config.ts";
import { readIntents } from "../../src/config/intents.ts";
import { ours } from "../jobs/setup/support.ts";
import { Folder } from "../support/folder.ts";

const read = (path) => readFileSync(ours(path), "utf8");
const shipped = Object.fromEntries(readdirSync(ours("schemas")).map((name) => [name, read(`schemas/${name}`)]));
const ajv = new Ajv({ allowUnionTypes: true });
for (const [name, text] of Object.entries(shipped)) ajv.addSchema(JSON.parse(text), name.replace(".json", ""));

const faultsOf = (kind, value) => (ajv.validate(kind, value) ? "" : ajv.errorsText());
const kindOf = (value) => {
  const kinds = {
    intents: "intents",
    unexercised: "intents",
    cases: "golden",
    pages: "readings",
    guards: "probes",
    faults: "probes",
  };
  return "timezone" in value ? "config" : (Object.entries(kinds).find(([key]) => key in value)?.[1] ?? "config");
};

test("they accept the examples' files", () => {
  const patterns = ["{examples,config}/**/{sweepgate*,*.intents,golden}.yaml"];
  const files = globSync(patterns, { cwd: ours(""), ignore: "**/node_modules" });
  expect(files.length).toBeGreaterThan(3);
  for (const file of files) {
    const value = parse(read(file), { merge: true }) ?? {};
    expect(faultsOf(kindOf(value), value), file).toBe("");
  }
});

test("they accept the YAML in the docs", () => {
  const blocks = globSync(["*.md", "docs/**/*.md", "examples/*/README.md"], { cwd: ours("") }).flatMap((file) =>
    [...read(file).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => ({ file, text, value: parse(text) })),
  );
  expect(blocks.length).toBeGreaterThan(10);
  const sections = JSON.parse(shipped["config.json"]).properties;
  for (const { file, text, value } of blocks.filter(({ value }) => value)) {
    // A block may show only some sections of a file, some sources, or some keys of one source.
    const kind = Array.isArray(value) ? "config" : kindOf(value);
    const isSections = kind !== "config" || Object.keys(value).every((key) => key in sections);
    const whole = isSections ? value : { sources: Array.isArray(value) ? value : [{ id: "a", ...value }] };
    const required = { config: { timezone: "UTC" }, golden: { evalNow: "2026-08-05" } }[kind];
    expect(faultsOf(kind, { ...required, ...whole }), `${file}:\n${text}`).toBe("");
  }
});

const config = (more) => `timezone: utc\nparser: { adapter: a.mjs, key: id, include: src }\n${more}`;
const intent = (more) => `intents: [{ id: 1, reason: why, ${more} }]`;

test.each([
  [true, "config", config("sources:\ncompare:\ngolden: g.yaml")],
  [true, "config", config("sources: sources.mjs")],
  [true, "config", config("sources: [{ id: 28, files: a.html, method: post, render: true, record: yes, delay: 0 }]")],
  [
    true,
    "config",
    config("sources: [{ id: 가게, files: [a, { path: b }], render: { scroll: true }, headers: { a: 1 } }]"),
  ],
  [true, "config", config('server: { port: "${PORT}" }\nkeep: { daily: "7" }\ncompare: { ignoreParams: { url: t } }')],
  [true, "config", config("audit: { fields: { soldOut: false, end: off }, skip: a, reader: Layout }")],
  [false, "config", config("sorces: []")],
  [false, "config", config("sources: [{ url: 'https://a.example' }]")],
  [false, "config", config("sources: [{ id: a, method: fetch }]")],
  [false, "config", config("sources: [{ id: a, render: { waitfor: ul } }]")],
  [false, "config", config("server: { port: 70000 }")],
  [false, "config", config("compare: { order: maybe }")],
  [true, "intents", intent('field: price, by: 100, count: "1,347", kind: Changed, asOf: 2026-08-05')],
  [true, "intents", intent("field: [a, b], from: null, to: { was: c }, where: { a: [1] }, count: { max: 3 }")],
  [false, "intents", intent("kind: chnaged")],
  [false, "intents", intent("field: a, count: { most: 3 }")],
])("schema and product agree (%s) on the %s %j", async (isValid, kind, text) => {
  const path = new Folder({ "file.yaml": text, "sources.mjs": "export default [];" }).at("file.yaml");
  const load = async () =>
    kind === "config" ? loadConfig(path, { PORT: "80" }, sideSections) : readIntents([{ path }], "UTC");
  const product = await load().then(
    () => true,
    () => false,
  );
  expect({ product, schema: faultsOf(kind, parse(text)) === "" }).toEqual({ product: isValid, schema: isValid });
});
