// Serves saved pages of real shops on loopback. Neither the audit nor drift may find fault with a right parser on them,
// and the audit must find three faults that are planted in it.
// Usage: node scripts/corpus/real-shops.mjs CORPUS   (the folder that holds listings/, or listings/ itself)
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { stringify } from "yaml";
import { createHistory } from "../../examples/kpop-shops/simulator/index.mjs";
import { corpusFolder } from "./project.mjs";

/** A source with two files shows the second on its last capture, so that all its items are new. */
const shops = {
  yes24: { files: ["yes24-new-products.html"], items: 24 },
  aladin: { files: ["aladin-new-books.html"], items: 25 },
  magento: { files: ["magento-eyewear-page1.html", "magento-eyewear-page3.html"], items: 15 },
  kakaku: { files: ["kakaku-search.html"], items: 30 },
  shopify: { files: ["shopify-elsewedy-page1.json", "shopify-elsewedy-page4.json"] },
};

const folder = corpusFolder("listings");
let isLastCapture = false;
const server = createServer(({ url }, response) => {
  const file = shops[url.slice(1)]?.files.at(isLastCapture ? -1 : 0);
  if (!file) return response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": `${file.endsWith(".json") ? "application/json" : "text/html"}; charset=utf-8`,
    // The pages name their shops' own servers, which must not be asked for anything.
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
  });
  response.end(readFileSync(join(folder, file)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
server.unref();

const home = mkdtempSync(join(tmpdir(), "sweepgate-corpus-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
createHistory(join(home, "parser"));
copyFileSync(new URL("real-shops-adapter.mjs", import.meta.url), join(home, "adapter.mjs"));

function configure(params = {}) {
  const origin = `http://127.0.0.1:${server.address().port}`;
  const config = {
    timezone: "Asia/Seoul",
    parser: { repo: "parser", adapter: "adapter.mjs", key: ["url"] },
    capture: { delay: "0s", timeout: "2m" },
    sources: Object.keys(shops).map((id) => ({ id, url: `${origin}/${id}`, params })),
    audit: { skip: ["shopify"] },
  };
  writeFileSync(join(home, "sweepgate.yaml"), stringify(config));
}

const options = { cwd: home, env: { SWEEPGATE_CACHE: join(home, "cache") }, reject: false };
const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
async function sweepgate(...words) {
  const { stdout, stderr, exitCode } = await execa(process.execPath, [cli, ...words], options);
  assert.ok([0, 2, 3].includes(exitCode), stderr);
  return words.includes("--json") ? JSON.parse(stdout) : stdout;
}

configure();
const right = await sweepgate("audit", "--json");
assert.deepEqual(right.findings, [], "the audit of the right parser");
for (const { id, pages } of right.sources) {
  const { matched, priceCompared } = pages[0].counts;
  assert.equal(matched, shops[id].items, id);
  console.log(`ok  ${id}: ${matched} items matched, ${priceCompared} prices compared`);
}

configure({ faulty: true });
const { findings, sources } = await sweepgate("audit", "yes24", "--json");
for (const [aspect, least] of Object.entries({ title: 10, price: 20, soldOut: 3 })) {
  const planted = sources[0].pages[0].records.filter(({ planted }) => planted.includes(aspect));
  const found = findings.filter(({ aspects }) => aspects?.includes(aspect)).map(({ record }) => record);
  assert.ok(found.length >= least && found.every(({ planted }) => planted.includes(aspect)), aspect);
  console.log(`ok  yes24: ${found.length} of ${planted.length} wrong values of ${aspect} are mismatched`);
}
// Where OCR cannot make an item out, it is unverifiable. None may pass.
assert.equal(sources[0].pages[0].counts.matched, 0);

configure();
await sweepgate("capture");
const { id } = await sweepgate("sweep", "--baseline", "v2", "--candidate", "v3", "--json");
await sweepgate("promote", id, "--override", "The parser to watch with");
for (let capture = 1; capture <= 4; capture++) {
  isLastCapture = capture === 4;
  await sweepgate("capture");
  assert.deepEqual(await sweepgate("drift", "--json"), [], `drift in capture ${capture}`);
}
assert.doesNotMatch(await sweepgate("drift"), /No build is promoted|Too little history|Not read/);
console.log(`ok  no drift in ${Object.keys(shops).length} shops`);
