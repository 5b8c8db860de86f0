import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { request } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { addNamedToken, revokeNamedToken } from "../../src/jobs/operations/tokens.ts";
import { currentRelease } from "../../src/store/decisions.ts";
import { listJobs } from "../../src/store/jobs.ts";
import { markAsBackup, markAsResumed } from "../../src/store/restored.ts";
import { startDaemonHere } from "../daemon/in-process.ts";
import { parser as plainParser, project, serve, slackStandIn } from "../daemon/project.ts";
import { OpenProject } from "../jobs/release/project.ts";
import { site, siteAdapter } from "../jobs/sweep/sites.ts";
import { startDaemon, token } from "../support/daemon.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { configWith, rows } from "../support/project.ts";
import { openShops, parsers, stock } from "../support/shops.ts";
import {
  decide,
  fitsAPhone,
  heading,
  notice,
  openTab,
  phone,
  press,
  secondTab,
  serveTls,
  tlsProxy,
} from "./support.ts";

const awkwardTitle = "<!channel> <img src=x onerror=alert(1)> | ]]> \u001b[31m";

const parser = (edit = "") => `export function parse(text) {
  return [...text.matchAll(/<li id="(.*?)">(.*?)<\\/li>/g)].map(([, id, name]) => {
    const record = { id, title: name.replaceAll("&lt;", "<").replaceAll("&gt;", ">"), price: 100 };
    ${edit}
    return record;
  });
}`;

/** An EUC-KR listing that tries in every way to run a script or to reach `elsewhere`. */
function listing(elsewhere) {
  const html = `<!doctype html><meta charset="euc-kr"><meta http-equiv="refresh" content="0;url=${elsewhere}/refresh">
<link rel="preconnect" href="${elsewhere}"><link rel="stylesheet" href="${elsewhere}/style"><script src="${elsewhere}/js"></script>
<style>@import "${elsewhere}/import"; body { background: url(${elsewhere}/background) }</style>
<body onload="document.body.append('RAN')"><script>document.body.append("RAN"); fetch("${elsewhere}/fetch")</script>
<img src="${elsewhere}/image"><iframe src="${elsewhere}/frame"></iframe><video poster="${elsewhere}/poster"></video>
<a href="${elsewhere}/link">더 보기</a><form action="${elsewhere}/form"><button>Buy</button></form>
<ul><li id="1">똠양꿍 팬사인회</li><li id="2">${awkwardTitle.replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</li></ul>`;
  return iconv.encode(html, "cp949");
}

const nightly = "sweeps: [{ name: nightly, baseline: main~1, candidate: main, promote: manual }]\n";

/** `night()` runs a sweep, and all that follows from it. `links()` are those in the alerts that Slack got. */
async function startWithSlack(home, env = {}) {
  const slack = await slackStandIn();
  for (const [name, value] of Object.entries({ SLACK_WEBHOOK_URL: slack.url, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const daemon = await startDaemonHere(home);
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  async function night(request = { name: "nightly" }) {
    const started = await fetch(`${daemon.url}/api/sweeps`, { method: "POST", headers, body: JSON.stringify(request) });
    await expect.poll(() => listJobs(daemon.store)).toEqual([]);
    return (await started.json()).id;
  }
  const links = () => [...JSON.stringify(slack.messages).matchAll(/<(http[^|]*)\|Open it/g)].map(([, link]) => link);
  return { daemon, links, night };
}

/** Starts a daemon and its nightly sweep. Gives the link in the alert that Slack gets. */
async function alerted(home, env = {}) {
  const { daemon, links, night } = await startWithSlack(home, env);
  const id = await night();
  await expect.poll(() => links().find((link) => link.endsWith(id))).toBeDefined();
  return { daemon, id, links, link: links().find((link) => link.endsWith(id)) };
}

async function signIn(tab, secret) {
  await tab.getByLabel("Token").fill(secret);
  await press(tab, "Sign in");
}

test("behind a TLS proxy, from the alert's link through sign-in, evidence and accept to promote", async () => {
  const elsewhere = await serveTls((_, answer) =>
    answer.writeHead(200, { "content-type": "text/html" }).end("<p>Other"),
  );
  const proxy = await tlsProxy(() => daemon.url);
  const sources = [{ id: "shop", files: ["listing.html"] }];
  const config = `${nightly}server: { publicUrl: "${proxy.url}" }`;
  const { repo, home } = project({ pages: 0, sources, config, files: { "listing.html": listing(elsewhere.url) } });
  repo.commit("Read the listing", { "parse.mjs": parser() });
  repo.commit("Edit", { "parse.mjs": parser("record.title = record.title.replace(' ', '\\u00a0'); record.price++;") });
  const { daemon, id, link } = await alerted(home);
  expect(link).toBe(`${proxy.url}/sweeps/${id}`);

  const tab = await openTab({ ignoreHTTPSErrors: true });
  await tab.goto(link);
  await signIn(tab, "not-the-token");
  expect(await tab.getByRole("alert").innerText()).toBe("The token is wrong.");
  await fitsAPhone(tab, "sign-in");
  await signIn(tab, token);
  await heading(tab, "fail");
  expect(await tab.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);

  // The filter lives in the address, and scraped text stays text.
  await tab.getByLabel("Filter by field").selectOption("title");
  expect(tab.url()).toBe(`${link}?field=title`);
  await tab.reload();
  await heading(tab, "title changed in whitespace only");
  expect(await tab.locator(".group").count()).toBe(1);
  expect(await tab.locator(".changes del").last().innerText()).toContain(JSON.stringify(awkwardTitle));
  expect(await tab.locator(".changes ins mark").allInnerTexts()).toEqual(["\\u00a0", "\\u00a0"]);
  expect(await tab.locator("img").count()).toBe(0);

  await tab.keyboard.press("j");
  await tab.keyboard.press("e");
  await heading(tab, "Both records");
  expect(await tab.locator(".records tbody tr > *").allTextContents()).toEqual([
    ...["id", '"1"'],
    ...["title", '"똠양꿍 팬사인회"', '"똠양꿍\\u00a0팬사인회"'],
    ...["price", "100", "101"],
  ]);

  await fitsAPhone(tab, "evidence");

  // The stored page is harmless in its frame, and in a tab of its own.
  const alone = await secondTab(tab, proxy.url + (await tab.locator("iframe").getAttribute("src")));
  for (const stored of [alone, tab.frameLocator("iframe")]) {
    expect(await stored.locator("mark").innerText()).toBe("똠양꿍 팬사인회");
    expect(await stored.locator("body").innerText()).not.toContain("RAN");
    await stored.getByText("더 보기").click();
    await press(stored, "Buy");
  }
  await press(tab, "Markup");
  await tab.frameLocator("iframe").getByText('<link rel="preconnect"').waitFor();
  expect(elsewhere.connections).toBe(0);

  // Back lands on the group, so that the next key acts on it.
  await tab.getByRole("link", { name: "Back to the sweep" }).click();
  await tab.locator(".group:focus").waitFor();
  await tab.keyboard.press("a");
  await tab.getByLabel("Why is this wanted?").fill("줄바꿈 금지");
  await tab.keyboard.press("Enter");
  await tab.getByText("None that fit the filter").waitFor();
  await press(tab, "Clear");
  await decide(tab, "Accept…", "Prices include the fee", "Accept");
  await heading(tab, "pass");
  expect(repo.git("status", "--short")).toBe("");

  // A page on another port is the same site, so the browser sends the cookie. It still cannot write.
  const other = await secondTab(tab, elsewhere.url);
  const answer = other.waitForResponse(/promote$/);
  await other.setContent(`<form method="post" action="${proxy.url}/api/sweeps/${id}/promote"><button>Go</button>`);
  await press(other, "Go");
  expect((await answer).status()).toBe(403);

  await press(tab, "Promote…");
  await press(tab, "Promote");
  await notice(tab, "is in service, as release 2");
  const download = tab.waitForEvent("download");
  await tab.getByRole("link", { name: "Download the change set" }).click();
  const changes = parseJsonLines(readFileSync(await (await download).path(), "utf8"));
  expect(changes).toHaveLength(4);
  expect(changes).toEqual(home.jsonLines(`snapshots/changesets/${id}.jsonl`));

  await tab.getByRole("link", { name: "Decisions" }).click();
  await tab.getByRole("link", { name: id }).first().waitFor();
  expect(await tab.locator(".badge").allTextContents()).toEqual(["promoted", "accepted", "accepted", "pinned"]);
  await tab.getByRole("link", { name: "Overview" }).click();
  await heading(tab, "Everything is fine");
  await tab.getByText("0 undelivered").waitFor();
  await fitsAPhone(tab, "overview-calm");

  await tab.context().setOffline(true);
  await press(tab, "Sign out");
  await notice(tab, "Sweepgate does not answer");
  await tab.context().setOffline(false);
  await press(tab, "Sign out");
  await heading(tab, "Sign in to Sweepgate");
});

test("on a phone, from an alert through a redesign's approval to a release and its rollback", async () => {
  let status = 500;
  const webhook = await serve(() => [status, "{}"]);
  const reading = (name) => site(`return rows.map((row) => ({ id: row.id, title: row.${name} ?? "" }));`);
  const scraper = await new OpenProject({
    "sweepgate.yaml": configWith(`${nightly}release: { webhook: "${webhook}" }\n`),
    "adapter.mjs": siteAdapter(),
    "sites/north.mjs": reading("title"),
    "sites/gone.mjs": site(),
  }).open();
  await scraper.capture("north", 5, rows(1, 2, 3));
  await scraper.capture(
    "north",
    9,
    [1, 4].map((id) => ({ id, name: `Album ${id}` })),
  );
  await scraper.capture("gone", 5, rows(7));
  await scraper.capture("fresh", 9, rows(8, 9));
  const fresh = site("return rows.map(({ id, title }) => ({ id, title, shop: page.source }));");
  scraper.commit("Follow the shops", {
    "sites/north.mjs": reading("name"),
    "sites/gone.mjs": null,
    "sites/fresh.mjs": fresh,
  });
  const secret = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;
  const { daemon, link, links } = await alerted(scraper, { SWEEPGATE_WEBHOOK_SECRET: secret });

  // A token that may only sweep sees everything, and no button that decides.
  const tab = await openTab(phone);
  await tab.goto(link);
  await signIn(tab, addNamedToken.run(daemon, { name: "ci", scope: "sweep" }));
  const card = (hasText) => tab.locator(".group", { hasText });
  await card("gone is removed").getByRole("cell", { name: "Album 7" }).waitFor();
  await card("fresh is new").getByRole("cell", { name: "Album 8" }).waitFor();
  expect(await card("north was redesigned").innerText()).toMatch(/3 before, 2 after, 1 in both.*Album 3.*Album 4/s);
  expect(await tab.getByRole("button", { name: /Accept|Override|Promote/ }).count()).toBe(0);
  await press(tab, "Sign out");
  await signIn(tab, addNamedToken.run(daemon, { name: "lead", scope: "decide" }));
  await tab.getByRole("button", { name: "Override…" }).waitFor();
  await fitsAPhone(tab, "sweep-sources");

  await decide(card("north was redesigned"), "Accept…", "The new design", "Accept");
  await notice(tab, "The verdict is fail");
  await decide(card("fresh is new"), "Accept…", "It opened", "Accept");
  await card("fresh is new").getByRole("button").waitFor({ state: "detached" });
  await decide(card("gone is removed"), "Accept…", "It closed", "Accept");
  await heading(tab, "pass");
  await tab.getByRole("link", { name: "Overview" }).tap();
  await tab.getByRole("link", { name: /nightly sweep of main .* passed, and waits to be promoted/ }).tap();
  await press(tab, "Promote…");
  await press(tab, "Promote");
  await tab.getByRole("link", { name: "Went out as release 2" }).waitFor();
  await fitsAPhone(tab, "sweep-released");

  // The webhook is down, which waits for a person too.
  await tab.getByRole("link", { name: "Overview" }).tap();
  await tab.getByRole("link", { name: "has not reached its webhook" }).tap();
  await tab.getByText(/Has not reached the webhook.*500/).waitFor();
  await fitsAPhone(tab, "releases-stuck");
  // A restored store would refuse to deliver, until it is resumed.
  markAsBackup(daemon.store, 0);
  await tab.reload();
  await tab.getByText(/restored from a backup.*delivers no release/).waitFor();
  expect(await tab.getByRole("button", { name: /Deliver now|Roll back/ }).count()).toBe(0);
  await fitsAPhone(tab, "releases-held");
  markAsResumed(daemon.store);
  await press(tab, "Deliver now");
  await tab.locator(".notice.bad", { hasText: /Still not delivered: release.* 500/ }).waitFor();
  // Not sooner, or the daemon's own retry could take the button away.
  await tab.route("**/deliver", (route) => {
    status = 200;
    return route.continue();
  });
  await press(tab, "Deliver now");
  const row = (number) => tab.locator(".releases > li", { hasText: `Release ${number}:` });
  await row(2).getByText("Delivered to the webhook").waitFor();

  const stale = await secondTab(tab, tab.url());
  await press(stale, "Roll back…");
  await stale.getByText("What was approved for release 2 is withdrawn").waitFor();
  await fitsAPhone(stale, "rollback");
  await decide(tab, "Roll back…", "Titles are wrong", "Roll back");
  await notice(tab, "as release 3");
  expect(await row(3).innerText()).toMatch(/in service.*rollback.*Titles are wrong.*By lead.*Undoes release 2/is);
  await stale.locator("dialog input").fill("Twice");
  await press(stale, "Roll back");
  await notice(stale, "Release 2 is not the one in service");
  expect(await stale.locator(".releases .badge").allTextContents()).toEqual(["in service", "undone", "earlier"]);
  await expect.poll(links).toContain(`${daemon.url}/releases`);
  await fitsAPhone(tab, "releases");
});

test("on a phone, a repair goes out two taps after signing in, and only what can succeed is offered", async () => {
  const desk = new Folder({ "right.mjs": parsers.fresh });
  const { home, show } = await openShops(
    ["north", "south"],
    `sweeps: [{ name: nightly, baseline: v1, candidate: main, capture: true, promote: auto }]
repair: { command: "cp ${desk.at("right.mjs")} parse.mjs; sed -i '/id:/s/[.]items/.grid/' sweepgate.yaml" }`,
  );
  const itemsOf = (shop) => stock(shop).map((item, n) => ({ ...item, title: `단추 포토북 ${shop} ${n}집` }));
  show("old", itemsOf);
  const { daemon, links, night } = await startWithSlack(home);
  await night();
  const tab = await openTab(phone);
  const buttons = () => tab.getByRole("button").allInnerTexts();

  // The nightly releases what passes, so a sweep token may not start it. The first release has none before it.
  await tab.goto(daemon.url);
  await signIn(tab, addNamedToken.run(daemon, { name: "ci", scope: "sweep" }));
  await heading(tab, "Start a sweep");
  expect(await buttons()).toEqual(["Sign out", "Sweep"]);
  await press(tab, "Sign out");
  await signIn(tab, addNamedToken.run(daemon, { name: "leaver", scope: "decide" }));
  await tab.getByRole("button", { name: "Run nightly" }).waitFor();
  await Promise.all([
    tab.waitForResponse(/rollback.offers.after=1/),
    tab.getByRole("link", { name: "Releases" }).tap(),
  ]);
  await fitsAPhone(tab, "releases-first");
  expect(await buttons()).toEqual(["Sign out"]);

  show("fresh", (shop) => [...itemsOf(shop).slice(0, 5), { id: "new", title: "새 앨범", price: 500, soldOut: false }]);
  await night();
  await expect.poll(() => links().at(-1)).toContain("/sweeps/");
  const link = links().at(-1);
  await tab.getByRole("link", { name: "Overview" }).tap();
  await tab.locator(".inbox li").first().getByText("2 sources changed. A repair is ready: 10 of 10").waitFor();
  await fitsAPhone(tab, "overview-repair");
  await tab.getByRole("link", { name: "north: quarantined" }).tap();
  await fitsAPhone(tab, "source-repair");
  await tab.getByRole("link", { name: "See the repair" }).tap();
  expect(tab.url()).toBe(link);

  const north = tab.locator(".site", { hasText: "north: 5 of 5 items read the same" });
  await north.getByRole("cell", { name: "새 앨범" }).waitFor();
  await north.getByText("The 5 items that read the same").tap();
  await north.getByRole("cell", { name: "단추 포토북 north 4집" }).waitFor();
  const [before, after] = [0, 1].map((place) => north.locator("iframe").nth(place).contentFrame());
  expect(await before.locator("ul.items mark").innerText()).toBe("단추 포토북 north 0집");
  expect(await after.locator("main.grid mark").innerText()).toBe("단추 포토북 north 0집");
  expect((await tab.locator(".hunk ins").allTextContents()).join()).toMatch(/<article id=.*mustMatch: ".grid"/);
  await fitsAPhone(tab, "repair");

  await press(tab, "Release it…");
  await tab.locator("dialog").getByText("2 items are on the new pages alone").waitFor();
  await fitsAPhone(tab, "repair-release");
  revokeNamedToken.run(daemon, { name: "leaver" });
  await press(tab, "Release");
  await notice(tab, /Nothing was saved.*"leaver" was revoked/);

  await tab.goto(link);
  await signIn(tab, addNamedToken.run(daemon, { name: "lead", scope: "decide" }));
  for (const name of ["Release it…", "Release"]) {
    // A bare touch, which neither scrolls nor types.
    const { x, y, width, height } = await tab.getByRole("button", { name, exact: true }).boundingBox();
    await tab.touchscreen.tap(x + width / 2, y + height / 2);
  }
  await notice(tab, "went out as release 2");
  expect(currentRelease(daemon.store)).toMatchObject({ by: "lead", reason: null, sweep: link.split("/").at(-1) });
  await fitsAPhone(tab, "repair-released");

  // A second sweep of the build in service can neither be promoted nor overridden.
  const again = await night({ baseline: "v1", candidate: currentRelease(daemon.store).build.spec });
  await tab.goto(`${daemon.url}/sweeps/${again}`);
  await tab.locator(".banner .actions").waitFor({ state: "attached" });
  expect(await buttons()).not.toEqual(expect.arrayContaining([expect.stringMatching(/Override|Promote/)]));
  await tab.getByRole("link", { name: "Sources", exact: true }).first().tap();
  await expect
    .poll(() => tab.locator(".source .badge").allTextContents())
    .toEqual(Array(2).fill(expect.stringMatching(/fine|history/)));

  await tab.getByRole("link", { name: "north" }).tap();
  await tab.getByRole("link", { name: "Its items" }).tap();
  await tab.getByText("7 items fit").waitFor();
  await tab.getByLabel("Find an item").fill("포토북");
  await tab.getByText("12 items fit").waitFor();
  await fitsAPhone(tab, "items");
  await tab.getByRole("link", { name: "north 5집" }).tap();
  await tab.getByText(/It vanished at \d+ \w+ \d{4}/).waitFor();
  await fitsAPhone(tab, "item");
  await tab.getByRole("link", { name: "The page", exact: true }).last().tap();
  expect(await tab.frameLocator("iframe").locator("mark").innerText()).toBe("단추 포토북 north 5집");
});

test("with no namespaces, a token that may only sweep is not offered a branch that is not merged", async () => {
  const { repo, home } = project();
  repo.commit("Merged", { "parse.mjs": plainParser("// Merged") });
  repo.git("checkout", "--quiet", "-b", "branch", "v1");
  repo.commit("Not merged", { "parse.mjs": plainParser("// Not merged") });
  repo.git("checkout", "--quiet", "main");
  const daemon = await startDaemon(home.refuseNamespaces());
  const { id } = await daemon.sweep({ baseline: "v1", candidate: "branch" });
  const merged = await daemon.sweep({ baseline: "v1", candidate: "main" });
  await daemon.ask(`/api/sweeps/${merged.id}/promote`, {});
  const { stdout } = await home.sweepgate(["tokens", "add", "ci", "--scope", "sweep"]);

  const tab = await openTab();
  for (const [secret, offers] of [
    [token, 1],
    [stdout.trim(), 0],
  ]) {
    await tab.goto(`${daemon.url}/sweeps/${id}?token=${secret}`);
    await heading(tab, "pass");
    expect(await tab.getByRole("button", { name: "Sweep again" }).count()).toBe(offers);
  }
  await tab.getByRole("link", { name: "Overview" }).click();
  await tab.getByText("your token sweeps only what is merged").waitFor();
  await fitsAPhone(tab, "only-merged");
});

test("a session is traded for the token, holds for one host, and writes only from the page", async () => {
  const secret = "with+a/plus=";
  const { home } = project({ config: "server: { publicUrl: https://sweeps.example }" });
  const daemon = await startDaemon(home, { SWEEPGATE_TOKEN: secret, SWEEPGATE_LOG_LEVEL: "debug" });
  async function send(path, headers = {}, body = undefined) {
    const post = {
      method: "POST",
      body: JSON.stringify(body),
      headers: { ...headers, "content-type": "application/json" },
    };
    const response = await request(daemon.url + path, body ? post : { headers });
    return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
  }

  const refused = await send("/sweeps/abc?token=wrong");
  expect([refused.headers.location, refused.headers["set-cookie"]]).toEqual(["/sweeps/abc?refused=1", undefined]);
  const traded = await send(`/sweeps/abc?field=price&token=${secret}`);
  expect(traded).toMatchObject({ status: 303, headers: { location: "/sweeps/abc?field=price" } });
  expect(traded.headers["set-cookie"]).toMatch(/; HttpOnly; SameSite=Strict$/);
  const proxied = await send(`/?token=${secret}`, { host: "sweeps.example" });
  expect(proxied.headers["set-cookie"]).toMatch(/; Secure$/);
  const [cookie] = traded.headers["set-cookie"].split(";");
  expect(cookie).not.toContain(secret);

  const read = async (headers) => (await send("/api/overview", headers)).status;
  expect(await read({ cookie })).toBe(200);
  expect(await read({ cookie, host: `rebound.example:${new URL(daemon.url).port}` })).toBe(401);
  expect(await read({ cookie: cookie.replace("=", "=9") })).toBe(401);

  // A write that is let in finds no such sweep.
  const write = async (headers) => (await send("/api/sweeps/abc/promote", { cookie, ...headers }, {})).status;
  expect(await write({ origin: daemon.url })).toBe(404);
  expect(await write({ origin: "https://sweeps.example" })).toBe(404);
  for (const origin of ["http://other.example", "null", undefined]) expect(await write({ origin })).toBe(403);
  expect(await write({ origin: daemon.url, "sec-fetch-site": "same-site" })).toBe(403);

  const { paths } = JSON.parse((await send("/api/openapi.json", { cookie })).text);
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(["/api/sweeps/{id}/accept", "/api/snapshots/{id}/page"]));
  expect(paths["/api/golden/label"]).toBeUndefined();
  for (const [path, methods] of Object.entries(paths).filter(([path]) => /^\/api\/(?!session$)/.test(path))) {
    if (Object.values(methods)[0].security?.length === 0) continue;
    const { status } = await send(path.replace(/\{\w+\}/g, "a"), {}, methods.post && {});
    if (methods.get || methods.post) expect({ path, status }).toEqual({ path, status: 401 });
  }
  expect((await send("/sources")).headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );

  const [ending] = (await send(`/?token=${secret}`)).headers["set-cookie"].split(";");
  await send("/api/session/end", { cookie: ending, origin: daemon.url }, {});
  expect([await read({ cookie: ending }), await read({ cookie })]).toEqual([401, 200]);

  // Forged cookies are guesses too.
  for (let guess = 0; guess < 10; guess++) await read({ cookie: cookie + guess });
  expect(await read({ cookie: `${cookie}x` })).toBe(429);
  expect((await daemon.stop()).stderr).not.toContain(secret);
});
