import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const example = fileURLToPath(new URL("..", import.meta.url));

const commits = [
  { version: "v1", date: "2026-08-03T10:00:00+09:00", message: "Read listings on six platforms" },
  { version: "v2", date: "2026-08-04T10:00:00+09:00", message: "Fix open ranges, sold-out suffixes and release dates" },
  { version: "v3", date: "2026-08-05T10:00:00+09:00", message: "Keep a dash between two dates as a range" },
];

/** Writes one version of the parser: the final one, under the files of history/<version>. */
export function writeVersion(folder, version) {
  cpSync(join(example, "parser"), folder, { recursive: true, filter: (path) => basename(path) !== "node_modules" });
  if (version !== "v3") cpSync(join(example, "history", version), folder, { recursive: true });
  if (version === "v1") rmSync(join(folder, "sweepgate.intents.yaml"));
}

/** Makes a git repository with the tags v1, v2 and v3 on main, and returns their commits, the same on every run. */
export function createHistory(folder) {
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new Error(`${folder} is not empty. Name a new folder.`);
  mkdirSync(folder, { recursive: true });
  const hashes = {};
  for (const { version, date, message } of commits) {
    const git = (...words) => execFileSync("git", words, { cwd: folder, env: gitEnvironment(date), encoding: "utf8" });
    if (version === "v1") git("init", "--quiet", "--initial-branch=main");
    writeVersion(folder, version);
    git("add", "--all");
    git("commit", "--quiet", "--message", message);
    git("tag", version);
    hashes[version] = git("rev-parse", "HEAD").trim();
  }
  return hashes;
}

/** Leaves out the user's git settings, whose hooks, signing and identity would change the commits. */
function gitEnvironment(date) {
  const environment = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  for (const role of ["AUTHOR", "COMMITTER"]) {
    environment[`GIT_${role}_NAME`] = "kpop-shops";
    environment[`GIT_${role}_EMAIL`] = "kpop-shops@example.invalid";
    environment[`GIT_${role}_DATE`] = date;
  }
  return environment;
}
