import { basename, dirname, join, relative, sep } from "node:path";
import { stringify } from "yaml";
import { packageLists } from "../core/model/python.ts";
import { shellWord } from "../core/text/words.ts";
import type { DetectedProject } from "./starter.ts";

const installs = {
  npm: "npm ci",
  pnpm: "corepack enable && pnpm install --frozen-lockfile",
  // Both kinds of Yarn take this flag. Plug'n'Play would leave no program to run.
  yarn: "corepack enable && YARN_NODE_LINKER=node-modules yarn install --frozen-lockfile",
  bun: "bun install --frozen-lockfile",
};
const firstNodeWithoutCorepack = 25;

export interface WorkflowOptions {
  /** The top of the repository. */
  top: string;
  configFile: string;
  nodeMajor: number;
  /** The daemon that sweeps, on its own pages. */
  remote?: string;
}

/**
 * A GitHub Actions workflow that sweeps each pull request. It runs the project's own Sweepgate by its path: `npx` would
 * fetch whatever the registry has under that name.
 */
export function starterWorkflow(project: DetectedProject, options: WorkflowOptions): string {
  const { top, configFile, nodeMajor, remote } = options;
  const { manager, folder, home = folder } = project.packages;
  const fromTop = (path: string) => relative(top, path).replaceAll(sep, "/");
  const install = manager ? installs[manager] : "npm install";
  const needsCorepack = install.startsWith("corepack") && nodeMajor >= firstNodeWithoutCorepack;
  // pnpm and Bun link a package's programs into that package. npm and Yarn link them at the workspace's top.
  const program = fromTop(join(manager === "pnpm" || manager === "bun" ? home : folder, "node_modules/.bin/sweepgate"));
  const isUsual = dirname(configFile) === top && basename(configFile) === "sweepgate.yaml";
  const sweep = [program, "sweep", ...(isUsual ? [] : ["--config", fromTop(configFile)])].map(shellWord).join(" ");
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
    "          submodules: recursive",
    "          persist-credentials: false",
    "      - uses: actions/setup-node@v6",
    "        with:",
    `          node-version: ${nodeMajor}`,
    "          package-manager-cache: false # a pull request's code runs here, and must not fill a shared cache",
    ...(manager === "bun" ? ["      - uses: oven-sh/setup-bun@v2"] : []),
    ...(project.language === "python" ? pythonSteps(project) : []),
    "      - name: Install # Sweepgate is a development dependency",
    `        run: ${needsCorepack ? "npm install --global corepack && " : ""}${install}`,
    ...(folder === top ? [] : [`        working-directory: ${value(fromTop(folder))}`]),
    ...sweepSteps(`${sweep} --out "$RUNNER_TEMP/sweep"`, remote),
    "      - uses: actions/upload-artifact@v6",
    "        if: ${{ !cancelled() }}",
    "        with:",
    "          name: sweep",
    "          path: ${{ runner.temp }}/sweep",
  ];
  return `${lines.join("\n")}\n`;
}

/** Each build installs its own packages, so the runner needs only a Python and the installer. */
function pythonSteps({ requirements }: DetectedProject): string[] {
  const [installer] = packageLists.find(({ file }) => file === requirements)?.command.split(" ") ?? [];
  return [
    "      - uses: actions/setup-python@v6",
    "        with:",
    '          python-version: "3.x" # name the version that your scraper runs on',
    ...(installer && installer !== "python3" ? [`      - run: pipx install ${installer}`] : []),
  ];
}

/** GitHub gives no secrets to a fork or to Dependabot, so their pull requests are swept on the sources' files. */
function sweepSteps(sweep: string, remote: string | undefined): string[] {
  const run = (command: string) => `        run: ${value(command)}`;
  if (remote === undefined) {
    return [
      "      - name: Sweep # the sources' files; add --snapshots FILE for the pages of an exported WARC",
      run(sweep),
    ];
  }
  const hasSecrets =
    "github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'";
  const builds = '--baseline "$(git merge-base "$CANDIDATE" "origin/$GITHUB_BASE_REF")" --candidate "$CANDIDATE"';
  return [
    "      - name: Sweep on the daemon's pages",
    "        id: remote",
    `        if: ${hasSecrets}`,
    "        env:",
    "          SWEEPGATE_TOKEN: ${{ secrets.SWEEPGATE_TOKEN }} # from: sweepgate tokens add ci --scope sweep",
    "          CANDIDATE: ${{ github.event.pull_request.head.sha }}",
    run(`${sweep} --remote ${shellWord(remote)} ${builds}`),
    "      - name: Sweep the sources' files # for a pull request that gets no secrets",
    "        if: steps.remote.outcome == 'skipped'",
    run(sweep),
  ];
}

function value(text: string): string {
  return stringify(text, { lineWidth: 0 }).trim();
}
