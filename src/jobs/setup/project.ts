import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { glob } from "tinyglobby";
import { readIfFile } from "../../builds/packages.ts";
import type { DetectedProject, ParserEntry, ScrapyProject } from "../../config/starter.ts";
import { parsePackageJson } from "../../core/model/package-json.ts";
import { packageListIn } from "../../core/model/python.ts";
import { shellWord } from "../../core/text/words.ts";
import { folderOf, pathFrom } from "../../system/paths.ts";

const notTheParser = [
  "**/{node_modules,venv,env,site-packages,dist,build,vendor,test,tests,__tests__,docs,coverage}/**",
  "**/{*.test,*.spec,*.d,test_*,conftest,setup,sweepgate.*}.*",
];
const mostFilesRead = 300;
const parseFunction = {
  node: /^(?:export (?:async )?(?:function\*?|const) |(?:module\.)?exports\.)(parse\w*)/gm,
  python: /^(?:async )?def (parse\w*)/gm,
};
const startNames = [/^(scrape|crawl)$/, /scrap|crawl/, /^(start|main\.py)$/];
const savedPages = "**/{*fixture*,*Fixture*,__data__,test*data,tests/files}/**/*.{html,htm,json,xml}";

const lockfiles = {
  "pnpm-lock.yaml": "pnpm",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "yarn.lock": "yarn",
  "package-lock.json": "npm",
} as const;

/** What a look at a folder tells about the scraper in it. */
export async function surveyProject(folder: string): Promise<DetectedProject> {
  const files = await glob("**/*.{py,js,cjs,mjs,ts,cts,mts}", { cwd: folder, ignore: notTheParser, deep: 6 });
  const python = files.filter((file) => file.endsWith(".py"));
  const scripts = files.filter((file) => !file.endsWith(".py"));
  // A package.json says nothing: a Python project has one to hold Sweepgate.
  const scrapy = await scrapyProject(folder, python);
  const language = scrapy || python.length > scripts.length ? "python" : "node";

  const functions = parseFunctionsIn(folder, language === "python" ? python : scripts, parseFunction[language]);
  const top = nearest(folder, ".git");
  const around = foldersUp(folder).filter((one) => one.length >= (top ?? folder).length);
  const locks = around.flatMap((at) =>
    Object.entries(lockfiles).flatMap(([name, manager]) => (existsSync(join(at, name)) ? { at, manager } : [])),
  );
  const manifest = around.find((at) => /"sweepgate"\s*:/.test(readIfFile(join(at, "package.json"))));
  const installed = nearest(folder, "node_modules/sweepgate") ?? manifest;
  return {
    language,
    entry:
      functions.length === 1
        ? functions[0]
        : functions.find(({ name }) => /^parse_?(list(ing)?|page|html)?$/i.test(name)),
    functions,
    fixtures: [
      ...new Set((await glob(savedPages, { cwd: folder, ignore: "**/{node_modules,venv}/**", deep: 6 })).map(folderOf)),
    ].sort(),
    start: startOf(folder, language === "python" ? python : []),
    requirements: packageListIn(around, (at, file) =>
      existsSync(join(at, file)) ? readIfFile(join(at, file)) : undefined,
    )?.file,
    scrapy,
    top,
    packages: { manager: locks[0]?.manager, folder: locks[0]?.at ?? manifest ?? folder, home: manifest },
    schemas: installed && pathFrom(folder, join(installed, "node_modules/sweepgate/schemas")),
  };
}

function parseFunctionsIn(folder: string, files: string[], pattern: RegExp): ParserEntry[] {
  const shallowFirst = files.toSorted((a, b) => a.split("/").length - b.split("/").length || a.localeCompare(b));
  return shallowFirst
    .slice(0, mostFilesRead)
    .flatMap((file) => [...readIfFile(join(folder, file)).matchAll(pattern)].map(([, name = ""]) => ({ file, name })));
}

/** A script of package.json or, for Python, a file at the top that is written to be run. */
function startOf(folder: string, python: string[]): string | undefined {
  const byName = (names: string[]) => startNames.flatMap((pattern) => names.filter((name) => pattern.test(name)))[0];
  const runnable = python.filter((file) => !file.includes("/") && readIfFile(join(folder, file)).includes("__main__"));
  const script = byName(Object.keys(Object(parsePackageJson(readIfFile(join(folder, "package.json"))).scripts)));
  const file = byName(runnable) ?? runnable[0];
  return file ? `python3 ${shellWord(file)}` : script && `npm run ${shellWord(script)}`;
}

async function scrapyProject(folder: string, files: string[]): Promise<ScrapyProject | undefined> {
  const configs = await glob("**/scrapy.cfg", { cwd: folder, ignore: notTheParser, deep: 2 });
  const [config] = configs.sort((a, b) => a.length - b.length);
  if (config === undefined) return undefined;
  const own = folderOf(config);
  const [, module = ""] = /^default\s*[=:]\s*([\w.]+)/m.exec(readIfFile(join(folder, config))) ?? [];
  const settings = readIfFile(join(folder, own, `${module.replaceAll(".", "/")}.py`)).replace(/#.*/g, "");
  const [turnedOn = ""] = /^ITEM_PIPELINES\s*=\s*\{[^}]*/m.exec(settings) ?? [];
  const spiders = files
    .filter((file) => /(^|\/)spiders\//.test(file))
    .sort()
    .slice(0, mostFilesRead);
  const names = spiders.flatMap(
    (file) => /^ {4}name = ["']([\w.-]+)["']/m.exec(readIfFile(join(folder, file)))?.[1] ?? [],
  );
  const pipelines = [...turnedOn.matchAll(/["']([\w.]+)["']\s*:\s*\d/g)].map(([, path = ""]) => path);
  return { folder: own, spider: names[0], pipelines };
}

function nearest(folder: string, name: string): string | undefined {
  return foldersUp(folder).find((at) => existsSync(join(at, name)));
}

function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}
