// Imports saved pages of real shops, which are not part of this repository, and checks their text.
// Usage: node scripts/corpus/listings.mjs CORPUS   (the folder that holds listings/, or listings/ itself)
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { corpusFolder, scratchProject, snapshotsIn } from "./project.mjs";

/** A file's name gives its encoding, when that is not UTF-8. One page declares Shift_JIS and was saved as UTF-8. */
const encodingOf = (name) => /\.(euc-kr|euc-jp|shift_jis)\./.exec(name)?.[1] ?? "utf-8";

/** Letters only: decoders disagree on a few symbols, such as the wave dash. */
const lettersOf = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

const folder = corpusFolder("listings");
const names = readdirSync(folder).filter((name) => !name.endsWith(".md"));
const sweepgate = scratchProject();
const importAll = () => JSON.parse(sweepgate("import", folder, "--source", "listings", "--json")).added;
assert.ok(names.length > 0, `${folder} holds no pages`);
assert.deepEqual([importAll(), importAll()], [names.length, 0], "the first and the second import");

const snapshots = snapshotsIn(sweepgate);
for (const name of names) {
  const file = readFileSync(join(folder, name));
  const { id, bytes, quarantined } = snapshots.find(({ url }) => url.endsWith(`/${name}`));
  const text = sweepgate("snapshots", "show", id, "--text");
  assert.deepEqual({ bytes, quarantined }, { bytes: file.length, quarantined: null }, name);
  // Node's decoder shares no code with Sweepgate's.
  assert.ok(lettersOf(text) === lettersOf(new TextDecoder(encodingOf(name)).decode(file)), `${name}: the text differs`);
  console.log(`ok  ${name}: ${encodingOf(name)}, ${lettersOf(text).length} letters agree`);
}
