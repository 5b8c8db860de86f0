import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultBaseline } from "../../src/builds/baseline.ts";
import { commitsBetween } from "../../src/builds/history.ts";
import { resolveBuild } from "../../src/builds/resolve.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, entriesOn, prepared, serve } from "./support.ts";

test("history follows first parents, and a merge brings its branch's intents", async () => {
  const project = new Folder();
  const base = project.commit("base", { "a.js": "1" });
  project.git("switch", "--create", "fix");
  project.commit("side", { "sites/a.intents.yaml": "intents: []" });
  project.git("switch", "main");
  const plain = project.commit("plain 한글", { "a.js": "2" });
  project.git("merge", "--no-ff", "--message=merge", "fix");
  const merge = project.git("rev-parse", "HEAD");
  const head = project.commit("empty");
  const context = contextFor(project);
  expect(await commitsBetween(base, head, context)).toEqual([
    { commit: plain, subject: "plain 한글", changesIntents: false },
    { commit: merge, subject: "merge", changesIntents: true },
    { commit: head, subject: "empty", changesIntents: false },
  ]);
  expect(await commitsBetween(head, head, context)).toEqual([]);
});

test("a private URL is mirrored and kept fresh, and its token is neither shown, stored nor passed on", async () => {
  const origin = new Folder();
  const publish = (text) => {
    const commit = origin.commit(text, { "parser/a.js": text });
    origin.git("update-server-info");
    return commit;
  };
  const host = await serve(({ url, headers }, response) => {
    const file = origin.at(url.split("?")[0]);
    const allowed = headers.authorization === `Basic ${btoa("bot:s3cret-token")}`;
    if (!allowed) response.writeHead(401, { "www-authenticate": "Basic" }).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  const first = publish("1");
  const parser = { build: 'echo "[$GIT_TOKEN]" > seen' };
  const context = contextFor(`http://bot:s3cret-token@${host}/.git//parser`, parser, { GIT_TOKEN: "s3cret-token" });
  context.variables = { GIT_TOKEN: "s3cret-token" };
  writeFileSync(join(context.environment.HOME, ".gitconfig"), "[credential]\nhelper = store\n");

  const build = await prepared("main", context);
  expect([build.ref.origin.commit, build.code]).toEqual([first, ["a.js"]]);
  expect(readFileSync(join(build.root, "seen"), "utf8")).toBe("[]\n");

  const mirror = join(
    context.environment.SWEEPGATE_CACHE,
    "builds-1/repositories",
    entriesOn("repositories", context)[0],
  );
  const leftByKilledFetch = join(mirror, "git/refs/heads/main.lock");
  writeFileSync(leftByKilledFetch, "");
  utimesSync(leftByKilledFetch, 0, 0);
  const second = publish("2");
  await resolveBuild("main", context);
  expect(await defaultBaseline(context)).toMatchObject({ commit: second });
  const third = publish("3");
  expect((await resolveBuild("origin/main", context)).origin.commit).toBe(third);

  const stored = readdirSync(context.environment.HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  expect(stored.filter((file) => `${file} ${readFileSync(file)}`.includes("s3cret"))).toEqual([]);

  for (const login of ["bot:wrong-token@", ""]) {
    const error = await resolveBuild("main", contextFor(`http://${login}${host}/.git`)).catch((error) => error);
    expect(error.message).toMatch(/^Cannot fetch.*A private repository needs/s);
    expect(error.message).not.toContain("wrong-token");
  }
});

test("a mirror brings submodules by their relative URLs", async () => {
  const server = new Folder({ "app/a.js": "", "lib/b.js": "" });
  for (const name of ["lib", "app"]) {
    server.git("-C", name, "init");
    if (name === "app") server.git("-C", name, "-c", "protocol.file.allow=always", "submodule", "add", "../lib");
    server.git("-C", name, "add", ".");
    server.git("-C", name, "commit", "--message=first");
  }
  expect((await prepared("HEAD", contextFor(`file://${server.at("app")}`))).code).toEqual(["a.js", "lib/b.js"]);
});
