// A real Python scraper, hhursev/recipe-scrapers: over 600 sites behind one registry, with its own test pages.
// --recipes names your clone of it, which is only read. --python names a Python that has its packages.
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { checkout, commitAll, Stage, seconds } from "../stage.mjs";

const adapter = `def setup(build):
    scrapers = build.import_module("recipe_scrapers")
    return lambda page: scrapers.scrape_html(page.text, page.url).to_json()
`;

const targets = [
  ["Cold sweep of an edit to one site", "cold", "floor", 1.3],
  ["The next edit, baseline cached", "candidate", "floor"],
];

export default async function openShape({ recipes, python = "python3" }) {
  if (!recipes) throw new Error("Name a clone of hhursev/recipe-scrapers with --recipes.");
  const stage = new Stage();
  const pages = resolve(recipes, "tests/test_data");
  const files = readdirSync(pages, { recursive: true }).filter((name) => /\/.*\.testhtml$/.test(name));
  const hosts = [...new Set(files.map(dirname))];
  cpSync(join(recipes, "recipe_scrapers"), join(stage.repo, "recipe_scrapers"), { recursive: true });
  await commitAll(stage.repo);
  const sources = hosts.map((host) => ({
    id: host.toLowerCase().replaceAll(".", "-"),
    files: [{ path: join(pages, host, "*.testhtml"), url: `https://${host}/#{name}` }],
  }));
  const parser = { repo: "parser", command: `${python} -m sweepgate sweepgate.adapter.py`, install: "" };
  writeFileSync(join(stage.home, "sweepgate.yaml"), JSON.stringify({ timezone: "UTC", parser, sources }));
  writeFileSync(join(stage.home, "sweepgate.adapter.py"), adapter);

  const sweepEdit = async (mark, ...flags) => {
    const title = `    def title(self):\n        return "${mark}" + self.schema.title()\n\n    @classmethod`;
    await stage.edit("recipe_scrapers/allrecipes.py", "    @classmethod", title);
    return seconds(() => stage.verdict("fail", ["sweep", "--baseline", "HEAD", ...flags]));
  };
  const shares = availableParallelism();
  const floor = (_, share) =>
    execa(python, [join(checkout, "bench/contenders/recipes.py"), stage.repo, pages, `${share}`, `${shares}`]);
  const contenders = {
    cold: (round) => sweepEdit(round, ...(round > 1 ? ["--no-cache"] : [])),
    floor: () => seconds(() => Promise.all(Array.from({ length: shares }, floor))),
    candidate: (round) => sweepEdit(`next ${round}`),
  };
  return { title: `hhursev/recipe-scrapers, ${hosts.length} sites`, targets, contenders, close: () => stage.close() };
}
