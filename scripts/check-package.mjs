// Checks the package as a user gets it: packed, installed outside this checkout, and run on this Node and on Node 24.
// It needs the npm registry. Node 24 is the one that NODE_24 names, else one on PATH, else conda-forge gives it.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { freePort } from "./free-port.mjs";

const largestInstallMb = 90;

const checkout = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "sweepgate-package-"));
const installed = join(scratch, "tool/node_modules/sweepgate");
const project = join(scratch, "project");
const token = crypto.randomUUID();
const env = { PATH: process.env.PATH, HOME: scratch, SWEEPGATE_CACHE: join(scratch, "cache"), SWEEPGATE_TOKEN: token };
const inProject = { cwd: project, env, extendEnv: false };
const sweepgate = (node, ...words) =>
  execa(node, [join(scratch, "tool/node_modules/.bin/sweepgate"), ...words], { ...inProject, reject: false });

async function install() {
  const { stdout } = await execa("npm", ["pack", "--json", "--pack-destination", scratch], { cwd: checkout });
  const [{ filename, files }] = JSON.parse(stdout.slice(stdout.search(/^\[/m)));
  const paths = files.map(({ path }) => path);
  const strays = paths.filter((path) => /^(test|examples|src|scripts|snapshots)\/|\.test\.|(^|\/)\.env/.test(path));
  assert.deepEqual(strays, [], "The tarball holds files that users do not need. Correct `files` in package.json.");
  const licences = ["LICENSE", ...["cli", "runner/child", "web"].map((folder) => `dist/${folder}/LICENSES.md`)];
  for (const path of ["python/sweepgate/__main__.py", "schemas/config.json", "types/adapter.d.ts", ...licences]) {
    assert(paths.includes(path), `The tarball lacks ${path}. Correct \`files\` in package.json.`);
  }
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  await execa("npm", ["install", "--prefix", join(scratch, "tool"), ...flags, join(scratch, filename)]);
  await execa("npm", ["ci", "--dry-run", ...flags], { cwd: join(scratch, "tool") });
  checkImports(paths);
  checkScripts();
  return `${filename} installs as ${await checkSize()} MB, with no script, into a lockfile that npm ci takes`;
}

function checkScripts() {
  const { packages } = JSON.parse(readFileSync(join(scratch, "tool/package-lock.json"), "utf8"));
  const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
  assert.deepEqual(scripted, [], `${scripted} would run an install script. See scripts/ship-packages.mjs.`);
  const { scripts } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert(!scripts.prepare, "npm takes a tarball's `prepare` for an install script, and warns of it. Use `prepack`.");
}

async function checkSize() {
  const { stdout } = await execa("du", ["-sk", join(scratch, "tool/node_modules")]);
  const megabytes = Math.ceil((Number.parseInt(stdout, 10) * 1024) / 1e6);
  const wayOut = "Move what can be bundled to devDependencies.";
  assert(megabytes <= largestInstallMb, `An install takes ${megabytes} MB, over ${largestInstallMb}. ${wayOut}`);
  return megabytes;
}

/** The bundler does not follow `createRequire`, which works in this checkout, and may fail for a user on a rare path. */
function checkImports(paths) {
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const path of paths.filter((path) => /^dist\/(?!web\/|node_modules\/).*\.js$/.test(path))) {
    const code = readFileSync(join(installed, path), "utf8");
    for (const [, name] of code.matchAll(
      /(?:^import (?:.* from )?|[ (]import\(|meta\.url\)\((?!"msgpackr))"((?:@[\w-]+\/)?\w[\w:.-]*)/gm,
    )) {
      const isForUsers = name === "sweepgate";
      const isInstalled = name in dependencies || paths.includes(`dist/node_modules/${name}/package.json`);
      assert(isBuiltin(name) || isForUsers || isInstalled, `${path} imports ${name}. Add it to dependencies.`);
    }
  }
}

/** A TypeScript scraper whose second commit changes one price. */
async function writeProject(port) {
  const write = (name, text) => {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  };
  const git = (...words) =>
    execa("git", ["-c", "user.name=check", "-c", "user.email=c@example.invalid", ...words], inProject);
  const parser = (price) =>
    `export function parse(text: string) {\n  return text.split(" ").map((word, id) => ({ id, price: ${price} }));\n}\n`;
  write("pages/list.txt", "900 1,200");
  write("src/parse.ts", parser("Number.parseInt(word)"));
  await git("init", "--quiet");
  const init = await sweepgate(process.execPath, "init");
  assert.equal(init.exitCode, 0, init.stderr);
  const config = readFileSync(join(project, "sweepgate.yaml"), "utf8");
  write("sweepgate.yaml", `${config}  - { id: shop, files: pages/list.txt }\nserver: { port: ${port} }\n`);
  await git("add", "--all");
  await git("commit", "--message", "Read prices");
  write("src/parse.ts", parser('Number(word.replace(",", ""))'));
  await git("commit", "--all", "--message", "Read commas");
}

function checkReport({ verdict, counts, proof }) {
  const found = { verdict, sideEffects: counts.sideEffects, linesRun: proof.changedLines?.run };
  assert.deepEqual(found, { verdict: "fail", sideEffects: 1, linesRun: 1 });
}

async function sweepOn(node) {
  const { exitCode, stdout, stderr } = await sweepgate(node, "sweep", "--baseline", "HEAD~1", "--no-cache", "--json");
  assert.equal(exitCode, 2, stderr + stdout);
  checkReport(JSON.parse(stdout));
  return `a sweep finds the side effect on Node ${await versionOf(node)}`;
}

async function runDaemon(port) {
  const daemon = sweepgate(process.execPath, "daemon");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const get = async (path, options) => {
    const response = await fetch(new URL(path, `http://127.0.0.1:${port}`), { headers, ...options });
    assert(response.ok, `${path} answers ${response.status}`);
    return response;
  };
  const until = async (check) => {
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(200)) {
      if (daemon.exitCode !== null) assert.fail(`The daemon ended:\n${(await daemon).stderr}`);
      const result = await check();
      if (result) return result;
    }
    assert.fail("The daemon did not answer within two minutes.");
  };
  try {
    await until(() => get("/readyz").catch(() => undefined));
    const page = await (await get("/")).text();
    const assets = [...page.matchAll(/(?:src|href)="([^":]+\.(?:js|css)[^"]*)"/g)];
    assert(assets.length > 0, `The daemon's page loads no script:\n${page}`);
    for (const [, path] of assets) assert.doesNotMatch((await get(path)).headers.get("content-type"), /html/, path);

    const body = JSON.stringify({ baseline: "HEAD~1", candidate: "HEAD" });
    const { id } = await (await get("/api/sweeps", { method: "POST", body })).json();
    const sweep = await until(async () => {
      const sweep = await (await get(`/api/sweeps/${id}`)).json();
      return !["queued", "running"].includes(sweep.state) && sweep;
    });
    assert.equal(sweep.state, "done", JSON.stringify(sweep));
    checkReport(sweep.report);
    return "the daemon serves its page and runs a sweep";
  } finally {
    daemon.kill();
    await daemon;
  }
}

async function versionOf(node) {
  return (await execa(node, ["--version"], { reject: false })).stdout?.slice(1) ?? "";
}

async function findNode24() {
  const { NODE_24, PATH } = process.env;
  const known = NODE_24 ? [NODE_24] : PATH.split(delimiter).map((folder) => join(folder, "node"));
  for (const node of known.filter((path) => existsSync(path)))
    if ((await versionOf(node)).startsWith("24.")) return node;
  assert(!NODE_24, `NODE_24 names ${NODE_24}, which is not Node 24. Give the path of its \`node\` program.`);
  const prefix = join(scratch, "node-24");
  const { failed, message } = await execa(join(checkout, "scripts/conda-forge"), [prefix, "nodejs=24"], {
    reject: false,
  });
  assert(
    !failed,
    `There is no Node 24. Put one on PATH, name it in NODE_24, or install micromamba or conda.\n${message}`,
  );
  return join(prefix, "bin/node");
}

const passed = (what) => console.log(`ok  ${what}`);
try {
  // Both must have ended before the scratch folder is removed.
  const starts = [install().then(passed), findNode24()];
  await Promise.allSettled(starts);
  const [, node24] = await Promise.all(starts);
  const port = await freePort();
  await writeProject(port);
  passed(await sweepOn(process.execPath));
  passed(await sweepOn(node24));
  passed(await runDaemon(port));
  // As on a Mac, or on Arm.
  const native = join(scratch, "tool/node_modules/@oxc-coverage-instrument/binding-linux-x64-gnu");
  rmSync(native, { recursive: true, force: true });
  for (const node of [process.execPath, node24]) passed(`${await sweepOn(node)}, with the WebAssembly instrumenter`);
} catch (error) {
  console.error(`The package check failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
