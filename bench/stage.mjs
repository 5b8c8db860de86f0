// A scratch deployment of the example for the benchmarks: simulated shops, the parser's history, and a store.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { stringify } from "yaml";
import { createHistory, serveShops } from "../examples/kpop-shops/simulator/index.mjs";

export const checkout = fileURLToPath(new URL("..", import.meta.url));

export async function openStage({ cli, ...options }) {
  const stage = new Stage(cli);
  stage.served = await serveShops({ now: new Date(), itemsPerPage: 30, ...options });
  createHistory(stage.repo);
  await execa("npm", ["ci", "--ignore-scripts"], { cwd: stage.repo });
  await stage.capture();
  return stage;
}

export class Stage {
  home = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-bench-")));
  repo = join(this.home, "parser");
  #database = join(this.home, "snapshots/sweepgate.db");

  constructor(cli = join(checkout, "dist/cli/main.js")) {
    this.cli = cli;
  }

  /** Captures the shops as they are served now. `settings` go to every source. */
  async capture(settings = {}) {
    const config = {
      timezone: "Asia/Seoul",
      parser: { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] },
      golden: "parser/golden/golden.yaml",
      capture: { delay: "0s", maxPages: 100 },
      sources: this.served.sources.map((source) => ({ ...source, ...settings })),
    };
    writeFileSync(join(this.home, "sweepgate.yaml"), stringify(config));
    await this.sweepgate(["capture"]);
  }

  remember() {
    copyFileSync(this.#database, `${this.#database}.kept`);
  }

  /** Forgets every outcome since `remember`. Installed builds stay. */
  reset() {
    for (const suffix of ["-wal", "-shm"]) rmSync(this.#database + suffix, { force: true });
    copyFileSync(`${this.#database}.kept`, this.#database);
  }

  sweepgate(words, { env, nodeFlags = [], launcher = [], ...options } = {}) {
    const variables = {
      SWEEPGATE_CACHE: join(this.home, "cache"),
      SWEEPGATE_TOKEN: "a-token-for-the-benchmark",
      ...env,
    };
    const [program, ...command] = [...launcher, process.execPath, ...nodeFlags, this.cli, ...words];
    return execa(program, command, { cwd: this.home, env: variables, ...options });
  }

  /** The report of a command that must end with this verdict: a run that went wrong must not pass for a quick one. */
  async verdict(expected, words, options) {
    const { stdout, stderr } = await this.sweepgate([...words, "--json"], { reject: false, ...options });
    const report = stdout && JSON.parse(stdout);
    if (![expected].flat().includes(report.verdict)) throw new Error(`${words.join(" ")}: ${report.reasons ?? stderr}`);
    return report;
  }

  /** Edits a file of the parser's working tree, from its committed text. */
  async edit(file, from, to) {
    await execa("git", ["checkout", "."], { cwd: this.repo });
    const text = readFileSync(join(this.repo, file), "utf8");
    if (!text.includes(from)) throw new Error(`${file} no longer holds ${from}.`);
    writeFileSync(join(this.repo, file), text.replace(from, to));
  }

  /** The pages as plain files, for the contenders that have no store. */
  writePages() {
    const folder = join(this.home, "pages");
    mkdirSync(folder);
    const index = this.served.shops.flatMap(({ id, platform, now, pages }) =>
      pages.map(({ url, contentType, bytes }, number) => {
        const file = join(folder, `${id}-${number}`);
        writeFileSync(file, bytes());
        return { file, platform, url, now, charset: /charset=(.+)/i.exec(contentType)?.[1] };
      }),
    );
    writeFileSync(join(folder, "index.json"), JSON.stringify(index));
  }

  async close() {
    await this.served?.close();
    rmSync(this.home, { recursive: true, force: true });
  }
}

/** Makes a folder a git repository, with all that it holds in one commit. */
export async function commitAll(folder) {
  const git = (...words) =>
    execa("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", ...words], { cwd: folder });
  await git("init", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--message", "Read the sites");
}

/** Node's flags for a process that writes its `resourceUsage()` to a file as it ends. */
export function notingUsage(file) {
  const note = `process.on("exit", () => process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(file)}, JSON.stringify(process.resourceUsage())))`;
  return ["--import", `data:text/javascript,${encodeURIComponent(note)}`];
}

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
