import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { Folder } from "../../support/folder.ts";

export const ours = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** No registry, and none of the variables that this suite itself may be run with in CI. */
export const offline = { npm_config_offline: "true", GITHUB_ACTIONS: "", GITHUB_STEP_SUMMARY: "", GITHUB_BASE_REF: "" };

/** A PATH whose python3 has Beautiful Soup: the first one, or else the system's. */
export function pathWithSoup() {
  const hasSoup = (python) => !execaSync(python, ["-c", "import bs4"], { reject: false }).failed;
  const python = ["/usr/bin", ...process.env.PATH.split(delimiter)]
    .map((folder) => `${folder}/python3`)
    .find((path) => existsSync(path) && hasSoup(path));
  if (!python) throw new Error("These tests need Beautiful Soup. Install python3-bs4.");
  return [dirname(python), process.env.PATH].join(delimiter);
}

/** Someone's scraper, which knows nothing of Sweepgate. */
export class Scraper extends Folder {
  env = { ...offline };

  constructor(path, filter) {
    super({ ".gitignore": "node_modules\n" });
    cpSync(ours(path), this.path, { recursive: true, filter });
  }

  edit(name, before, after) {
    if (!this.read(name).includes(before)) throw new Error(`${name} does not hold ${before}`);
    return this.write({ [name]: this.read(name).replaceAll(before, after) });
  }

  /** Packs our own copy of dayjs, so that no registry is needed. */
  vendorDayjs() {
    const packed = new Folder();
    for (const file of [
      "package.json",
      "dayjs.min.js",
      ...["utc", "timezone", "customParseFormat"].map((name) => `plugin/${name}.js`),
    ]) {
      cpSync(ours(`node_modules/dayjs/${file}`), packed.at(`package/${file}`));
    }
    mkdirSync(this.at("vendor"));
    execaSync("tar", ["-czf", this.at("vendor/dayjs.tgz"), "package"], { cwd: packed.path });
  }

  npmInstall() {
    return execa("npm", ["install", "--no-audit", "--no-fund"], { cwd: this.path, env: offline });
  }

  /** Does what the manual says: `init`, then the files of one recipe, exactly as they are printed. */
  async adopt(recipe) {
    await this.run("init");
    const pages = ["connect", "python"].map((name) => readFileSync(ours(`docs/how-to/${name}.md`), "utf8"));
    const section = pages.join("\n## ").split(`## ${recipe}\n`)[1].split("\n##")[0];
    for (const [, text, name] of section.matchAll(/```\w+\n((?:#|\/\/) (sweepgate\.\S+)\n.*?)```/gs)) {
      this.write({ [name]: text });
    }
  }

  run(...words) {
    return this.sweepgate(words, this.env);
  }

  async report(...words) {
    const { stdout, stderr } = await this.run(...words, "--json");
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
}

export function sideEffectsOf(report) {
  return report.groups.filter(({ standing }) => standing === "sideEffect");
}
