import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Packages } from "../../../src/builds/packages.ts";
import { sharedVirtualenv } from "../../../src/builds/virtualenv.ts";
import { contextFor, exported, prepared, tarball } from "../../builds/support.ts";
import { Folder } from "../../support/folder.ts";

test("a build is installed without Sweepgate, and a lockfile out of step is named", async () => {
  const downloads = new Folder({ "sweepgate.tgz": tarball("sweepgate", "0.1.0") });
  const manifest = {
    dependencies: { dep: "file:dep.tgz" },
    devDependencies: { sweepgate: `file:${downloads.at("sweepgate.tgz")}` },
  };
  const project = new Folder({
    ".gitignore": "node_modules",
    "package.json": JSON.stringify(manifest),
    "dep.tgz": tarball("dep", "1.0.0"),
    "other.tgz": tarball("other", "1.0.0"),
    "index.js": 'module.exports = require("dep")',
  });
  await execa("npm", ["install", "--offline", "--no-audit", "--cache", downloads.at("cache")], { cwd: project.path });
  project.commit("Adopt Sweepgate");
  downloads.write({ "sweepgate.tgz": null });

  const context = contextFor(project);
  const build = await prepared("HEAD", context);
  expect(exported(build)).toBe("dep 1.0.0");
  expect(readFileSync(join(build.root, "package.json"), "utf8")).toBe(project.read("package.json"));

  project.commit("Forget the lockfile", { "package.json": '{ "dependencies": { "other": "file:other.tgz" } }' });
  await expect(prepared("HEAD", context)).rejects.toThrow("Missing: other@1.0.0 from lock file");
});

async function virtualenvOf(requirements, parser = {}) {
  const folder = new Folder({ "requirements.txt": requirements });
  const packages = new Packages({ top: folder.path, subfolder: "", files: [{ path: "requirements.txt" }] });
  const context = contextFor(folder, {
    install: "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
    command: ".venv/bin/python -m sweepgate adapter.py",
    ...parser,
  });
  return sharedVirtualenv(packages, context.parser.install, folder.path, context);
}

test("a virtualenv is shared only by equal requirements that read none of the build's files", async () => {
  const shared = await virtualenvOf("lxml==5.1 \\\n  --hash=sha256:ab\nhttpx[http2]>=0.27\n");
  expect(shared.folder).toBe(".venv");
  expect(await virtualenvOf("\ufefflxml==5.1 \\\r\n  --hash=sha256:ab\r\nhttpx[http2]>=0.27 # h2\r\n")).toEqual(shared);
  expect((await virtualenvOf("lxml==5.2")).inputs).not.toEqual(shared.inputs);
  for (const line of ["-e .", ".", "-r base.txt", "./shared", "libs/shared", "a @ file:a", "a-1-py3-none-any.whl"]) {
    expect(await virtualenvOf(`lxml\n${line}`), line).toBeUndefined();
  }
  expect(await virtualenvOf("lxml", { build: ".venv/bin/pip install ." })).toBeUndefined();
  expect(await virtualenvOf("lxml", { command: ".venv/bin/scrapy crawl" })).toBeUndefined();
});
