import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { contextFor, exported, prepared, tarball } from "../builds/support.ts";
import { Folder } from "../support/folder.ts";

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
