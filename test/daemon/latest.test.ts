import { expect, test } from "vitest";
import { startDaemon, token } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { configWith, Project, parserWith, rows } from "../support/project.ts";

const giving = (fields) => ({ "parse.mjs": parserWith(`return rows.map((row) => ({ ...row, ${fields} }));`) });

test("latest is this checkout's last sweep, wherever it ran, and never the server's newest", async () => {
  const mine = new Project({
    "sweepgate.yaml": configWith(
      "sources: [{ id: shop, files: list.json }]\nsweeps: [{ name: nightly, baseline: v1, candidate: main }]",
    ),
    "list.json": JSON.stringify(rows(1, 2)),
  });
  mine.git("tag", "v1");
  mine.commit("A colleague's mistake", giving("price: 0"));
  const server = new Folder();
  server.git("clone", "--quiet", "--bare", mine.path, "origin.git");
  mine.git("reset", "--quiet", "--hard", "v1");
  const daemon = await startDaemon(server, {}, ["--port", "0", "--repo", "origin.git"]);
  const team = { SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token };
  const shown = async (env) => JSON.parse((await mine.sweepgate(["show", "--json"], env)).stdout).id;
  const accept = ["accept", "latest", "--all", "--reason", "Wanted"];
  const nightly = await daemon.sweep({ name: "nightly" });

  const refusal = { exitCode: 1, stderr: expect.stringMatching(`by its id:\n  ${nightly.id} .* fail  nightly`) };
  expect(await mine.sweepgate(accept, team)).toMatchObject(refusal);
  expect(await mine.sweepgate(["promote", "LATEST", "--override", "Now"], team)).toMatchObject(refusal);
  expect((await daemon.ask("/api/sweeps/latest/accept", { all: true, reason: "Wanted" })).status).toBe(400);
  expect(await shown(team)).toBe(nightly.id);

  const { report } = await mine.write(giving('currency: "KRW"')).sweep([], team);
  expect(await mine.reporting(accept, team)).toMatchObject({ report: { id: report.id, verdict: "pass" } });
  expect((await mine.sweepgate(["promote", "latest"], team)).stderr).toContain("ran on this machine");

  // A sweep that breaks off does not leave the word to the one before it.
  await mine.sweepgate(["sweep", "--baseline", "mistyped"], team);
  expect((await mine.sweepgate(accept, team)).stderr).toContain("has no verdict");

  const there = await mine.sweep(["--candidate", "main", "--remote", daemon.url], { SWEEPGATE_TOKEN: token });
  await daemon.sweep({ name: "nightly" });
  expect(await shown({ SWEEPGATE_TOKEN: token })).toBe(there.report.id);
  expect((await daemon.get("/api/releases")).releases).toHaveLength(1);
});
