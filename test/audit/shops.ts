import { symlinkSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { sideSections } from "../../build/cli/side-sections.js";
import { openContext } from "../../build/jobs/context.js";
import { writeVersion } from "../../examples/kpop-shops/simulator/index.mjs";
import { Folder } from "../support/folder.ts";

/** The example's last parser as a user's project, with its dependencies lent by ours. */
export function exampleProject(sources) {
  const folder = new Folder();
  writeVersion(folder.path, "v3");
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), folder.at("node_modules"));
  const config = {
    timezone: "Asia/Seoul",
    parser: { adapter: "adapter.mjs", key: ["id"] },
    capture: { delay: "0" },
    audit: { sample: 1 },
    sources,
  };
  return folder.write({ "sweepgate.yaml": stringify(config), golden: null });
}

/** Plants three faults on every platform. Returns the files as they were. */
export function plantFaults(folder) {
  const edits = [
    // The fifth item is skipped.
    ["src/parse.ts", "read(text).map(", "read(text).filter((_, index) => index !== 4).map("],
    // Hidden items are reported. Hidden labels still go.
    ["src/markup.ts", '.displaynone, [style*="display:none"]', ':is(span, strong):is(.displaynone, [style*="none"])'],
    // The sold-out mark is looked for under a name that it does not have.
    ["src/platforms/cafe24.ts", '[alt="품절"]', '[alt="SOLD OUT"]'],
    ["src/platforms/godomall.ts", '[alt="품절"]', '[alt="SOLD OUT"]'],
    ["src/platforms/makeshop.ts", ".sold_out", ".soldout"],
  ];
  const before = Object.fromEntries(edits.map(([file]) => [file, folder.read(file)]));
  for (const [file, right, wrong] of edits) folder.write({ [file]: before[file].replace(right, wrong) });
  return before;
}

export async function contextIn(folder) {
  const context = await openContext(folder.at("sweepgate.yaml"), process.env, sideSections);
  onTestFinished(() => context.store.db.close());
  return context;
}
