import { chmodSync, existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withLoginOf } from "../../src/builds/commit-files.ts";
import { Git } from "../../src/builds/git.ts";
import { isRunning } from "../runner/support.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, prepared, serve } from "./support.ts";

test("a remote that says nothing is given up, and its ssh is ended too", async () => {
  const folder = new Folder();
  folder.commit("first", { ssh: `#!/bin/sh\necho $$ > ${folder.at("pid")}\nexec sleep 200` });
  chmodSync(folder.at("ssh"), 0o755);
  const git = new Git(folder.path, contextFor(folder), {
    GIT_SSH_COMMAND: folder.at("ssh"),
    GIT_SSH_VARIANT: "simple",
  });
  const result = await git.attempt(["fetch", "ssh://git.example/r"], { silenceMs: 2000 });
  expect(result).toMatchObject({ ok: false, stderr: "There was no answer for 2s." });
  await expect.poll(() => isRunning(Number(folder.read("pid")))).toBe(false);
});

test("a private submodule on its parent's host gets the parent's login", async () => {
  const [server, library, app] = [new Folder(), new Folder(), new Folder()];
  const host = await serve(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa("ci:dummy")}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const path = server.at(url.split("?")[0]);
    return existsSync(path) ? response.end(readFileSync(path)) : response.writeHead(404).end();
  });
  const commit = library.commit("first", { "dates.js": "shared" });
  app.commit("first", { ".gitmodules": `[submodule "lib"]\npath = lib\nurl = http://${host}/lib.git\n` });
  app.git("update-index", "--add", "--cacheinfo", `160000,${commit},lib`);
  app.git("commit", "--message", "submodule");
  for (const [name, { path }] of Object.entries({ lib: library, app })) {
    server.git("clone", "--quiet", "--bare", path, `${name}.git`);
    server.git("-C", `${name}.git`, "update-server-info");
  }
  const build = await prepared("main", contextFor(`http://ci:dummy@${host}/app.git`));
  expect(Object.keys(build.files)).toContain("lib/dates.js");
});

test.for([
  ["git@git.example:team/lib.git", "https://ci:dummy@git.example/team/lib.git"],
  ["ssh://git@git.example/team/lib.git", "https://ci:dummy@git.example/team/lib.git"],
  ["https://git.example.other.example/lib.git"],
  ["https://git.example:8443/lib.git"],
  ["http://git.example/lib.git"],
  ["git@other.example:lib.git"],
  ["https://own:login@git.example/lib.git"],
])("and no other host does: %s", ([url, expected = url]) => {
  expect(withLoginOf("https://ci:dummy@git.example/team/app.git", url)).toBe(expected);
});
