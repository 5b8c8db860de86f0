import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../../src/config/config.ts";
import { starterWorkflow } from "../../../src/config/workflow.ts";
import { init } from "../../../src/jobs/setup/init.ts";
import { surveyProject } from "../../../src/jobs/setup/project.ts";
import { Folder } from "../../support/folder.ts";

const repository = (files) => new Folder({ ".git/HEAD": "", ...files });

async function initialised(folder, options = {}, config = "sweepgate.yaml") {
  const result = await init(folder.at(config), options);
  return { ...result, config: await loadConfig(folder.at(config), {}) };
}

test("init, then the command that it ends with, shows a page's records", async () => {
  const folder = new Folder({
    "lib/price.js": "exports.parsePrice = Number;",
    "lib/shop.js": "exports.parseListing = (text) => text.split(' ').map((id) => ({ id }));",
    "page.html": "a b",
  });
  folder.commit("Scrape");
  const { stdout, stderr } = await folder.sweepgate(["init"], { TZ: "America/Sao_Paulo" });
  expect(stderr).toBe("");
  expect(stdout).toMatch(/: sweepgate try FILE_OR_URL$/);
  expect(parse(folder.read("sweepgate.yaml")).timezone).toBe("America/Sao_Paulo");

  const tried = await folder.sweepgate(["try", "page.html"]);
  expect(tried.stdout).toContain('id\n"a"\n"b"\n\n2 records.');
  expect(tried.stdout).toContain("key: [id]");
  expect(folder.git("status", "--short")).toBe("?? .gitignore\n?? sweepgate.adapter.mjs\n?? sweepgate.yaml");
});

test("the config's commented examples are valid", async () => {
  const folder = repository();
  await initialised(folder);
  folder.write({ "sweepgate.yaml": folder.read("sweepgate.yaml").replace(/^ {2}# (?=[ k-])/gm, "  ") });
  const { config } = await initialised(folder);
  expect(config.sources.map(({ id }) => id)).toEqual(["saved", "north-shop"]);
  expect(config.parser.key).toEqual(["id"]);
});

test("it overwrites nothing, and writes only the adapter that a config names", async () => {
  const files = {
    "sweepgate.yaml": "\ufefftimezone: UTC\r\nstore: data/pages\r\nparser: { adapter: check/call.ts }\r\n",
    ".github/workflows/sweepgate.yml": "mine",
  };
  const folder = repository({ ...files, ".gitignore": "dist\r\n.env" });
  expect((await initialised(folder, { ci: true })).files.map(({ did }) => did)).toEqual([
    "kept",
    "wrote",
    "added to",
    "kept",
  ]);
  folder.write({ "check/call.ts": "mine" });
  expect((await initialised(folder, { ci: true })).files.map(({ did }) => did)).toEqual(["kept", "kept", "kept"]);

  for (const [name, text] of Object.entries({ ...files, "check/call.ts": "mine" }))
    expect(folder.read(name)).toBe(text);
  expect(folder.read(".gitignore")).toBe("dist\r\n.env\r\n/data/pages/\r\n");
  expect(existsSync(folder.at("sweepgate.adapter.mjs"))).toBe(false);
});

test("a project's own snapshots folder is neither used nor ignored", async () => {
  const folder = repository({ "snapshots/shop.html": "" });
  expect((await initialised(folder)).config.store).toBe(folder.at(".sweepgate"));
  expect(folder.read(".gitignore")).toBe("/.sweepgate/\n");
});

test.each([
  [{}, "", "python3"],
  [{ "pyproject.toml": "[tool.ruff]\n" }, "", "python3"],
  [{ "pyproject.toml": "[project]\n" }, undefined, ".venv/bin/python"],
  [{ "requirements.txt": "" }, undefined, ".venv/bin/python"],
])("a Python project with %j", async (files, install, python) => {
  const folder = repository({ "package.json": "{}", "src/shop/events.py": "def parse_events(html): ...", ...files });
  const { parser } = (await initialised(folder)).config;
  expect([parser.install, parser.command]).toEqual([install, `${python} -m sweepgate sweepgate.adapter.py`]);
  expect(folder.read("sweepgate.adapter.py")).toMatch(/import_module\("shop.events"\).*\.parse_events\(page.text\)/s);
});

test("a Scrapy project with a Pipfile, whose pyproject.toml only sets up tools", async () => {
  const folder = repository({
    "pyproject.toml": "[tool.black]\n",
    Pipfile: "",
    "Pipfile.lock": "{}",
    "crawler/scrapy.cfg": "\ufeff[settings]\r\ndefault = shop.settings\r\n",
    "crawler/shop/settings.py": 'ITEM_PIPELINES = {\n  "shop.Tidy": 1,\n  # "shop.Old": 2,\n}',
    "crawler/shop/spiders/north.py": 'class North:\n    name = "north"',
  });
  const { config, spider } = await initialised(folder, { ci: true });
  expect([config.parser.install, config.parser.command, spider]).toEqual([
    undefined,
    ".venv/bin/python -m sweepgate sweepgate.adapter.py",
    "north",
  ]);
  expect(folder.read("sweepgate.adapter.py")).toMatch(
    /"shop.Tidy"\nfrom .*\n\nsetup = spiders\(project="crawler"\)\n$/,
  );
  expect(folder.read(".github/workflows/sweepgate.yml")).toContain("- run: pipx install pipenv");
});

const listed = '{ "devDependencies": { "sweepgate": "file:vendor/sweepgate.tgz" } }';

test.each([
  [{ "package.json": listed, "package-lock.json": "" }, "", { run: "npm ci" }, "node_modules/.bin/sweepgate sweep"],
  [
    { "my shop/package.json": listed, "my shop/yarn.lock": "" },
    "my shop/",
    { run: expect.stringContaining("yarn install"), "working-directory": "my shop" },
    "'my shop/node_modules/.bin/sweepgate' sweep --config 'my shop/sweepgate.yaml'",
  ],
  [
    { "apps/a/package.json": listed, "pnpm-lock.yaml": "" },
    "apps/a/",
    { run: expect.stringContaining("pnpm install") },
    "apps/a/node_modules/.bin/sweepgate sweep --config apps/a/sweepgate.yaml",
  ],
  [
    { "package.json": listed, "bun.lock": "" },
    "",
    { run: "bun install --frozen-lockfile" },
    "node_modules/.bin/sweepgate sweep",
  ],
])("the workflow for %j runs the project's own Sweepgate", async (files, subfolder, install, sweep) => {
  const folder = repository(files);
  const { warnings } = await initialised(folder, { ci: true }, `${subfolder}sweepgate.yaml`);
  const { permissions, jobs } = parse(folder.read(".github/workflows/sweepgate.yml"));
  expect(permissions).toEqual({ contents: "read" });
  expect(jobs.sweep.steps[0].with["fetch-depth"]).toBe(0);
  expect(jobs.sweep.steps[1].with["package-manager-cache"]).toBe(false);
  expect(jobs.sweep.steps.some(({ uses }) => uses?.includes("setup-bun"))).toBe("bun.lock" in files);
  expect(jobs.sweep.steps.filter(({ run }) => run)).toEqual([
    { name: "Install", ...install },
    { name: "Sweep", run: `${sweep} --out "$RUNNER_TEMP/sweep"` },
  ]);
  expect(warnings).toEqual([expect.stringContaining("--snapshots")]);
});

test("the workflow's install gives a Plug'n'Play project its programs, also on a Node without corepack", async () => {
  const folder = repository({
    "package.json": '{ "devDependencies": { "sweepgate": "file:vendor" } }',
    "vendor/package.json": '{ "name": "sweepgate", "version": "1.0.0", "bin": "main.js" }',
    "vendor/main.js": "",
    "yarn.lock": "",
    ".yarnrc.yml": "enableTelemetry: false\nenableGlobalCache: false\nglobalFolder: .yarn/global\n",
  });
  const options = { top: folder.path, configFile: folder.at("sweepgate.yaml"), nodeMajor: 25 };
  const { steps } = parse(starterWorkflow(await surveyProject(folder.path), options)).jobs.sweep;
  expect(steps[0].with.submodules).toBe("recursive");
  const [corepack, install] = steps.find(({ name }) => name === "Install").run.split(" && corepack enable && ");
  expect(corepack).toBe("npm install --global corepack");

  const berry = fileURLToPath(new URL("../../../node_modules/@yarnpkg/cli-dist/bin/yarn.js", import.meta.url));
  const shell = (command) => execa("sh", ["-c", command.replace("yarn ", `node ${berry} `)], { cwd: folder.path });
  await shell("yarn install --no-immutable");
  expect(existsSync(folder.at(".pnp.cjs"))).toBe(true);
  await shell(install);
  expect(existsSync(folder.at("node_modules/.bin/sweepgate"))).toBe(true);
});

test("with --remote, the workflow has the daemon sweep the pull request's head, and only that step has the token", async () => {
  const folder = repository({ "package.json": listed });
  expect((await initialised(folder, { ci: true, remote: "https://sweeps.example" })).warnings).toEqual([]);
  const { steps } = parse(folder.read(".github/workflows/sweepgate.yml")).jobs.sweep;
  const [there, other] = steps.filter((step) => JSON.stringify(step).includes("secrets.SWEEPGATE_TOKEN"));
  expect([there.env.CANDIDATE, other]).toEqual(["${{ github.event.pull_request.head.sha }}", undefined]);
  expect(there.run).toMatch(
    /--remote https:\/\/sweeps.example --baseline "\$\(git merge-base .* --candidate "\$CANDIDATE"$/,
  );
  expect(steps[steps.indexOf(there) + 1]).toMatchObject({ if: `steps.${there.id}.outcome == 'skipped'` });
});

test("--ci says what the workflow would lack", async () => {
  expect((await initialised(repository(), { ci: true })).warnings[0]).toMatch(/does not list Sweepgate/);
  const outside = new Folder();
  await expect(initialised(outside, { ci: true })).rejects.toThrow(/git init/);
  expect(existsSync(outside.at("sweepgate.yaml"))).toBe(false);
});
