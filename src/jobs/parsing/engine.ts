import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shortId } from "../../core/text/words.ts";
import { packageFile, version } from "../../system/package.ts";

/** Of our own code, since any that stands between a page and its outcome can change what a parser returns. */
function codeHash(): string {
  const hash = createHash("sha256").update(readFileSync(packageFile("package.json")));
  // It names the rest of its folder by their contents.
  hash.update(readFileSync(packageFile("dist/cli/main.js")));
  for (const folder of ["dist/runner/child", "python/sweepgate"].map(packageFile)) {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    for (const name of names) if (/\.(js|py)$/.test(name)) hash.update(readFileSync(join(folder, name)));
  }
  return hash.digest("hex");
}

/** Outcomes from two engines are never mixed. */
export const engine = `sweepgate ${version} (${shortId(codeHash())}) on node ${process.versions.node.split(".")[0]}`;
