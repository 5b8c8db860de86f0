import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { prepareBuild } from "../../src/builds/prepare.ts";
import { resolveBuild } from "../../src/builds/resolve.ts";
import { Folder } from "../support/folder.ts";

const ours = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** A machine of its own: an empty home and cache, and no registry. */
export function contextFor(repo, parser = {}, environment = {}) {
  const home = new Folder();
  const path = repo.path ?? repo;
  return {
    parser: { repo: path, key: [], hiddenVariables: [], ...parser },
    store: repo.path ? repo.at("snapshots") : home.at("snapshots"),
    variables: {},
    environment: {
      PATH: process.env.PATH,
      HOME: home.path,
      SWEEPGATE_CACHE: home.at("cache"),
      npm_config_offline: "true",
      ...environment,
    },
  };
}

/** A PATH on which `yarn` and `pnpm` are our development dependencies. */
export function pathWith(manager) {
  const [name, script] = {
    npm: ["unused", "pnpm/bin/pnpm.cjs"],
    pnpm: ["pnpm", "pnpm/bin/pnpm.cjs"],
    yarn: ["yarn", "yarn/bin/yarn.js"],
    berry: ["yarn", "@yarnpkg/cli-dist/bin/yarn.js"],
  }[manager];
  const programs = new Folder();
  symlinkSync(ours(`node_modules/${script}`), programs.at(name));
  return [programs.path, process.env.PATH].join(delimiter);
}

export async function prepared(spec, context) {
  return prepareBuild(await resolveBuild(spec, context), context);
}

/** What a build's index.js exports. */
export function exported(build) {
  return execaSync(process.execPath, ["--print", 'require("./index.js")'], { cwd: build.root, env: { NODE_PATH: "" } })
    .stdout;
}

export function entriesOn(shelf, context) {
  const folder = join(context.environment.SWEEPGATE_CACHE, "builds-1", shelf);
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.includes(".")) : [];
}

export function link(folder, name, target) {
  mkdirSync(join(folder.at(name), ".."), { recursive: true });
  symlinkSync(target, folder.at(name));
}

export function tarball(name, version, scripts = {}) {
  const folder = new Folder({
    "package/package.json": JSON.stringify({ name, version, scripts }),
    "package/index.js": `module.exports = "${name} ${version}"`,
  });
  return Buffer.from(execaSync("tar", ["-cz", "package"], { cwd: folder.path, encoding: "buffer" }).stdout);
}

/** Serves on loopback until the test ends, and returns the host and port. */
export async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `127.0.0.1:${server.address().port}`;
}

/** Runs code in a process of its own, with `context`, `resolveBuild` and `prepareBuild` in scope. */
export function inProcess(context, code) {
  const script = `
    import { resolveBuild } from ${JSON.stringify(ours("build/builds/resolve.js"))};
    import { prepareBuild } from ${JSON.stringify(ours("build/builds/prepare.js"))};
    const context = ${JSON.stringify(context)};
    ${code}`;
  return execa(process.execPath, ["--input-type=module", "--eval", script]);
}
