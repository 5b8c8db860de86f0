import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { uninstalledRequirements } from "../../../src/code/requirements.ts";
import { cli, Folder } from "../../support/folder.ts";
import { offline, pathWithSoup, Scraper } from "./support.ts";

test("the Python example's README runs as it is printed", async () => {
  const example = new Scraper("examples/python-shop");
  const programs = new Folder({
    sweepgate: `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n`,
    gitconfig: "[user]\nname = test\nemail = test@example.invalid\n",
  });
  chmodSync(programs.at("sweepgate"), 0o755);
  const env = {
    ...offline,
    PATH: programs.path + delimiter + pathWithSoup(),
    GIT_CONFIG_GLOBAL: programs.at("gitconfig"),
  };
  const [, script] = /```sh\n(.*?)```/s.exec(example.read("README.md"));
  const { stdout } = await execa("sh", ["-c", script], { cwd: example.path, env });
  expect(stdout).toMatch(
    /3 records\..*\nFAIL {2}1 of 3 records changed.*\nPASS {2}1 of 3 records changed, all intended/s,
  );
});

const project = (version, rest = "") =>
  `[project]\nversion = "${version}"\ndependencies = [\n  "httpx[h2]",\n  ${rest}\n]\n`;

test.each([
  ["requirements.txt", "lxml==5", "lxml==6", {}, true],
  ["requirements.txt", "lxml==5", "# For speed\r\nlxml==5\r\n", {}, false],
  ["requirements-dev.txt", "ruff==1", "ruff==2", {}, false],
  ["pyproject.toml", project(1, '"lxml<6"'), project(1, '"lxml<7"'), {}, true],
  ["pyproject.toml", project(1), project(2), {}, false],
  ["pyproject.toml", '[tool.poetry.dependencies]\n\nlxml = "5"', '[tool.poetry.dependencies]\n\nlxml = "6"', {}, true],
  ["requirements.txt", "lxml==5", "lxml==6", { install: "make venv" }, false],
  ["uv.lock", "a", "b", { command: "uv run python -m sweepgate a.py" }, false],
])("%s from %j to %j with %j goes unseen: %s", (name, before, after, parser, isUnseen) => {
  const build = (text) => {
    const { path } = new Folder({ [name]: text });
    return { root: path, top: path, files: { [name]: text }, code: [], data: [name] };
  };
  const settings = { command: "python3 -m sweepgate a.py", install: "", ...parser };
  expect(uninstalledRequirements(build(before), build(after), settings)).toEqual(isUnseen ? [name] : []);
});
