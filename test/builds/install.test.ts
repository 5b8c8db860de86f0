import { existsSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { prepareBuild } from "../../src/builds/prepare.ts";
import { resolveBuild } from "../../src/builds/resolve.ts";
import { BuildError, UserError } from "../../src/core/model/errors.ts";
import { isRunning } from "../runner/support.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, entriesOn, exported, inProcess, link, pathWith, prepared, serve, tarball } from "./support.ts";

const json = JSON.stringify;

test.each(["npm", "pnpm", "yarn", "berry"])(
  "%s: one install serves two commits, each with its own workspace",
  async (manager) => {
    const project = new Folder({
      ".gitignore": "node_modules\n.yarn\n",
      "package.json": json({ name: "top", private: true, workspaces: ["packages/*"] }),
      "dep.tgz": tarball("dep", "1.0.0", { postinstall: "exit 1" }),
      "packages/shared/package.json": json({ name: "shared", version: "1.0.0" }),
      "packages/shared/index.js": 'module.exports = "old"',
      "packages/parser/index.js": 'module.exports = require("shared") + " " + require("dep")',
      "packages/parser/package.json": json({
        name: "parser",
        version: "1.0.0",
        dependencies: { shared: manager === "pnpm" ? "workspace:*" : "1.0.0" },
        devDependencies: { dep: "file:../../dep.tgz" },
      }),
      ...(manager === "pnpm" && { "pnpm-workspace.yaml": "packages: [packages/*]" }),
    });
    const context = contextFor(
      project.at("packages/parser"),
      {},
      { PATH: pathWith(manager), YARN_ENABLE_TELEMETRY: "0" },
    );
    const [program, ...words] =
      manager === "berry" ? ["yarn", "--mode=skip-build"] : [manager, "install", "--ignore-scripts"];
    const env = { ...context.environment, YARN_NODE_LINKER: "node-modules" };
    execaSync(program, words, { cwd: project.path, env, extendEnv: false });
    project.commit("old");
    project.commit("new", { "packages/shared/index.js": 'module.exports = "new"' });
    project.write({ "packages/shared/index.js": 'module.exports = "edited"' });

    context.environment.NODE_ENV = "production";
    const builds = [await prepared("HEAD~", context), await prepared("HEAD", context)];
    builds.push(await prepared(`dir:${project.path}`, context));
    project.write({ "packages/shared/index.js": 'module.exports = "live"' });
    expect(builds.map(exported)).toEqual(["old dep 1.0.0", "new dep 1.0.0", "edited dep 1.0.0"]);
    expect(entriesOn("installs", context)).toHaveLength(1);
  },
);

test("a file: dependency that is copied is never shared with a build in which it differs", async () => {
  const project = new Folder({
    "package.json": json({ dependencies: { local: "file:vendor/local" } }),
    "yarn.lock": '# yarn lockfile v1\n\n"local@file:vendor/local":\n  version "1.0.0"\n',
    "index.js": 'module.exports = require("local")',
    "vendor/local/package.json": json({ name: "local", version: "1.0.0" }),
  });
  const context = contextFor(project, {}, { PATH: pathWith("yarn") });
  for (const value of ["old", "new"]) {
    project.commit(value, { "vendor/local/index.js": `module.exports = "${value}"` });
    expect(exported(await prepared("HEAD", context))).toBe(value);
  }
});

test("a subfolder with no lockfile installs for itself, and a build step's edit of a package stays its own", async () => {
  const project = new Folder({
    "package.json": json({ dependencies: { missing: "1" } }),
    "package-lock.json": "{}",
    "parser/package.json": json({ dependencies: { dep: "file:dep.tgz" } }),
    "parser/dep.tgz": tarball("dep", "1.0.0"),
    "parser/index.js": 'module.exports = require("dep")',
  });
  const context = contextFor(project.at("parser"), { build: "cat patch >> node_modules/dep/index.js" });
  for (const mark of ["a", "b"]) {
    project.commit(mark, { "parser/patch": ` + "${mark}"` });
    expect(exported(await prepared("HEAD", context))).toBe(`dep 1.0.0${mark}`);
  }
  expect(entriesOn("installs", context)).toHaveLength(1);
});

describe("a folder's own node_modules", () => {
  const files = {
    "package.json": json({ dependencies: { dep: "1" } }),
    "index.js": 'module.exports = require("dep")',
    "node_modules/dep/index.js": 'module.exports = "own"',
    "node_modules/.package-lock.json": "1",
  };
  const install = "mkdir node_modules && echo 'module.exports = \"installed\"' > node_modules/dep.js";

  const npmLock = (name, version) => json({ packages: { [`node_modules/${name}`]: { version } } });
  test.each([
    ["own", {}],
    ["installed", { "package.json": json({ dependencies: { dep: "^1.2.0" } }) }],
    [
      "own",
      { "package-lock.json": npmLock("deep", "1.0.0"), "node_modules/.package-lock.json": npmLock("deep", "1.0.0") },
    ],
    [
      "installed",
      { "package-lock.json": npmLock("deep", "1.0.1"), "node_modules/.package-lock.json": npmLock("deep", "1.0.0") },
    ],
    ["own", { "yarn.lock": 'dep@1:\n  version "1.1.0"\n' }],
    ["installed", { "yarn.lock": 'dep@1:\n  version "1.2.0"\n\nother@1:\n  version "1.1.0"\n' }],
    ["installed", { "pnpm-lock.yaml": "packages:\n\n  dep@1.2.0:\n" }],
  ])("serve only if they are what its files ask for: %s with %j", async (expected, edits) => {
    const folder = new Folder({ ...files, "node_modules/dep/package.json": json({ version: "1.1.0" }), ...edits });
    const context = contextFor(folder, { install, adapter: "/adapter.mjs" });
    expect(exported(await prepareBuild(await resolveBuild(`dir:${folder.path}`, context), context))).toBe(expected);
  });

  test("serve until they change, and then the build installs for itself", async () => {
    const folder = new Folder(files);
    const context = contextFor(folder, { install, adapter: "/adapter.mjs" });
    const ref = await resolveBuild(`dir:${folder.path}`, context);
    expect(exported(await prepareBuild(ref, context))).toBe("own");
    folder.write({ "node_modules/.package-lock.json": "2" });
    expect(exported(await prepareBuild(ref, context))).toBe("installed");
  });

  test("give a package the copy of its workspace peer", async () => {
    const folder = new Folder({
      ...files,
      "node_modules/dep/package.json": json({ peerDependencies: { "@acme/core": "*" } }),
      "node_modules/dep/index.js": 'module.exports = require("@acme/core")',
      "core/index.js": 'module.exports = "copied"',
    });
    link(folder, "node_modules/@acme/core", folder.at("core"));
    const build = await prepared(`dir:${folder.path}`, contextFor(folder));
    folder.write({ "core/index.js": 'module.exports = "live"' });
    expect(exported(build)).toBe("copied");
  });

  test("lend their programs to the build step, which writes nothing into the folder", async () => {
    const folder = new Folder({ ...files, "node_modules/.cache/old": "" });
    link(folder, "node_modules/dep/cli", process.execPath);
    link(folder, "node_modules/.bin/compile", "../dep/cli");
    const build = "compile --version > built && mkdir -p node_modules/.cache && touch node_modules/.cache/new";
    const { root } = await prepared(`dir:${folder.path}`, contextFor(folder, { build }));
    expect(readFileSync(join(root, "built"), "utf8")).toContain(process.version);
    expect(["built", "node_modules/.cache/new"].filter((name) => existsSync(folder.at(name)))).toEqual([]);
  });

  test("may not lie above the cache", async () => {
    const folder = new Folder(files);
    const context = contextFor(folder, {}, { SWEEPGATE_CACHE: folder.at(".cache") });
    await expect(prepared(`dir:${folder.path}`, context)).rejects.toThrow(/Set SWEEPGATE_CACHE to a folder outside/);
  });
});

describe("a step that fails", () => {
  const failure = async (parser, files = { "a.js": "" }, environment = {}) => {
    const folder = new Folder(files);
    return prepared(`dir:${folder.path}`, contextFor(folder, parser, environment)).catch((error) => error);
  };

  test("shows the end of its output, sees no secret, and is tried anew", async () => {
    const folder = new Folder({ "a.js": "" });
    const mended = new Folder().at("mended");
    const build = `seq 100; echo "[$SWEEPGATE_TOKEN$SHOP_KEY$PLAIN] hunter22"; test -f ${mended}`;
    const environment = { SWEEPGATE_TOKEN: "a", SHOP_KEY: "b", PLAIN: "c" };
    const context = contextFor(folder, { build, hiddenVariables: ["SHOP_KEY"] }, environment);
    context.variables = { NPM_TOKEN: "hunter22" };
    const error = await prepared(`dir:${folder.path}`, context).catch((error) => error);
    expect(error).toBeInstanceOf(BuildError);
    expect(error.message).toContain("  100\n  [c] ${NPM_TOKEN}\n");
    expect(error.message).not.toMatch(/hunter22|^ {2}50$/m);
    expect(entriesOn("prepared", context)).toEqual([]);
    symlinkSync(folder.at("a.js"), mended);
    expect((await prepared(`dir:${folder.path}`, context)).code).toEqual(["a.js"]);
  });

  test.each([
    [{ build: "no-such-compiler" }, BuildError],
    [{ build: "echo 'a.ts: Cannot find name ECONNRESET'; exit 2" }, BuildError],
    [{ build: "echo 'cp: No space left on device'; exit 1" }, UserError],
    [{ build: "kill -9 $$" }, UserError],
    [{ install: "PATH= pnpm install" }, UserError],
  ])("%j is the fault of the build or of the machine", async (parser, kind) => {
    expect((await failure(parser)).constructor).toBe(kind);
  });

  test.each([
    ["by itself", "exit 1", /exited with 1/],
    ["when we are told to stop", "kill $PPID; wait", /stopped from outside/],
  ])("%s leaves no process behind", async (_, ending, message) => {
    const [folder, notes] = [new Folder({ "a.js": "" }), new Folder()];
    const build = `sleep 300 > /dev/null 2>&1 & echo $! > ${notes.at("pid")}; ${ending}`;
    const script = `
      process.once("SIGTERM", () => {});
      await prepareBuild(await resolveBuild("dir:${folder.path}", context), context);`;
    const { stderr } = await inProcess(contextFor(folder, { build }), script).catch((error) => error);
    expect(stderr).toMatch(message);
    await expect.poll(() => isRunning(Number(notes.read("pid")))).toBe(false);
  });

  test("is the machine's when its Yarn is too old for the lockfile", async () => {
    const files = { "package.json": json({ dependencies: { dep: "1" } }), "yarn.lock": "__metadata:\n  version: 8\n" };
    const error = await failure({}, files, { PATH: pathWith("yarn") });
    expect([error.constructor, error.message]).toEqual([UserError, expect.stringContaining("needs Yarn 2 or later")]);
  });

  test("is the machine's when the registry is down, and the build's when it lacks the package", async () => {
    let status = 503;
    const host = await serve((_, response) => response.writeHead(status).end("{}"));
    const online = {
      npm_config_offline: "false",
      npm_config_registry: `http://${host}`,
      npm_config_fetch_retries: "0",
    };
    const files = { "package.json": json({ dependencies: { dep: "1" } }) };
    expect((await failure({}, files, online)).constructor).toBe(UserError);
    status = 404;
    expect((await failure({}, files, online)).constructor).toBe(BuildError);
  });
});

test("an npm: build is pinned to a version of the project's own registry, and runs no script", async () => {
  const name = "@acme/parser";
  const host = await serve(({ url }, response) => {
    const [, packed] = /^\/(.*)\.tgz$/.exec(url) ?? [];
    if (packed) return response.end(tarball(name, packed, { postinstall: "exit 1" }));
    const published = ["1.10.0", "1.9.0", "2.0.0"];
    const versions = published.map((version) => [
      version,
      { name, version, dist: { tarball: `http://${host}/${version}.tgz` } },
    ]);
    response.end(json({ name, "dist-tags": { latest: "2.0.0" }, versions: Object.fromEntries(versions) }));
  });
  const project = new Folder({ ".npmrc": `@acme:registry=http://${host}` });
  const nowhere = await serve((_, response) => response.writeHead(404).end());
  const context = contextFor(project, {}, { npm_config_offline: "false", npm_config_registry: `http://${nowhere}` });
  const { root, ref, code } = await prepared(`npm:${name}@^1`, context);
  expect(ref.origin).toEqual({ kind: "npm", name, version: "1.10.0" });
  expect(readFileSync(join(root, "node_modules", name, "index.js"), "utf8")).toContain("1.10.0");
  expect([realpathSync(root), code]).toEqual([root, []]);
  expect((await resolveBuild(`npm:${name}`, context)).origin.version).toBe("2.0.0");
  await expect(resolveBuild(`npm:${name}@3.0.0`, context)).rejects.toThrow(/has no @acme\/parser@3.0.0.*npm view/);
});
