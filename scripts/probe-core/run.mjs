// Runs the mutants probe on our diff, intent and verdict code, against the tests in test/core.
// Usage: npm run build && node scripts/probe-core/run.mjs [flags of `sweepgate probe mutants`]
//
// `--command "vitest run test/core"` would start Vitest over a thousand times. Here each test is a golden case and
// an adapter runs it, so mutants are switched inside one process and meet only the tests that reach them.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { stringify } from "yaml";

const leastScore = 0.9;
const include = ["src/core/compare/*.ts", "src/core/intents", "src/core/verdict/verdict.ts"];

const repository = join(import.meta.dirname, "../..");
const out = join(repository, "reports/probe-core");
const project = mkdtempSync(join(tmpdir(), "sweepgate-core-"));
// Where the tests make their folders.
process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), "sweepgate-core-tests-"));
try {
  writeProject();
  const words = ["probe", "mutants", "--out", out, ...process.argv.slice(2)];
  const cli = join(repository, "dist/cli/main.js");
  const { exitCode } = execaSync("node", [cli, ...words], { cwd: project, stdio: "inherit", reject: false });
  process.exitCode = exitCode ?? 1;
  if (exitCode === 2) {
    const { score } = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
    console.log(`\nThe bar is ${leastScore * 100}% caught. Read each survivor in ${join(out, "REPORT.md")}.`);
    if (score >= leastScore) process.exitCode = 0;
  }
} finally {
  for (const folder of [project, process.env.TEST_SCRATCH]) rmSync(folder, { recursive: true, force: true });
}

function writeProject() {
  for (const path of ["src/core", "src/config", "test/core", "test/support", "scripts/probe-core", "package.json"]) {
    cpSync(join(repository, path), join(project, path), { recursive: true });
  }
  symlinkSync(join(repository, "node_modules"), join(project, "node_modules"));
  for (const name of readdirSync(join(project, "test/core")).filter((each) => each.endsWith(".test.ts"))) {
    const file = join(project, "test/core", name);
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace('from "vitest"', 'from "../../scripts/probe-core/suite.mjs"'),
    );
  }

  const listing = `const { listTests, loadTests } = await import("./scripts/probe-core/suite.mjs");
    await loadTests();
    console.log(JSON.stringify(listTests()));`;
  const { stdout } = execaSync("node", ["--import", "tsx", "--input-type=module", "--eval", listing], { cwd: project });
  const cases = JSON.parse(stdout).map(({ title, place }) => ({
    id: `${place.join(".")}-${title.replace(/\W+/g, "-")}`.slice(0, 100),
    text: JSON.stringify(place),
    expect: { passed: true },
  }));
  const parser = { adapter: "scripts/probe-core/adapter.mjs", include, timeout: "20s" };
  writeFileSync(join(project, "golden.yaml"), stringify({ evalNow: "2026-08-05", cases }));
  writeFileSync(join(project, "sweepgate.yaml"), stringify({ timezone: "UTC", parser, golden: "golden.yaml" }));
}
