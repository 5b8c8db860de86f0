import { Folder, parseJsonLines } from "./folder.ts";

export const adapter = `export default async function (build) {
  const { parse } = await build.import("./parse.mjs");
  return (page) => parse(page.text, page);
}
`;

export const configWith = (more = "", parser = "") =>
  `timezone: Asia/Seoul\nparser:\n  adapter: adapter.mjs\n  key: [id]\n${parser && `  ${parser}\n`}${more}`;

/** A parser of JSON pages, whose function has this body. `rows` is the page, parsed. */
export const parserWith = (body, top = "") =>
  `${top}\nexport async function parse(text, page) {\n  const rows = JSON.parse(text);\n  ${body}\n}\n`;

export const rows = (...ids) => ids.map((id) => ({ id, title: `Album ${id}`, price: id * 1000 }));

/** A scraper in a git repository, with the baseline committed. Sweeps compare it with the working tree. */
export class Project extends Folder {
  #files = new Folder();
  #count = 0;

  constructor(files) {
    super();
    const defaults = {
      "sweepgate.yaml": configWith(),
      "adapter.mjs": adapter,
      "parse.mjs": parserWith("return rows;"),
    };
    this.commit("Baseline", { ...defaults, ...files });
  }

  /** One capture of a source. A page is text, or a value to store as JSON. */
  async addPages(pages, { source = "shop", at = "2026-08-05T03:00:00+09:00", env = {} } = {}) {
    const folder = `pages-${this.#count++}`;
    for (const [index, page] of pages.entries()) {
      this.#files.write({ [`${folder}/${index + 1}.json`]: typeof page === "string" ? page : JSON.stringify(page) });
    }
    const url = `https://${source}.example/`;
    const result = await this.sweepgate(
      ["import", this.#files.at(folder), "--source", source, "--at", at, "--base-url", url],
      env,
    );
    if (result.exitCode !== 0) throw new Error(result.stderr);
    return this;
  }

  /** Runs a command that takes `--out`, and reads what it wrote. */
  async reporting(words, env = {}) {
    const out = `out-${this.#count++}`;
    const { exitCode, stdout, stderr } = await this.sweepgate([...words, "--out", this.#files.at(out)], env);
    if (![0, 2, 3].includes(exitCode)) throw new Error(`Exit ${exitCode}: ${stderr}`);
    const read = (name) => this.#files.read(`${out}/${name}`);
    const [intended, sideEffects] = ["changeset.jsonl", "side-effects.jsonl"].map((name) => parseJsonLines(read(name)));
    return { exitCode, stdout, stderr, read, report: JSON.parse(read("report.json")), intended, sideEffects };
  }

  sweep(flags = [], env = {}) {
    return this.reporting(["sweep", ...flags], env);
  }
}
