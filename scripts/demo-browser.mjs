// A Playwright script gets its first verdict from two commands, for a fault inside its `evaluate`.
import { ok, strictEqual } from "node:assert";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import colors from "picocolors";
import { findChromium } from "../build/capture/chromium.js";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "sweepgate-demo-"));
const run = execa({ cwd: folder, env: { CHROME_PATH: findChromium(process.env) } });

cpSync(new URL("../examples/browser-shop", import.meta.url), folder, { recursive: true });
await run`git init --quiet --initial-branch=main`;
await run`git add .`;
await run`git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit --message Scrape`;

const shop = run({ reject: false })`node shop.mjs 0`;
try {
  const [url] = await once(createInterface(shop.stdout), "line");
  console.log(
    colors.bold("\nOne more simulated shop can only be read by a browser. Its Playwright script stays as it is:"),
  );
  await sweepgate(`init --source browser-shop --allow ${new URL(url).host} --env SHOP_URL=${url} -- npm run scrape`, 0);
} finally {
  shop.kill();
}

console.log(
  colors.bold("\nThe shop is now offline. An edit inside `page.evaluate` names a zone that Chromium does not know:"),
);
const script = join(folder, "scrape.mjs");
writeFileSync(script, readFileSync(script, "utf8").replace("T23:59:59+09:00", "T23:59:59 KST"));
const printed = await sweepgate("sweep", 2);
const [, shown] = /\$ sweepgate sweep\n(.*?)\n```/s.exec(
  readFileSync(new URL("../README.md", import.meta.url), "utf8"),
);
for (const line of shown.split("\n")) ok(line === "…" || printed.includes(line), `The README shows, wrongly: ${line}`);
rmSync(folder, { recursive: true });

async function sweepgate(line, expectedCode) {
  console.log(`  sweepgate ${line}\n`);
  const { stdout, all, exitCode } = await run(process.execPath, [cli, ...line.split(" ")], {
    reject: false,
    all: true,
  });
  strictEqual(exitCode, expectedCode, all);
  console.log(stdout);
  return stdout;
}
