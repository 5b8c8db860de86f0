import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** The corpus's folder of this name. The script's argument is the corpus, or that folder itself. */
export function corpusFolder(name) {
  const [, script, corpus] = process.argv;
  if (!corpus || !existsSync(corpus)) {
    console.error(`Usage: node ${script} CORPUS`);
    process.exit(1);
  }
  return existsSync(join(corpus, name)) ? resolve(corpus, name) : resolve(corpus);
}

/** An empty project that is removed at exit. Returns a function that runs the built CLI in it and gives its output. */
export function scratchProject() {
  const cwd = mkdtempSync(join(tmpdir(), "sweepgate-corpus-"));
  process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
  writeFileSync(join(cwd, "sweepgate.yaml"), "timezone: UTC\nparser: { adapter: adapter.mjs }\n");
  const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" };
  return (...words) => execFileSync(process.execPath, [cli, "--config", "sweepgate.yaml", ...words], options);
}

export function snapshotsIn(sweepgate) {
  const lines = sweepgate("snapshots", "--json").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
