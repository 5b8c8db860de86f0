import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { applied, rowId } from "../support/patch.ts";
import { startPostgres } from "../support/postgres.ts";
import { configWith, Project } from "../support/project.ts";

const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
const seenAt = "2026-08-05T03:00:00.000Z";
const line = (op, id, before, record, more = {}) => ({
  source: "shop",
  key: { id },
  op,
  record,
  before,
  seenAt,
  ...more,
});
const textOf = (lines) => lines.map((each) => `${JSON.stringify(each)}\n`).join("");

/** Each gives `apply`, which returns what the consumer said, and the table as JSON Lines. */
const consumers = {
  async SQLite() {
    const folder = new Folder();
    return {
      async apply(text) {
        folder.write({ "patch.jsonl": text });
        return (await execa(process.execPath, [example("consumer.mjs"), "apply", "patch.jsonl"], { cwd: folder.path }))
          .stdout;
      },
      async table() {
        const db = new DatabaseSync(folder.at("records.db"));
        const rows = db.prepare("SELECT * FROM records").all();
        db.close();
        return rows
          .map(({ source, key, record }) => `{"source":"${source}","key":${key},"record":${record}}`)
          .join("\n");
      },
    };
  },
  async PostgreSQL() {
    const [psql, folder] = [await startPostgres(), new Folder()];
    return {
      apply: (text) =>
        psql(
          ["--single-transaction", "--file", example("apply-patch.sql")],
          folder.write({ "patch.jsonl": text }).path,
        ),
      table: () => psql(["-Atc", "SELECT row_to_json(records) FROM records"]),
    };
  },
};

test.for(Object.keys(consumers))(
  "the %s consumer changes only what still holds `before`, and says so",
  async (name) => {
    const { apply, table } = await consumers[name]();
    const rows = async () => Object.fromEntries(parseJsonLines(await table()).map((row) => [rowId(row), row.record]));
    const value = fc.constantFrom(null, 1, 2, "a\\u0000", [1], { x: 1, y: 1 }, { x: 1, y: 2 }, { x: 2, y: 2 });
    const record = fc.record({ a: value, b: fc.constantFrom(1, 2) }, { requiredKeys: [], noNullPrototype: true });
    const op = fc.constantFrom("upsert", "upsert", "update", "delete", "skip");
    const cases = fc.sample(fc.tuple(op, fc.option(record), fc.option(record), record, fc.boolean()), {
      seed: 5,
      numRuns: 600,
    });
    const written = cases.flatMap(([, held], id) =>
      held ? line("upsert", id, null, held, { seenAt: "2030-01-01T00:00:00.000Z" }) : [],
    );
    const patch = cases.map(([op, held, other, record, isHeld], id) =>
      line(op, id, isHeld ? held : other, op === "delete" ? null : record),
    );
    await apply(textOf(written));
    const before = await rows();
    const expected = applied(before, patch);
    const changed = cases.filter((_, id) => !isDeepStrictEqual(before[`shop ${id}`], expected[`shop ${id}`])).length;
    expect(changed).toBeGreaterThan(150);
    expect(await apply(textOf(patch))).toMatch(new RegExp(`applied ${changed}, skipped ${600 - changed}\\.$`, "i"));
    expect(await rows()).toEqual(expected);
    expect(await apply(textOf(patch))).toMatch(/applied 0, skipped 600/i);

    const odd = { title: "cut \ud83d, \0 and whole 😀" };
    const exact = (op, before, record) =>
      `{"source":"shop","key":{"id":1700000000000000081},"op":"${op}","record":${record},"before":${before},"seenAt":"${seenAt}"}\n`;
    await apply(
      textOf([line("upsert", "odd", null, odd), line("upsert", "stamped", null, { a: 1, at: 2 })]) +
        exact("upsert", null, '{"price":19.9}'),
    );
    const mending = [
      line("upsert", "odd", odd, { title: "Whole" }),
      line("delete", "stamped", { a: 1, at: 1 }, null, { ignore: ["at"] }),
    ];
    expect(await apply(textOf(mending) + exact("update", '{"price":19.90}', '{"price":20.10}'))).toMatch(
      /applied 3, skipped 0/i,
    );
    expect(await table()).toMatch(/"id": ?1700000000000000081},"record":{"price": ?20.10}/);
  },
);

test("a table that psql exports is found equal in each form, and its faults alike", async () => {
  const records = [
    {
      id: 1,
      title: 'A "first", 한글\nline',
      price: 19.9,
      soldOut: true,
      tags: ["a b", "c"],
      endsAt: "2026-08-05T03:00:00+09:00",
    },
    { id: 2, title: "Second", price: 1200, soldOut: false, tags: [], endsAt: null },
  ];
  const project = new Project({
    "sweepgate.yaml": configWith("sources: [{ id: shop, files: list.json }]"),
    "list.json": JSON.stringify(records),
  });
  const psql = await startPostgres();
  await psql([
    "-c",
    `CREATE TABLE items (id int, title text, price numeric(9, 2), sold_out bool, tags text[], ends_at timestamptz, written timestamptz DEFAULT now());
     INSERT INTO items VALUES (1, e'A "first", 한글\\nline', 19.9, true, '{a b,c}', '2026-08-04 18:00Z'), (2, 'Second', 120000, false, '{}', NULL)`,
  ]);
  const against = async (words) => {
    const running = project.sweepgate(["records", "--build", "HEAD", "--against", "-"]);
    running.stdin.end(await psql(words));
    const { exitCode, stdout } = await running;
    return { exitCode, lines: parseJsonLines(stdout) };
  };
  const asCsv = ["--csv", "-c", "TABLE items"];
  const found = {
    exitCode: 2,
    lines: [line("upsert", 2, { ...records[1], price: 120_000 }, records[1], { seenAt: expect.any(String) })],
  };
  expect(await against(asCsv)).toEqual(found);
  expect(await against(["-Atc", "SELECT row_to_json(items) FROM items"])).toEqual(found);
  await psql(["-c", "UPDATE items SET price = 1200 WHERE id = 2"]);
  expect(await against(asCsv)).toEqual({ exitCode: 0, lines: [] });
});
