import { cpSync, existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { releaseViews } from "../../../src/jobs/release/list.ts";
import { verifyStore } from "../../../src/jobs/snapshots/verify.ts";
import { outboxState } from "../../../src/store/outbox.ts";
import { Folder, parseJsonLines } from "../../support/folder.ts";
import { configWith, rows } from "../../support/project.ts";
import { OpenProject, reading } from "./project.ts";

const killer = new URL("kill-at-step.mjs", import.meta.url).href;
/** In the bundle, the killer could not get at the database. */
const unbundled = fileURLToPath(new URL("../../../build/cli/main.js", import.meta.url));

test("kill -9 at any step of a release or a rollback leaves all of it or none", async () => {
  // Without the secret a command sends nothing, so the webhook stays owed.
  const config = configWith("store: ${STORE}\nrelease: { webhook: '${HOOK}' }");
  const project = new OpenProject({ "sweepgate.yaml": config, ...reading("") });
  let start = new Folder().path;
  await project.open({ STORE: start });
  await project.capture("shop", 1, rows(1, 2));
  project.commit("Cents", reading("price: row.price * 100"));
  const { id } = await project.accept(await project.swept("HEAD~1"));
  project.context.store.db.close();

  /** All that a release consists of, as the next command finds it. */
  async function stateOf(store) {
    const path = `${store}/changesets/${id}.jsonl`;
    const hadFile = existsSync(path);
    const { context } = await project.open({ STORE: store });
    const releases = releaseViews(context);
    expect(hadFile && releases.length === 0).toBe(false);
    const state = {
      releases: releases.map(({ kind, deliveries }) => [
        kind,
        ...deliveries.map(({ target, done }) => `${target} ${done}`),
      ]),
      prices: (await Promise.all(releases.map(({ number }) => project.patch(number))))
        .flat()
        .map(({ record }) => record.price),
      changeSet: existsSync(path) ? parseJsonLines(readFileSync(path, "utf8")).length : 0,
      alerts: outboxState(context.store).undelivered,
      problems: (await verifyStore(context)).problems,
    };
    context.store.db.close();
    return state;
  }

  const released = {
    releases: [["release", "changeSet true", "webhook false"]],
    prices: [100_000, 200_000],
    changeSet: 2,
    alerts: 1,
    problems: [],
  };
  const rolledBack = {
    ...released,
    releases: [...released.releases, ["rollback", "webhook false"]],
    prices: [100_000, 200_000, 1000, 2000],
    alerts: 2,
  };
  for (const [words, whole] of [
    [["promote", id], released],
    [["rollback", "--reason", "Bad"], rolledBack],
  ]) {
    const none = await stateOf(start);
    const seen = new Set();
    for (let step = 1; ; step++) {
      const store = new Folder().path;
      cpSync(start, store, { recursive: true });
      const options = { cwd: project.path, env: { STORE: store, KILL_IN: store, KILL_AT: `${step}` }, reject: false };
      const { signal, exitCode, stderr } = await execa(
        process.execPath,
        ["--import", killer, unbundled, ...words],
        options,
      );
      const state = await stateOf(store);
      if (signal) {
        expect([none, whole]).toContainEqual(state);
        seen.add(state.releases.length);
        continue;
      }
      expect({ exitCode, state }, stderr).toEqual({ exitCode: 0, state: whole });
      start = store;
      break;
    }
    expect(seen.size).toBe(2);
  }
});
