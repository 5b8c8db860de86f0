// 120 simulated sites, each with a parser file of its own, which is imported when one of its pages comes.
import { on } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { simulateShops, writeVersion } from "../../examples/kpop-shops/simulator/index.mjs";
import { checkout, commitAll, Stage, seconds } from "../stage.mjs";

const siteCount = 120;
const start = Date.parse("2026-08-05T09:00:00+09:00");
const sixHours = 6 * 3_600_000;

/** Loaded by every page. No record uses what it reads: one reading is a library's own, and one is the parser's. */
const logger = `import "pino";
const startedAt = Date.now();
export const warn = (text: string) => console.warn(Date.now() - startedAt, text);
`;

const targets = [
  ["One site's edit, baseline cached", "edit", "everything", 0.3],
  ["The same, against a first sweep of that edit", "edit", "first"],
  ["--watch, from a save to the provisional verdict", "provisional", "bare", 1.5],
  ["--watch, from a save to the verdict with every proof", "watched", "bare"],
  ["120 instants, with clock reads at import that no record uses", "instants", "oneInstant", 1.25],
];

export default async function openShape(flags, _isChosen, { hasRegistry = false } = {}) {
  const pages = Number(flags.pages ?? 4);
  const stage = new Stage();
  const sites = await writeProject(stage, pages, hasRegistry);
  const sweep = (...words) => seconds(() => stage.verdict("fail", ["sweep", "--baseline", "HEAD", ...words]));
  const editSite = (mark) => stage.edit(`src/sites/${sites[2].id}.ts`, "      title: ", `      title: "${mark}" + `);
  const overInstants = async (step) => {
    configure(stage, sites, step, "1.*");
    await editSite(1);
    return sweep("--no-cache");
  };

  /** The median of five saves. */
  const afterSave = async (mark, awaited) => {
    configure(stage, sites, 0, "*");
    await editSite(mark);
    const watching = stage.sweepgate(["sweep", "--watch", "--baseline", "HEAD"], { all: true, reject: false });
    const file = join(stage.repo, `src/sites/${sites[2].id}.ts`);
    const times = [];
    await printed(watching, /Watching/);
    while (times.length < 5) {
      const isIdle = printed(watching, /Watching/);
      writeFileSync(file, readFileSync(file, "utf8").replace(mark, `${mark}!`));
      times.push(await seconds(() => printed(watching, awaited)));
      await isIdle;
    }
    watching.kill();
    await watching;
    return times.sort((a, b) => a - b)[2];
  };

  // This installs the build.
  configure(stage, sites, 0, "1.*");
  await editSite(0);
  await stage.sweepgate(["sweep", "--baseline", "HEAD", "--source", sites[2].id], { reject: false });

  const contenders = {
    async everything(round) {
      configure(stage, sites, 0, "*");
      await editSite(round);
      return sweep("--no-cache");
    },
    async first(round) {
      configure(stage, sites, 0, "*");
      await editSite(`first ${round}`);
      await stage.sweepgate(["snapshots"]);
      rmSync(join(stage.home, "snapshots"), { recursive: true });
      return sweep();
    },
    async edit(round) {
      configure(stage, sites, 0, "*");
      await editSite(`earlier ${round}`);
      await sweep();
      await editSite(`edit ${round}`);
      return sweep();
    },
    provisional: (round) => afterSave(`provisional ${round}`, /Provisional FAIL/),
    watched: (round) => afterSave(`watched ${round}`, /^FAIL/m),
    bare() {
      const script = ["--import", "tsx", join(checkout, "bench/contenders/one-site.mjs"), stage.home, sites[2].id];
      return seconds(() => execa(process.execPath, script, { cwd: checkout }));
    },
    oneInstant: () => overInstants(0),
    instants: () => overInstants(sixHours),
  };
  const kind = hasRegistry ? "behind one registry" : "imported one by one";
  const title = `${siteCount} simulated sites, ${kind}, with ${pages} pages each (one page each for the instants)`;
  return { title, targets, contenders, close: () => stage.close() };
}

async function printed({ all }, pattern) {
  for await (const [text] of on(all, "data", { close: ["end"] })) if (pattern.test(text)) return;
  throw new Error(`The command ended, and never printed ${pattern}.`);
}

async function writeProject({ home, repo }, pages, hasRegistry) {
  const shops = simulateShops({ now: start, shops: 64, pages, itemsPerPage: 30, pageBytes: 150_000 }).filter(
    (shop) => shop.pages.length === pages,
  );
  const sites = Array.from({ length: siteCount }, (_, index) => ({
    ...shops[index % shops.length],
    id: `site${index}`,
  }));
  const read = (file) => readFileSync(join(repo, file), "utf8");
  writeVersion(repo, "v3");
  mkdirSync(join(repo, "src/sites"));
  for (const { id, platform, pages } of sites) {
    const code = read(`src/platforms/${platform}.ts`).replace(/export function read\w+/, "export function read");
    writeFileSync(join(repo, `src/sites/${id}.ts`), code);
    mkdirSync(join(home, "pages", id), { recursive: true });
    for (const [index, page] of pages.entries())
      writeFileSync(join(home, "pages", id, `${index + 1}.page`), page.bytes());
  }
  const parse = read("src/parse.ts").replace(/^import .*platforms.*\n/gm, "");
  const imports = sites.map(({ id }) => `import { read as ${id} } from "./sites/${id}.ts";\n`).join("");
  const registry = imports + parse.replace(/= \{\n {2}aladin[^}]*\}/, `= { ${sites.map(({ id }) => id).join(", ")} }`);
  const oneByOne = parse
    .replace(/= \{\n {2}aladin[^}]*\}/, "= {}")
    .replace(/export function (parseListing.*): Item\[\]/, "export async function $1")
    .replace("readers[platform]", '(await import("./sites/" + platform + ".ts")).read');
  writeFileSync(join(repo, "src/parse.ts"), `import "./log.ts";\n${hasRegistry ? registry : oneByOne}`);
  writeFileSync(join(repo, "src/log.ts"), logger);
  for (const unused of ["src/platforms", "golden", "sweepgate.intents.yaml"])
    rmSync(join(repo, unused), { recursive: true });
  await execa("npm", ["install", "--ignore-scripts", "pino@10"], { cwd: repo });
  await commitAll(repo);
  return sites;
}

/** Each site's pages are from `step` later than those of the site before it. */
function configure({ home }, sites, step, glob) {
  const sources = sites.map(({ id, pages: [{ url, contentType }] }, index) => ({
    id,
    params: { platform: id },
    encoding: /charset=(.+)/i.exec(contentType)?.[1],
    files: [{ path: `pages/${id}/${glob}`, url: `${url}#{name}`, at: new Date(start + index * step).toISOString() }],
  }));
  const parser = { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] };
  writeFileSync(join(home, "sweepgate.yaml"), JSON.stringify({ timezone: "Asia/Seoul", parser, sources }));
}
