import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { withdrawApproval } from "../../src/jobs/review/withdraw.ts";
import { finishedSweep } from "../../src/jobs/sweep/finished.ts";
import { parser, project } from "../daemon/project.ts";
import { startDaemon, token } from "../support/daemon.ts";
import { rows } from "../support/project.ts";
import { OpenProject, reading } from "./release/project.ts";

const withdraw = ({ context }, { id }) => withdrawApproval(context, finishedSweep(context, id));

test("an approval that is given again stands, and once any sweep releases it, only a rollback takes it back", async () => {
  const scraper = await new OpenProject({}).open();
  await scraper.capture("shop", 5, rows(1));
  scraper.commit("A fee", reading("price: row.price + 5"));
  const first = await scraper.accept(await scraper.swept("HEAD~1"));
  await withdraw(scraper, first);
  await scraper.accept(first);
  await scraper.promote(await scraper.swept("HEAD~1"));
  await expect(withdraw(scraper, first)).rejects.toThrow(/went out with release 1.*sweepgate rollback/);
});

test("a file that holds more keeps the rest", async () => {
  const scraper = await new OpenProject({}).open();
  await scraper.capture("shop", 5, rows(1));
  scraper.commit("Both", reading('price: row.price + 5, title: row.title + "!"'));
  const { id, groups } = await scraper.swept("HEAD~1");
  const file = "intents/all.intents.yaml";
  scraper.write({ [file]: "# Ours\nintents: []\n" });
  for (const [place, group] of groups.entries())
    await scraper.sweepgate(["accept", id, group.id, "--intents", file, "--reason", `Part ${place}`]);
  const [first, second] = parse(scraper.read(file)).approvals;
  await withdrawApproval(scraper.context, finishedSweep(scraper.context, id), first.id);
  expect(parse(scraper.read(file)).approvals).toEqual([second]);
  await withdraw(scraper, { id });
  expect(scraper.read(file)).toBe("# Ours\nintents: []\n");
});

test("on a daemon's sweep, the command also deletes the copy that accept wrote", async () => {
  const { repo, home } = project();
  repo.commit("Fee", { "parse.mjs": parser("record.price++;") });
  const daemon = await startDaemon(home);
  const { id } = await daemon.sweep({ baseline: "v1", candidate: "main" });
  const run = (...words) => repo.sweepgate(words, { SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token });
  await run("accept", id, "--all", "--reason", "Fee");
  expect(readdirSync(repo.at("intents"))).toHaveLength(1);
  expect((await run("withdraw", id)).stdout).toContain("Withdrew the approval of price shifted by +1 in shop.");
  expect(readdirSync(repo.at("intents"))).toEqual([]);
  expect((await daemon.get(`/api/sweeps/${id}`)).verdict).toBe("fail");
});
