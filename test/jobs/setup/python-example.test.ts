import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cli, Folder } from "../../support/folder.ts";
import { offline, pathWithSoup, Scraper } from "./support.ts";

test("the Python example's README runs as it is printed", async () => {
  const example = new Scraper("examples/python-shop");
  const programs = new Folder({
    sweepgate: `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n`,
    gitconfig: "[user]\nname = test\nemail = test@example.invalid\n",
  });
  chmodSync(programs.at("sweepgate"), 0o755);
  const env = {
    ...offline,
    PATH: programs.path + delimiter + pathWithSoup(),
    GIT_CONFIG_GLOBAL: programs.at("gitconfig"),
  };
  const [, script] = /```sh\n(.*?)```/s.exec(example.read("README.md"));
  const { stdout } = await execa("sh", ["-c", script], { cwd: example.path, env });
  expect(stdout).toMatch(
    /3 records\..*\nFAIL {2}1 of 3 records changed.*\nPASS {2}1 of 3 records changed, all intended/s,
  );
});
