// What a user would run after each save without Sweepgate: one site's parser over that site's pages.
// Usage: node --import tsx one-site.mjs STAGE SITE
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [stage, site] = process.argv.slice(2);
const { read } = await import(join(stage, "parser/src/sites", `${site}.ts`));
const folder = join(stage, "pages", site);
console.log(readdirSync(folder).flatMap((name) => read(readFileSync(join(folder, name), "utf8"))).length);
