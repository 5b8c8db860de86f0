// Stands in for Vitest's `describe` and `test`. The assertions are Vitest's own.
import { readdirSync } from "node:fs";
import { format } from "node:util";

export { expect } from "vitest";

// Tests of scale and of properties are left out. They could only raise the score, and take seconds for each mutant.
const ofScale = /^\d+,000 /;
const ofProperties = "properties.test.ts";

const top = [];
let collecting = top;

export function describe(title, body) {
  collecting.push({ title, describe: body });
}

export function test(title, body) {
  if (!ofScale.test(title)) collecting.push({ title, test: body });
}

for (const declare of [describe, test]) {
  declare.each = (rows) => (title, body) => {
    for (const row of rows) {
      const values = Array.isArray(row) ? row : [row];
      declare(format(title, ...values.slice(0, title.split("%").length - 1)), () => body(...values));
    }
  };
}

export async function loadTests() {
  const folder = new URL("../../test/core/", import.meta.url);
  const names = readdirSync(folder).filter((name) => name.endsWith(".test.ts") && name !== ofProperties);
  for (const name of names.sort()) await import(new URL(name, folder).href);
}

/** Each test's title, and its place: its index in each `describe` around it. */
export function listTests(entries = top, around = []) {
  return entries.flatMap((entry, index) =>
    entry.test ? { title: entry.title, place: [...around, index] } : listTests(entriesOf(entry), [...around, index]),
  );
}

/** The bodies of its `describe`s run again for each test, so that what they compute meets the mutant too. */
export function runTest([index, ...inner], entries = top) {
  return inner.length > 0 ? runTest(inner, entriesOf(entries[index])) : entries[index].test();
}

function entriesOf(entry) {
  collecting = [];
  entry.describe();
  return collecting;
}
