import { expect, test } from "vitest";
import { uninstalledRequirements } from "../../src/code/requirements.ts";
import { Folder } from "../support/folder.ts";

const project = (version, rest = "") =>
  `[project]\nversion = "${version}"\ndependencies = [\n  "httpx[h2]",\n  ${rest}\n]\n`;
const lock = (version) => `[[package]]\nname = "Py_Money"\nversion = "${version}"\n`;
const pipenv = (version, tool = 1) =>
  JSON.stringify({ _meta: { tool }, default: { "py-money": { version: `==${version}` } }, develop: { tool } });
const ownVenv = { install: undefined, command: ".venv/bin/python -m sweepgate a.py" };
const pip = { install: "python3 -m venv .venv && .venv/bin/pip install ." };

// The last two columns: the version that each build got, and whether the list then went unread.
test.each([
  ["requirements.txt", "lxml==5", "lxml==6", {}, [], true],
  ["requirements.txt", "lxml==5", "\ufeff# For speed\r\nlxml==5\r\n", {}, [], false],
  ["requirements.txt", "py-money==1.0", "py-money==2.00", { install: "make venv" }, ["1", "2"], false],
  ["requirements.txt", "py-money==1.0", "py-money==2.0", { install: "make venv" }, ["1", "1"], true],
  ["requirements-dev.txt", "ruff==1", "ruff==2", {}, [], false],
  ["pyproject.toml", project(1, '"lxml<6"'), project(1, '"lxml<7"'), {}, [], true],
  ["pyproject.toml", project(1, '"lxml<6"'), project(1, '"lxml<7"'), pip, [], false],
  ["pyproject.toml", project(1), project(2), {}, [], false],
  [
    "pyproject.toml",
    '[tool.poetry.dependencies]\n\nlxml = "5"',
    '[tool.poetry.dependencies]\n\nlxml = "6"',
    {},
    [],
    true,
  ],
  ...["uv.lock", "poetry.lock", "pdm.lock"].flatMap((name) => [
    [name, lock("1.0"), lock("2.0"), pip, ["2", "2"], true],
    [name, lock("1.0"), lock("2.0"), pip, ["1", "3"], true],
    [name, lock("1.0"), lock("2.0"), ownVenv, [], false],
  ]),
  ["uv.lock", "a", "b", { command: "uv run python -m sweepgate a.py" }, [], false],
  ["poetry.lock", "a", "b", { command: "poetry run python -m sweepgate a.py" }, [], true],
  ["poetry.lock", lock("1.0"), lock("2.0"), { install: "poetry install" }, ["2", "2"], true],
  ["Pipfile.lock", pipenv("1.0"), pipenv("2.0"), pip, ["2", "2"], true],
  ["Pipfile.lock", pipenv("1.0"), pipenv("2.0"), ownVenv, ["1", "2"], false],
  ["Pipfile", '[packages]\na = "*"\n\n[dev-packages]\nb = "1"', '[packages]\na = "*"\n\n[dev-packages]', {}, [], false],
  ["Pipfile.lock", pipenv("1.0"), pipenv("1.0", 2), {}, [], false],
])("%s from %j to %j with %j and %j goes unread: %s", async (name, before, after, parser, versions, isUnread) => {
  const build = (text) => {
    const { path } = new Folder({ [name]: text });
    return { root: path, top: path, files: { [name]: text }, code: [], data: [name] };
  };
  const settings = { command: "python3 -m sweepgate a.py", install: "", ...parser };
  const [baseline = [], candidate = []] = versions.map((version) => [["py-money", version]]);
  const builds = { baseline: build(before), candidate: build(after) };
  const unread = await uninstalledRequirements(builds, settings, async () => ({ baseline, candidate }));
  expect(unread).toEqual(isUnread ? [name] : []);
});
