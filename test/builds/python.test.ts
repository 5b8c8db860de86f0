import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { UserError } from "../../src/core/model/errors.ts";
import { sha256 } from "../../src/core/model/hash.ts";
import { Folder } from "../support/folder.ts";
import { packageIndex } from "../support/wheels.ts";
import { contextFor, prepared } from "./support.ts";

const index = await packageIndex();
index.publish("1.0", "VERSION = 1");
index.publish("2.0", "VERSION = 2");
const command = ".venv/bin/python -m sweepgate adapter.py";
const project = (wanted) =>
  `[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["${wanted}"]\n`;

function inIndex(folder, environment = index.env) {
  return contextFor(folder, { command }, environment);
}

const manifests = {
  poetry: (url) => ({
    "pyproject.toml": `[tool.poetry]\nname = "shop"\nversion = "1"\ndescription = ""\nauthors = []
[tool.poetry.dependencies]\npython = "^3.9"\nmoney = "*"\n[[tool.poetry.source]]\nname = "own"\nurl = "${url}"\ndefault = true\n`,
  }),
  pdm: (url) => ({
    "pyproject.toml": `${project("money")}[[tool.pdm.source]]\nname = "pypi"\nurl = "${url}"\nverify_ssl = false\n`,
  }),
  pipenv: (url) => ({
    Pipfile: `[[source]]\nname = "own"\nurl = "${url}"\nverify_ssl = false\n[packages]\nmoney = "*"\n`,
  }),
};

/** Written here, since `pipenv lock` is slow. */
function pipenvLock({ url, hashOf }) {
  const _meta = { requires: {}, sources: [{ name: "own", url, verify_ssl: false }] };
  const hash = { sha256: sha256(JSON.stringify({ _meta, default: { money: "*" }, develop: {} })) };
  const money = { hashes: [`sha256:${hashOf("1.0")}`], index: "own", version: "==1.0" };
  return JSON.stringify({ _meta: { ..._meta, hash, "pipfile-spec": 6 }, default: { money }, develop: {} });
}

// uv has a whole sweep, in test/jobs/sweep/python.test.ts.
test.each(Object.keys(manifests))("%s installs what its lockfile says, though a newer version is out", async (tool) => {
  const own = await packageIndex();
  own.publish("1.0", "VERSION = 1");
  const folder = new Folder({ ...manifests[tool](own.url), ".gitignore": ".venv\n.pdm*\n" });
  if (tool === "pipenv") folder.write({ "Pipfile.lock": pipenvLock(own) });
  else await execa(tool, ["lock"], { cwd: folder.path, env: own.env, extendEnv: false });
  folder.commit("Lock");
  own.publish("2.0", "VERSION = 2");

  const active = new Folder();
  const { root } = await prepared("HEAD", inIndex(folder, { ...own.env, VIRTUAL_ENV: active.path }));
  const { stdout } = await execa(join(root, ".venv/bin/python"), ["-c", "import money; print(money.VERSION)"]);
  expect([stdout, own.refused]).toEqual(["1", []]);
});

test("a member of a uv workspace gets the virtualenv that is made above it", async () => {
  const folder = new Folder({
    "pyproject.toml": `[tool.uv.workspace]\nmembers = ["shop"]\n[[tool.uv.index]]\nurl = "${index.url}"\ndefault = true\n`,
    "shop/pyproject.toml": project("money<2"),
  });
  await execa("uv", ["lock"], { cwd: folder.path, env: index.env, extendEnv: false });
  folder.commit("Lock");
  const context = inIndex(folder);
  const { root } = await prepared("HEAD", { ...context, parser: { ...context.parser, repo: folder.at("shop") } });
  expect((await execa(join(root, ".venv/bin/python"), ["-c", "import money; print(money.VERSION)"])).stdout).toBe("1");
});

test.each([
  ["uv.lock", "Install uv (`pipx install uv`), then rerun."],
  ["Pipfile.lock", "Install pipenv (`pipx install pipenv`), then rerun."],
  ["requirements.txt", "Install Python 3.9 or later"],
])("with %s and no installer, the fault is the machine's", async (file, wayOut) => {
  const folder = new Folder();
  folder.commit("Lock", { [file]: "unseen" });
  const onlyGit = new Folder();
  await execa("sh", ["-c", `ln -s "$(command -v git)" "${onlyGit.path}"`]);
  const error = await prepared("HEAD", inIndex(folder, { PATH: onlyGit.path })).catch((error) => error);
  expect(error.constructor).toBe(UserError);
  expect(error.message).toContain(wayOut);
});
