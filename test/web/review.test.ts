import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import iconv from "iconv-lite";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { project, slackStandIn } from "../daemon/project.ts";
import { startDaemon, token } from "../support/daemon.ts";
import { parseJsonLines } from "../support/folder.ts";
import { heading, openTab, press } from "./support.ts";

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

/** Another origin on loopback, which counts every connection. */
async function otherSite() {
  const server = createServer((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<p>Other"),
  );
  const site = { connections: 0 };
  server.on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}` });
}

test("from the alert's link through sign-in, evidence and accept to promote", async () => {
  const [slack, elsewhere] = await Promise.all([slackStandIn(), otherSite()]);
  const sources = [{ id: "shop", files: ["listing.html"] }];
  const config = "sweeps: [{ name: nightly, baseline: main~1, candidate: main, promote: manual }]";
  const { repo, home } = project({ pages: 0, sources, config, files: { "listing.html": listing(elsewhere.url) } });
  repo.commit("Read the listing", { "parse.mjs": parser() });
  repo.commit("Edit", { "parse.mjs": parser("record.title = record.title.replace(' ', '\\u00a0'); record.price++;") });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });
  const { id } = await daemon.sweep({ name: "nightly" });
  await daemon.delivered();
  const [, link] = /<(http[^|]*)\|Open it/.exec(JSON.stringify(slack.messages));
  expect(link).toBe(`${daemon.url}/sweeps/${id}`);

  const tab = await openTab();
  await tab.goto(link);
  await tab.getByLabel("Token").fill("not-the-token");
  await press(tab, "Sign in");
  expect(await tab.getByRole("alert").innerText()).toBe("The token is wrong.");
  await tab.getByLabel("Token").fill(token);
  await press(tab, "Sign in");
  await heading(tab, "fail");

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

  // The stored page is harmless in its frame, and in a tab of its own.
  const alone = await tab.context().newPage();
  await alone.goto(daemon.url + (await tab.locator("iframe").getAttribute("src")));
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
  await tab.getByLabel("Why are these changes wanted?").fill("줄바꿈 금지");
  await tab.keyboard.press("Enter");
  await tab.getByText("None that fit the filter").waitFor();
  await press(tab, "Clear");
  await press(tab, "Accept…");
  await tab.getByLabel("Why are these changes wanted?").fill("Prices include the fee");
  await press(tab, "Accept");
  await heading(tab, "pass");
  await tab.locator(".snippet", { hasText: "the fee" }).waitFor();
  expect(parse(await tab.locator(".snippet pre").innerText()).approvals).toMatchObject([
    { reason: "줄바꿈 금지" },
    { reason: "Prices include the fee" },
  ]);
  expect(repo.git("status", "--short")).toBe("");

  // A page on another port is the same site, so the browser sends the cookie. It still cannot write.
  const other = await tab.context().newPage();
  await other.goto(elsewhere.url);
  const answer = other.waitForResponse(/promote$/);
  await other.setContent(`<form method="post" action="${daemon.url}/api/sweeps/${id}/promote"><button>Go</button>`);
  await press(other, "Go");
  expect((await answer).status()).toBe(403);

  await press(tab, "Promote…");
  await press(tab, "Promote");
  await tab.getByText("Promoted: this is the baseline").waitFor();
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
  await press(tab, "Sign out");
  await heading(tab, "Sign in to Sweepgate");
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

  // Forged cookies are guesses too.
  for (let guess = 0; guess < 10; guess++) await read({ cookie: cookie + guess });
  expect(await read({ cookie: `${cookie}x` })).toBe(429);
  expect((await daemon.stop()).stderr).not.toContain(secret);
});
