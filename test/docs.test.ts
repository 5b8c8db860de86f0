import { existsSync, readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { generatedFiles } from "../scripts/reference/all.ts";

const at = (path) => new URL(`../${path}`, import.meta.url);
const read = (path) => readFileSync(at(path), "utf8");

test("the schemas and the reference are current (if not: npm run reference)", async () => {
  for (const [path, text] of Object.entries(await generatedFiles())) expect(read(path), path).toBe(text);
});

test("every source file that the architecture page names exists", () => {
  const named = read("docs/architecture.md").match(/(?<=`)[\w/-]+\.ts(?=`)/g);
  expect(named).toContain("core/verdict/verdict.ts");
  expect(named.filter((file) => !existsSync(at(`src/${file}`)))).toEqual([]);
});

test("every link leads to a file, and to a heading in it", () => {
  const slugsOf = (url) =>
    [...readFileSync(url, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const pages = globSync(["*.md", "docs/**/*.md", "examples/*/README.md"], { cwd: at("").pathname });
  const links = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/```.*?```/gs, "")
        .matchAll(/\]\((?!https?:)([^)]+)\)/g),
    ].map(([, link]) => new URL(link, at(page))),
  );
  const isBroken = (url) => !existsSync(url) || (url.hash !== "" && !slugsOf(url).includes(url.hash.slice(1)));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(isBroken).map(String)).toEqual([]);
});
