import { existsSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { dayMs } from "../../src/core/snapshots/retention.ts";
import { openContext } from "../../src/jobs/context.ts";
import { pruneStore } from "../../src/jobs/snapshots/prune.ts";
import { verifyStore } from "../../src/jobs/snapshots/verify.ts";
import { listChanges } from "../../src/store/changes.ts";
import { lockStore } from "../../src/store/daemon-files.ts";
import { Database } from "../../src/store/database.ts";
import { listAcceptances } from "../../src/store/decisions.ts";
import { listReadings } from "../../src/store/readings.ts";
import { openStore } from "../../src/store/store.ts";
import { startDaemonHere } from "../daemon/in-process.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { releasedProject } from "../support/released.ts";

function formatOf(folder) {
  const db = new Database(`${folder}/sweepgate.db`);
  const format = db.format();
  db.close();
  return format;
}

test("a server's store of format 9 opens whole: pages, sweeps, approvals, releases, a rollback, tokens and drift", async () => {
  const project = releasedProject("format-9-server");
  const env = { SWEEPGATE_CACHE: new Folder().path };
  const printed = async (words) => (await project.sweepgate(words.split(" "), env)).stdout;
  for (const name of ["snapshots", "sweeps", "releases", "tokens"]) {
    expect(parseJsonLines(await printed(`${name} --json`)), name).toMatchObject(
      project.jsonLines(`printed/${name}.jsonl`),
    );
  }
  expect(parseJsonLines(await printed("releases patch 3 --delisted"))).toMatchObject(
    project.jsonLines("printed/patch-3.jsonl"),
  );

  const { url, store } = await startDaemonHere(project);
  const statusWith = async (file) =>
    (await fetch(`${url}/api/sweeps`, { headers: { authorization: `Bearer ${project.read(file)}` } })).status;
  expect([await statusWith("printed/token.txt"), await statusWith("printed/revoked.txt")]).toEqual([200, 401]);
  expect(listReadings(store, "shop", 9).map(({ drifted }) => drifted)).toEqual([false, false, false, true]);
  expect(listAcceptances(store).map(({ approval }) => approval.reason)).toEqual(["Cents", "Mills"]);
  for (const { id } of project.jsonLines("printed/sweeps.jsonl")) {
    const changes = listChanges(store, id, {}, -1).map(({ line }) => JSON.parse(line));
    expect(changes).toEqual(project.jsonLines(`snapshots/changesets/${id}.jsonl`));
  }
  expect(await verifyStore({ store })).toMatchObject({ snapshots: 4, problems: [] });

  const signs = (drifts) => drifts.map(({ source, kind, field }) => ({ source, kind, field }));
  expect(signs(JSON.parse(await printed("drift --json")))).toEqual(
    expect.arrayContaining(signs(project.json("printed/drift.json"))),
  );
});

test("no command upgrades a store under its daemon, and a backup upgrades nothing", async () => {
  const project = releasedProject("format-9-server");
  const unlock = lockStore(project.at("snapshots"));
  expect(await project.sweepgate(["sweeps"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Stop that daemon first"),
  });
  expect(await project.sweepgate(["backup", "copy"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/4 snapshots.*Neither was upgraded/s),
  });
  unlock();
  expect(["snapshots", "copy"].map((name) => formatOf(project.at(name)))).toEqual([9, 9]);
});

test("an upgrade keeps the store as it was, whatever is pruned later, for a month", async () => {
  const project = releasedProject("format-9-server");
  const kept = project.at("snapshots/sweepgate.db.format-9");
  expect((await project.sweepgate(["sweeps"])).stderr).toContain("sweepgate.db.format-9 holds it as it was");
  await project.sweepgate(["backup", "copy"]);
  expect(readdirSync(project.at("copy"))).not.toContain("sweepgate.db.format-9");

  project.write({ "sweepgate.yaml": `${project.read("sweepgate.yaml")}keep: { daily: 1 }` });
  const context = await openContext(project.at("sweepgate.yaml"), { SWEEPGATE_CACHE: new Folder().path });
  expect((await pruneStore(context)).snapshots).toBeGreaterThan(0);
  rmSync(project.at("snapshots/blobs"), { recursive: true });
  expect(formatOf(kept)).toBe(9);
  const store = openStore(kept);
  expect(await verifyStore({ store })).toMatchObject({ snapshots: 4, problems: [] });
  store.db.close();

  await pruneStore(context, { now: Date.now() + 31 * dayMs });
  context.store.db.close();
  expect(existsSync(kept)).toBe(false);
});
