import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { startDaemon, token } from "../support/daemon.ts";
import { cli, Folder, parseJsonLines } from "../support/folder.ts";
import { startRedis } from "../support/redis.ts";
import { remoteWorker, serve, slackStandIn } from "./project.ts";

const adapter = `export default async (build) => async (page) => {
  const file = \`./shops/\${page.source}.mjs\`;
  return build.has(file) ? (await build.import(file)).parse(page.text) : build.unsupported;
};
`;

const shop = (fields = "title: item.title, price: item.price", list = "items") =>
  `export function parse(text) {\n  return JSON.parse(text).${list}.map((item) => ({ id: item.id, ${fields} }));\n}\n`;

const configOf = (site, ids) => `name: Albums
timezone: UTC
parser: { adapter: adapter.mjs, key: [id] }
capture: { delay: 0s }
sweeps: [{ name: nightly, baseline: v1, candidate: main, capture: true }]
sources:
${ids.map((id) => `  - { id: ${id}, url: "${site}/${id}" }\n`).join("")}`;

/** The first command in a text that starts so, as it stands there. */
function offered(text, start) {
  const [command] = new RegExp(`sweepgate ${start}[^\`\\n]*`).exec(text) ?? expect.fail(`No "${start}" in:\n${text}`);
  return command;
}

/** Someone with a token, who pastes commands into a shell. */
const holderOf =
  (secret) =>
  async (folder, command, exitCode = 0, more = {}) => {
    const env = { NO_COLOR: "1", SWEEPGATE_TOKEN: secret, ...more };
    const script = `sweepgate() { "${process.execPath}" "${cli}" "$@"; }; ${command}`;
    const result = await execa("sh", ["-c", script], { cwd: folder.path, env, reject: false, all: true });
    expect(result.exitCode, `${command}\n${result.all}`).toBe(exitCode);
    return result;
  };

test("a week of work from a laptop, CI and Slack, with nobody on the server", { timeout: 900_000 }, async () => {
  const asked = [];
  const items = (id) => [1, 2, 3].map((n) => ({ id: n, title: ` ${id} ${n} `, price: n * 100 }));
  const pages = Object.fromEntries(["north", "south", "west", "east"].map((id) => [`/${id}`, { items: items(id) }]));
  const site = await serve(({ url }) => asked.push(url) && [200, JSON.stringify(pages[url])]);
  const [redis, slack, origin, laptop, nowhere] = [
    await startRedis(),
    await slackStandIn(),
    new Folder(),
    new Folder(),
    new Folder(),
  ];
  origin.git("init", "--quiet", "--bare", "--initial-branch=main");
  laptop.commit("Scrape three shops", {
    "sweepgate.yaml": configOf(site, ["north", "south", "west"]),
    "adapter.mjs": adapter,
    ...Object.fromEntries(["north", "south", "west"].map((id) => [`shops/${id}.mjs`, shop()])),
  });
  laptop.git("tag", "v1");
  laptop.git("remote", "add", "origin", `file://${origin.path}`);
  const push = () => laptop.git("push", "--quiet", "--all", "origin");
  const branch = (name) => laptop.git("switch", "--quiet", "--create", name, "main");
  const merge = (name) => {
    laptop.git("switch", "--quiet", "main");
    laptop.git("merge", "--quiet", "--no-edit", name);
    push();
  };
  push();
  laptop.git("push", "--quiet", "--tags", "origin");

  const env = {
    REDIS_URL: redis.url,
    SLACK_WEBHOOK_URL: slack.url,
    SWEEPGATE_CACHE: new Folder().path,
    SWEEPGATE_FETCH_EVERY: "5s",
  };
  const daemon = await startDaemon(new Folder(), env, [
    "--repo",
    `file://${origin.path}`,
    "--port",
    "0",
    "--no-worker",
  ]);
  await remoteWorker(daemon, redis);
  const remote = `--remote ${daemon.url}`;
  const tokenFor = async (name, scope) =>
    holderOf((await holderOf(token)(nowhere, `sweepgate tokens add ${name} --scope ${scope} ${remote}`)).stdout);
  const [ci, lead] = await Promise.all([tokenFor("ci", "sweep"), tokenFor("lead", "decide")]);
  const night = () => daemon.sweep({ name: "nightly" });
  let heard = 0;
  /** What Slack has been told since this was last asked. */
  async function news() {
    await daemon.delivered();
    const fresh = slack.messages.slice(heard).map(({ text }) => text);
    heard += fresh.length;
    return fresh;
  }
  const titles = (texts) => texts.map((text) => text.split("\n")[0]);

  // A night with no new commit captures, and has nothing to do.
  const idle = await lead(nowhere, `sweepgate sweep --name nightly ${remote}`);
  expect(idle.stdout).toContain("nothing to sweep");
  expect(await daemon.get("/")).toContain("<title>Albums · Sweepgate</title>");

  // A fix. An agent tries it uncommitted on the real pages, CI sweeps it, and only a person can approve it.
  branch("docs");
  laptop.commit("Write docs", { "README.md": "Hello" });
  branch("trim");
  laptop.write({ "shops/north.mjs": shop("title: item.title.trim(), price: item.price") });
  const ambient = { SWEEPGATE_URL: daemon.url };
  expect(JSON.parse((await ci(laptop, `sweepgate try north --json ${remote}`)).stdout).page.from).toBe("snapshot");
  const tried = await ci(laptop, "sweepgate sweep --json", 2, ambient);
  expect(tried.stderr).toContain("Pulled 2 captures");
  const [look] = JSON.parse(tried.stdout).findings[0].next;
  expect((await ci(laptop, look.join(" "), 0, ambient)).stdout).toContain('+ title: "north 1"');
  laptop.commit("Trim titles");
  push();
  const checked = await ci(nowhere, `sweepgate sweep --candidate trim ${remote} --out out`, 2);
  const approve = offered(checked.stdout, "accept");
  expect(nowhere.read("out/REPORT.md")).toContain(approve);
  expect(nowhere.jsonLines("out/side-effects.jsonl")).toHaveLength(3);
  expect((await ci(laptop, approve, 1)).stderr).toContain('"ci" has the scope sweep');
  expect((await lead(laptop, approve)).stderr).toMatch(/^Wrote intents\/.*Commit it/);
  laptop.commit("Approve");
  merge("trim");
  expect(await night()).toMatchObject({ verdict: "pass", promoted: true });
  // A branch that lacks the release is not blamed for it.
  expect((await daemon.sweep({ candidate: "docs" })).report).toMatchObject({
    verdict: "pass",
    counts: { intended: 0 },
  });
  expect(await news()).toEqual([expect.stringMatching(/^\[Albums\] Release 2: main.*3 upserts/s)]);

  // A side effect reaches main. It is accepted from Slack, by mistake, and so released.
  const slip = laptop.commit("Prices in cents", {
    "shops/south.mjs": shop("title: item.title, price: item.price * 100"),
  });
  push();
  await night();
  const [alert] = await news();
  expect(alert).toMatch(/^\[Albums\] FAIL: sweep nightly/);
  const group = await lead(nowhere, offered(alert, "show"));
  const records = await lead(nowhere, offered(group.stdout, "show"));
  expect((await lead(nowhere, offered(records.stdout, "snapshots show"))).stdout).toContain(`${site}/south`);
  expect((await lead(nowhere, offered(alert, "accept"))).stderr).toContain("went out as release 3");
  expect(readdirSync(nowhere.path)).toEqual(["out"]);

  // A rollback. The bad build stays out until it is reverted.
  const undone = await lead(nowhere, `sweepgate rollback --reason "Not cents" ${remote}`);
  const patch = await ci(nowhere, offered(undone.stdout, "releases patch"));
  expect(parseJsonLines(patch.stdout).map(({ record }) => record.price)).toEqual([100, 200, 300]);
  expect(
    parseJsonLines((await ci(nowhere, offered(undone.stdout, "records").replace("--against FILE ", ""))).stdout),
  ).toHaveLength(9);
  expect(await night()).toMatchObject({ verdict: "fail", promoted: false });
  laptop.git("revert", "--no-edit", slip);
  push();
  expect(await night()).toMatchObject({ state: "skipped" });
  expect(titles(await news())).toEqual(
    expect.arrayContaining([expect.stringContaining("Rolled back"), "[Albums] Recovered: sweep nightly"]),
  );

  // Two branches at once: one adds a shop, and one deletes another. The daemon takes up neither's config.
  branch("add-east");
  laptop.commit("Add east", {
    "sweepgate.yaml": configOf(site, ["east", "north", "south", "west"]),
    "shops/east.mjs": shop(),
  });
  branch("drop-west");
  laptop.commit("Drop west", { "sweepgate.yaml": configOf(site, ["north", "south"]), "shops/west.mjs": null });
  push();
  laptop.commit("Not pushed yet");
  const [adding, dropping] = await Promise.all([
    ci(laptop, `sweepgate sweep --candidate add-east ${remote}`, 3),
    ci(laptop, `sweepgate sweep --candidate drop-west ${remote}`, 2),
  ]);
  expect(asked).not.toContain("/east");
  expect([adding, dropping].map(({ stderr }) => stderr.includes("not pushed"))).toEqual([false, true]);
  // The daemon keeps this approval, and it outlives the merge with the other branch.
  await lead(nowhere, offered(dropping.stdout, "accept"));
  expect(adding.stdout).toContain("Add a page that runs it");
  merge("drop-west");
  merge("add-east");
  asked.length = 0;
  const merged = await daemon.sweep({ candidate: "main" });
  expect([merged.report.newSources, asked.splice(0)]).toEqual([["east"], ["/east"]]);
  await lead(nowhere, `sweepgate accept ${merged.report.id} --all --reason "A new shop" ${remote}`);
  expect(await night()).toMatchObject({ verdict: "pass", promoted: true });
  expect(asked.toSorted()).toEqual(["/east", "/north", "/south"]);
  const lines = parseJsonLines(await daemon.get("/api/releases/5/patch.jsonl"));
  expect(new Set(lines.map(({ source, op }) => `${op} ${source}`))).toEqual(new Set(["upsert east", "delete west"]));
  expect(titles(await news())).toEqual([expect.stringContaining("Release 5")]);

  // A redesign. A sweep tests the repair on the laptop, and then the daemon judges it on the same pages.
  pages["/north"] = { products: items("north").map(({ id, title, price }) => ({ id, name: title, cost: price })) };
  await night();
  const [drift] = await news();
  expect(drift).toMatch(/^\[Albums\] Drift: north/);
  await lead(nowhere, offered(drift, "drift"), 2);
  expect((await lead(nowhere, offered(drift, "snapshots show"))).stdout).toContain("products");
  branch("redesign");
  laptop.write({ "shops/north.mjs": shop("title: item.name.trim(), price: item.cost", "products") });
  const repair = `sweepgate sweep ${remote}`;
  expect((await ci(laptop, repair, 2)).stdout).toContain("follows a redesign of north");
  laptop.commit("Follow north");
  merge("redesign");
  const judged = await ci(nowhere, `${repair} --candidate main`, 2);
  const accepted = await lead(nowhere, offered(judged.stdout, "accept"));
  await lead(nowhere, offered(accepted.stdout, "promote"));
  await night();
  expect(titles(await news())).toEqual([expect.stringContaining("Release 6"), "[Albums] Recovered: north"]);

  // That approval is in no file, and yet the laptop's next sweep leaves the old pages aside too.
  laptop.write({ "shops/north.mjs": shop("price: item.cost, title: item.name.trim()", "products") });
  const { snapshots, gaps } = JSON.parse((await ci(laptop, "sweepgate sweep --json", 0, ambient)).stdout);
  expect({ gaps, setAside: snapshots.setAside, quarantined: snapshots.quarantined }).toEqual({
    gaps: [],
    setAside: 2,
    quarantined: 0,
  });

  const { decisions } = await daemon.get("/api/decisions");
  expect(new Set(decisions.filter(({ kind }) => kind === "accepted").map(({ by }) => by))).toEqual(new Set(["lead"]));
  const { releases } = await daemon.get("/api/releases");
  expect(releases.map(({ kind, by }) => `${kind} by ${by}`).slice(1)).toEqual([
    "release by daemon",
    "release by lead",
    "rollback by lead",
    "release by daemon",
    "release by lead",
  ]);
  const { workers } = await daemon.get("/api/status");
  expect(workers).toMatchObject([{ problem: null, batchesDone: expect.toSatisfy((done) => done > 0) }]);

  // A pushed schedule is taken up with no request at all. Its tick captures, judges and releases that last edit.
  const scheduled = laptop.read("sweepgate.yaml").replace("capture: true", 'capture: true, schedule: "* * * * * *"');
  const last = laptop.commit("Sweep on a schedule", { "sweepgate.yaml": scheduled });
  asked.length = 0;
  push();
  await expect.poll(() => daemon.get("/metrics")).toMatch(/last_success\S+"sweep nightly"} [1-9]/);
  expect((await daemon.get("/api/releases?after=6")).releases).toMatchObject([{ commit: last, by: "daemon" }]);
  expect(asked).toContain("/north");

  const { exitCode, stdout, stderr } = await daemon.stop();
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: daemon.url });
  expect(daemon.logs).toHaveLength(stderr.split("\n").length);
  for (const secret of [token, slack.url, redis.url])
    expect(stderr + JSON.stringify(slack.messages.map(({ text }) => text))).not.toContain(secret);
});
