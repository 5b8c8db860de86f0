// Imports real HAR and WARC files, which are not part of this repository, and checks them against responses.json.
// Usage: node scripts/corpus/archives.mjs CORPUS   (the folder that holds archives/, or archives/ itself)
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { corpusFolder, scratchProject, snapshotsIn } from "./project.mjs";

const folder = corpusFolder("archives");
const expected = JSON.parse(readFileSync(join(folder, "responses.json"), "utf8"));
const archives = readdirSync(folder).filter((name) => /\.(har|warc|gz)$/.test(name));
assert.deepEqual(archives.sort(), Object.keys(expected).sort());

const sweepgate = scratchProject();
const counts = archives.map((name) => JSON.parse(sweepgate("import", join(folder, name), "--source", name, "--json")));
const snapshots = snapshotsIn(sweepgate);

function isPage({ status, contentType, hasBody, storedBodyBytes }) {
  return status === 200 && /html|json|text\/plain/.test(contentType) && (hasBody ?? storedBodyBytes > 0);
}

for (const [index, name] of archives.entries()) {
  const { list, revisits = [] } = expected[name];
  const pages = list.filter(isPage);
  const imported = snapshots.filter(({ source }) => source === name);
  const { skipped } = counts[index];
  const passedOver = Object.values(skipped).reduce((sum, count) => sum + count);
  assert.deepEqual(imported.map(({ url }) => url).sort(), pages.map(({ url }) => url).sort(), name);
  assert.equal(passedOver, list.length - pages.length + revisits.length, `${name}: skipped`);
  assert.equal(skipped.revisit, revisits.length, `${name}: revisits`);
  assert.equal(skipped.damaged, 0, `${name}: damaged`);
  // Left gzipped or in chunks, a page would not start and end as one.
  for (const { id } of name.includes(".warc") ? imported : []) {
    assert.match(sweepgate("snapshots", "show", id, "--text"), /^<!doctype html>[\s\S]*<\/html>\s*$/i, name);
  }
  console.log(`ok  ${name}: ${imported.length} imported, ${passedOver} skipped`);
}
