import { chmodSync, existsSync, readFileSync, readlinkSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { defaultBaseline } from "../../src/builds/baseline.ts";
import { checkoutBuild } from "../../src/builds/prepare.ts";
import { defaultCandidate, resolveBuild } from "../../src/builds/resolve.ts";
import { UserError } from "../../src/core/model/errors.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, link } from "./support.ts";

const checkout = async (spec, context) => checkoutBuild(await resolveBuild(spec, context), context);
const filesOf = async (spec, context) => Object.keys((await checkout(spec, context)).files).sort();

describe("a commit and its clean working tree", () => {
  test("have one id, with autocrlf, links, exec bits, export-ignore, a submodule and the store", async () => {
    const library = new Folder();
    library.commit("library", { "util.js": "1\n" });
    const origin = new Folder({
      ".gitattributes": "kept.json export-ignore\nraw.csv -text\n",
      "kept.json": "{}\n",
      "raw.csv": "a\r\n",
      "src/한 글.js": "a\nb\n",
      "run.sh": "true\n",
      "snapshots/.gitkeep": "",
    });
    chmodSync(origin.at("run.sh"), 0o755);
    link(origin, "latest.js", "src/한 글.js");
    origin.commit("first");
    origin.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor");
    origin.commit("submodule");
    const clone = new Folder();
    clone.git("-c", "protocol.file.allow=always", "clone", "-c", "core.autocrlf=true", "--recursive", origin.path, ".");
    clone.write({ "snapshots/store.db": "x" });
    expect(clone.read("src/한 글.js")).toBe("a\r\nb\r\n");
    const index = readFileSync(clone.at(".git/index"));

    // Each with its own cache, so that each is really written.
    const builds = [await checkout("HEAD", contextFor(clone)), await checkout(`dir:${clone.path}`, contextFor(clone))];
    expect(builds[1].ref.id).toBe(builds[0].ref.id);
    for (const { root } of builds) {
      const read = (name) => readFileSync(join(root, name), "utf8");
      expect(["src/한 글.js", "raw.csv", "kept.json", "vendor/util.js"].map(read)).toEqual([
        "a\nb\n",
        "a\r\n",
        "{}\n",
        "1\n",
      ]);
      expect(readlinkSync(join(root, "latest.js"))).toBe("src/한 글.js");
      expect(statSync(join(root, "run.sh")).mode & 0o100).toBeTruthy();
      expect(existsSync(join(root, "snapshots"))).toBe(false);
    }
    expect(readFileSync(clone.at(".git/index"))).toEqual(index);
  });

  test("have one id where git does not trust the disk's permissions", async () => {
    const project = new Folder();
    project.commit("first", { "a.js": "1" });
    chmodSync(project.at("a.js"), 0o755);
    const context = contextFor(project);
    const { id } = await resolveBuild("main", context);
    expect((await resolveBuild(`dir:${project.path}`, context)).id).not.toBe(id);
    project.git("config", "core.fileMode", "false");
    expect((await resolveBuild(`dir:${project.path}`, context)).id).toBe(id);
  });

  test("agree on a parser in a subfolder, also from a git hook and when the top is named", async () => {
    const project = new Folder();
    project.commit("first", { "apps/parser/a.js": "1", "lib/b.js": "2" });
    const context = contextFor(project.at("apps/parser"), {}, { GIT_DIR: ".git", GIT_INDEX_FILE: "other" });
    const build = await checkout("main", context);
    expect(build.root).toBe(join(build.top, "apps/parser"));
    expect(build.code).toEqual(["../../lib/b.js", "a.js"]);
    for (const path of [project.at("apps/parser"), project.path]) {
      expect((await resolveBuild(`dir:${path}`, context)).id).toBe(build.ref.id);
    }
  });
});

describe("a folder", () => {
  const files = {
    ".gitignore": "*.log\n",
    "a.js": "1",
    "debug.log": "",
    "snapshots/blob": "",
    "node_modules/x/index.js": "",
    "env/pyvenv.cfg": "",
    "env/lib/x.py": "",
    "out/side-effects.jsonl": "",
    "out/report.json": "",
  };

  test("outside a repository is taken less the store, installs, reports and what git would ignore", async () => {
    const folder = new Folder(files);
    expect(await filesOf(`dir:${folder.path}`, contextFor(folder))).toEqual([".gitignore", "a.js"]);
  });

  test("is copied when resolved, with its edits, new files and deletions", async () => {
    const project = new Folder();
    project.commit("first", { "a.js": "old", "gone.js": "" });
    project.write({ ...files, "gone.js": null, "new.js": "" });
    const context = contextFor(project);
    const ref = await resolveBuild(`dir:${project.path}`, context);
    project.write({ "a.js": "later" });
    const build = await checkoutBuild(ref, context);
    expect(Object.keys(build.files).sort()).toEqual([".gitignore", "a.js", "new.js"]);
    expect(readFileSync(join(build.root, "a.js"), "utf8")).toBe("1");
  });

  test("that its repository ignores stands alone", async () => {
    const project = new Folder();
    project.commit("first", { ".gitignore": "old\n", "package.json": "{}", "old/a.js": "" });
    expect(await filesOf(`dir:${project.at("old")}`, contextFor(project))).toEqual(["a.js"]);
  });

  test("shows an edit that keeps a file's size and date", async () => {
    const folder = new Folder();
    const context = contextFor(folder);
    const idWith = async (text) => {
      utimesSync(folder.write({ "a.js": text }).at("a.js"), 1000, 1000);
      return (await resolveBuild(`dir:${folder.path}`, context)).id;
    };
    // Files that were saved just now are never remembered.
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    const ids = [await idWith("1"), await idWith("2"), await idWith("1")];
    clock.mockRestore();
    expect(ids[1]).not.toBe(ids[0]);
    expect(ids[2]).toBe(ids[0]);
  });
});

test("codeId follows data, installed packages and the build step, but not intents", async () => {
  const folder = new Folder({ "a.js": "1" });
  const context = contextFor(folder);
  const after = (files) => resolveBuild(`dir:${folder.write(files).path}`, context);
  const first = await after({});
  const withIntents = await after({ "fix.intents.yaml": "intents: []" });
  expect(withIntents.id).not.toBe(first.id);
  expect(withIntents.codeId).toBe(first.codeId);
  const refs = [first, await after({ "rates.json": "{}" })];
  refs.push(await after({ "node_modules/x/index.js": "", "node_modules/.package-lock.json": "1" }));
  refs.push(await after({ "node_modules/.package-lock.json": "2" }));
  context.parser.build = "true";
  refs.push(await after({}));
  expect(new Set(refs.map(({ codeId }) => codeId)).size).toBe(5);
});

test("a spec that names nothing says the way out, and is never an option", async () => {
  const project = new Folder();
  project.commit("first", { "a.js": "1" });
  const context = contextFor(project);
  for (const [spec, message] of [
    ["mian", /no revision "mian".*\nName a branch/],
    [`--output=${project.at("written")}`, /no revision/],
    ["main\nmain", /no revision/],
    ["", /no revision/],
    [project.path, /write dir:/],
    [`dir:${project.at("a.js")}`, /no folder at/],
    ["npm:--registry=x", /names no package/],
    ["npm:a@file:..", /names no package/],
    ["npm:a@--global", /names no package/],
  ]) {
    const error = await resolveBuild(spec, context).catch((error) => error);
    expect(error, spec).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  }
  expect(existsSync(project.at("written"))).toBe(false);
  await expect(resolveBuild("main", contextFor(new Folder()))).rejects.toThrow(/not in a git repository.*dir:OLD/);
});

test("the default baseline is the merge base with the default branch, or the pull request's", async () => {
  const origin = new Folder();
  const first = origin.commit("first", { "a.js": "1" });
  origin.git("branch", "release");
  origin.git("switch", "--create", "trunk");
  const fork = origin.commit("second");
  origin.git("branch", "fix");
  origin.commit("third");
  const clone = new Folder();
  clone.git("clone", origin.path, ".");
  clone.git("switch", "fix");
  clone.commit("fix");
  expect(await defaultBaseline(contextFor(clone))).toMatchObject({ commit: fork });
  expect(await defaultBaseline(contextFor(clone, {}, { GITHUB_BASE_REF: "release" }))).toMatchObject({ commit: first });
  expect((await resolveBuild("release", contextFor(clone))).origin.commit).toBe(first);
  clone.git("switch", "trunk");
  clone.commit("not pushed");
  expect(await defaultBaseline(contextFor(clone))).toMatchObject({ commit: origin.git("rev-parse", "HEAD") });
  expect(await defaultBaseline(contextFor(origin))).toMatchObject({ commit: first });

  const shallow = new Folder();
  shallow.git("clone", "--depth=1", "--branch=fix", `file://${origin.path}`, ".");
  await expect(defaultBaseline(contextFor(shallow))).rejects.toThrow(/git fetch --unshallow.*fetch-depth: 0/);
  shallow.git("fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*");
  expect(await defaultBaseline(contextFor(shallow))).toMatchObject({ commit: first });
});

test("the default candidate is the working tree, by its short name", () => {
  expect(defaultCandidate(contextFor(process.cwd()))).toBe("dir:.");
  expect(defaultCandidate(contextFor(join(process.cwd(), "a")))).toBe("dir:a");
  expect(() => defaultCandidate(contextFor("git@host:a.git"))).toThrow(/no working tree/);
});
