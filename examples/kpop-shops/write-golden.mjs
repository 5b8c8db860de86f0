// Writes parser/golden again from the simulator. Run it after a change to the simulator.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { goldenFiles } from "./simulator/golden.mjs";

const folder = new URL("parser/golden/", import.meta.url);
const files = goldenFiles();

rmSync(new URL("pages", folder), { recursive: true, force: true });
mkdirSync(new URL("pages", folder), { recursive: true });
for (const [name, bytes] of Object.entries(files)) writeFileSync(new URL(name, folder), bytes);
console.log(`Wrote ${Object.keys(files).length} files to examples/kpop-shops/parser/golden.`);
