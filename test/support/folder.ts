import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";

export const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** A user's project in a scratch folder: files, a git repository on request, and the real CLI. */
export class Folder {
  path = mkdtempSync(join(process.env.TEST_SCRATCH, "folder-"));
  #before = [];

  constructor(files = {}) {
    this.write(files);
  }

  /** A null deletes the file. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.at(name)), { recursive: true });
      if (content === null) rmSync(this.at(name), { recursive: true });
      else writeFileSync(this.at(name), content);
    }
    return this;
  }

  at(name) {
    return join(this.path, name);
  }

  read(name) {
    return readFileSync(this.at(name), "utf8");
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  jsonLines(name) {
    return parseJsonLines(this.read(name));
  }

  git(...words) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    return execaSync("git", [...identity, ...words], { cwd: this.path }).stdout;
  }

  /** Commits everything, starting a repository if there is none, and returns the commit. */
  commit(message, files = {}) {
    this.write(files);
    this.git("init", "--quiet", "--initial-branch=main");
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", message);
    return this.git("rev-parse", "HEAD");
  }

  /** From now on the CLI runs where it can make no namespace, as in a default container. */
  refuseNamespaces() {
    this.#before = ["unshare", "-r", "sh", "-c", 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"', "sh"];
    return this;
  }

  /** Runs the CLI here. The result has `exitCode`, `stdout` and `stderr`; the promise is also the process. */
  sweepgate(words, env = {}) {
    const [program, ...rest] = [...this.#before, process.execPath, cli, ...words];
    return execa(program, rest, { cwd: this.path, env: { NO_COLOR: "1", ...env }, reject: false });
  }
}

export function parseJsonLines(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
