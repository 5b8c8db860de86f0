import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { idOf } from "../../core/model/hash.ts";
import { shortId } from "../../core/text/words.ts";

const top = new URL("../../../", import.meta.url);
const manifest = readFileSync(new URL("package.json", top), "utf8");

export const version: string = JSON.parse(manifest).version;

/** Our own code that stands between a page and its outcome. */
function engineCode(): string[] {
  const built = ["runner", "builds", "system", "core/model"].map((name) => new URL(`../../${name}`, import.meta.url));
  const files = [...built, new URL("python", top)].flatMap((url) => {
    const folder = fileURLToPath(url);
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    return names.filter((name) => /\.([jt]s|py)$/.test(name)).map((name) => join(folder, name));
  });
  const decoder = new URL(`../../core/text/page-text${extname(import.meta.url)}`, import.meta.url);
  return [...files, decoder].map((file) => readFileSync(file, "utf8"));
}

/** Outcomes from two engines are never mixed: any part can change what a parser returns. */
export const engine = `sweepgate ${version} (${shortId(idOf(manifest, engineCode()))}) on node ${process.versions.node.split(".")[0]}`;
