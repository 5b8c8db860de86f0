import { basename, dirname, join, relative, sep } from "node:path";
import { stringify } from "yaml";
import { shellWord } from "../core/text/words.ts";
import type { DetectedProject } from "./starter.ts";

const installs = {
  npm: "npm ci",
  pnpm: "corepack enable && pnpm install --frozen-lockfile",
  // Both kinds of Yarn take this flag.
  yarn: "corepack enable && yarn install --frozen-lockfile",
};

/**
 * A GitHub Actions workflow that sweeps each pull request. It runs the project's own Sweepgate by its path: `npx` would
 * fetch whatever the registry has under that name.
 */
export function starterWorkflow(project: DetectedProject, top: string, configFile: string, nodeMajor: number): string {
  const { manager, folder, home = folder } = project.packages;
  const fromTop = (path: string) => relative(top, path).replaceAll(sep, "/");
  const value = (text: string) => stringify(text, { lineWidth: 0 }).trim();
  // pnpm links a package's programs into that package. npm and Yarn link them at the workspace's top.
  const program = fromTop(join(manager === "pnpm" ? home : folder, "node_modules/.bin/sweepgate"));
  const isUsual = dirname(configFile) === top && basename(configFile) === "sweepgate.yaml";
  const sweep = [program, "sweep", ...(isUsual ? [] : ["--config", fromTop(configFile)])].map(shellWord).join(" ");
  const python = ["      - uses: actions/setup-python@v6", "        with:", '          python-version: "3.x"'];
  const lines = [
    "name: Sweepgate",
    "",
    "on: pull_request",
    "",
    "permissions:",
    "  contents: read",
    "",
    "jobs:",
    "  sweep:",
    "    runs-on: ubuntu-latest",
    "    timeout-minutes: 30",
    "    steps:",
    "      - uses: actions/checkout@v6",
    "        with:",
    "          fetch-depth: 0 # the baseline is the merge base, which a shallow clone lacks",
    "          persist-credentials: false",
    "      - uses: actions/setup-node@v6",
    "        with:",
    `          node-version: ${nodeMajor}`,
    ...(project.language === "python" ? python : []),
    "      - name: Install # Sweepgate is a development dependency",
    `        run: ${manager ? installs[manager] : "npm install"}`,
    ...(folder === top ? [] : [`        working-directory: ${value(fromTop(folder))}`]),
    "      - name: Sweep # the sources' files; add --snapshots FILE for the pages of an exported WARC",
    `        run: ${value(`${sweep} --out "$RUNNER_TEMP/sweep"`)}`,
    "      - uses: actions/upload-artifact@v6",
    "        if: ${{ !cancelled() }}",
    "        with:",
    "          name: sweep",
    "          path: ${{ runner.temp }}/sweep",
  ];
  return `${lines.join("\n")}\n`;
}
