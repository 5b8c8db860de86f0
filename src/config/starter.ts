/** The files that `init` writes. */

export interface DetectedProject {
  language: "node" | "python";
  /** The one of `functions` that the adapter is written for, if one stands out. */
  entry?: ParserEntry;
  /** The exported functions whose names say that they parse. */
  functions: ParserEntry[];
  /** The folders that hold saved pages. */
  fixtures: string[];
  /** A shell line that seems to run the scraper. */
  start?: string;
  /** The file that lists a Python project's packages. */
  requirements?: string;
  scrapy?: ScrapyProject;
  /** The top of its git repository. */
  top?: string;
  /** `folder` is where they are installed, and `home` that of the package.json which lists Sweepgate. */
  packages: { manager?: "npm" | "pnpm" | "yarn" | "bun"; folder: string; home?: string };
  /** The way from the config to our JSON Schemas, if Sweepgate is one of the project's packages. */
  schemas?: string;
}

export interface ScrapyProject {
  /** The way from the config to scrapy.cfg. */
  folder: string;
  /** The name of one of its spiders. */
  spider?: string;
  /** The item pipelines that its settings turn on. */
  pipelines: string[];
}

/** The function that parses a page. */
export interface ParserEntry {
  file: string;
  name: string;
}

export const adapterNames = { node: "sweepgate.adapter.mjs", python: "sweepgate.adapter.py" };

/** All that a config for a program needs besides its source. */
export function configHead({ schemas }: DetectedProject, timezone: string, store: string): string {
  const forEditors = schemas ? `# yaml-language-server: $schema=${schemas}/config.json\n` : "";
  return `${forEditors}timezone: ${timezone} # the zone that the parser runs in, on every machine
store: ${store} # the folder for snapshots and past sweeps; git ignores it
`;
}

export function starterConfig(project: DetectedProject, timezone: string, store: string): string {
  return `${configHead(project, timezone, store)}
parser:
${parserLines(project).join("\n")}
  # key: [id] # the fields that tell records apart; \`sweepgate try\` suggests it

sources:
  # Saved pages, read where they are${project.scrapy ? ". A source's id is its spider's name" : ""}:
  # - id: ${project.scrapy?.spider ?? "saved"}
  #   files: [{ path: "test/fixtures/*.html", url: "https://shop.example/events", at: 2026-08-05 }]
  # A live listing, for \`sweepgate capture\`:
  # - id: north-shop
  #   url: https://shop.example/events
  #   next: ".paging a.next"
  #   mustMatch: "ul.items" # what every real listing holds, and an error page does not
`;
}

function parserLines({ language, requirements }: DetectedProject): string[] {
  if (language === "node") return [`  adapter: ${adapterNames.node} # the few lines that call your parser`];
  if (requirements === undefined) {
    return [
      `  command: python3 -m sweepgate ${adapterNames.python}`,
      '  install: "" # both builds use the packages of python3',
    ];
  }
  return [
    `  # Each build gets a .venv from its own ${requirements}, so that a sweep sees what an upgrade changes.`,
    `  command: .venv/bin/python -m sweepgate ${adapterNames.python}`,
  ];
}

function scrapyAdapter({ folder, pipelines }: ScrapyProject): string {
  const place = folder === "" ? "" : `project=${JSON.stringify(folder)}`;
  const listed = pipelines.map((path) => `#   ${JSON.stringify(path)}\n`).join("");
  const advice =
    "# To compare items as pipelines leave them, name those that store nothing: spiders(pipelines=[...]).\n";
  return `# Reads each source with the spider of its name. Each build of a sweep uses its own copy of this file.
${advice}${listed && `# Your settings turn on:\n${listed}`}from sweepgate.scrapy import spiders

setup = spiders(${place})
`;
}

const placeholders = "Placeholders: name your own module and function.";

export function starterAdapter({ language, entry, scrapy }: DetectedProject): string {
  if (language === "python" && scrapy) return scrapyAdapter(scrapy);
  if (language === "python") {
    const { file, name } = entry ?? { file: "scraper.py", name: "parse" };
    const module = file.replace(/^src\/|(\/__init__)?\.py$/g, "").replaceAll("/", ".");
    return `# Calls your parser for Sweepgate. Each build of a sweep uses its own copy of this file.


def setup(build):
    # Load parser code only through the build, so that each side runs its own.
    scraper = build.import_module(${JSON.stringify(module)})${entry ? "" : `  # ${placeholders}`}

    # A page has text, bytes, url, status, headers, source, params and now. Return its records.
    return lambda page: scraper.${name}(page.text)
`;
  }
  const { file, name } = entry ?? { file: "src/parse.js", name: "parse" };
  return `// Calls your parser for Sweepgate. Each build of a sweep uses its own copy of this file.

/** @type {import("sweepgate/adapter").Adapter} */
export default async function (build) {
  // Load parser code only through the build, so that each side runs its own.
  const { ${name} } = await build.import(${JSON.stringify(`./${file}`)});${entry ? "" : ` // ${placeholders}`}

  // A page has text, bytes, url, status, headers, source, params and now. Return its records.
  return (page) => ${name}(page.text, page.url);
}
`;
}
