// Whether a version of the example's parser gives other records than the original, on any of many simulated days.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { register } from "tsx/esm/api";
import { pageText } from "../../build/core/text/page-text.js";
import { simulateShops } from "../../examples/kpop-shops/simulator/index.mjs";

const hourMs = 3_600_000;
const seeds = 24;

export function pagesOf(shops) {
  return shops.flatMap(({ platform, now, pages }) =>
    pages.map(({ url, contentType, bytes }) => ({
      platform,
      url,
      now,
      text: pageText(bytes(), { "content-type": contentType }),
    })),
  );
}

/** Each seed starts at another hour and time of year, and is seen on its first day and when its events are ending. */
export function manyDays() {
  const start = Date.parse("2026-01-01T00:30:00+09:00");
  const options = Array.from({ length: seeds }, (_, seed) => ({ seed: seed + 2, now: start + seed * 379 * hourMs }));
  return options.flatMap((one, index) =>
    [0, 3 + (index % 9)].flatMap((day) => pagesOf(simulateShops({ ...one, day, shops: 14, pages: 1 }))),
  );
}

/** Loads copies of the parser, each with one file replaced. */
export function parserLoader(repo, folder) {
  let count = 0;
  register();
  mkdirSync(folder);
  symlinkSync(join(repo, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  return async (file, text) => {
    const copy = join(folder, `${count++}`);
    cpSync(join(repo, "src"), join(copy, "src"), { recursive: true });
    if (file) writeFileSync(join(copy, file), text);
    const loaded = await import(pathToFileURL(join(copy, "src/parse.ts"))).catch(() => ({}));
    return ({ platform, text, url, now }) => {
      try {
        return JSON.stringify(loaded.parseListing(platform, text, url, now));
      } catch {
        return "threw";
      }
    };
  };
}
