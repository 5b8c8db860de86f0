import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Folder } from "../support/folder.ts";
import { adapter, listing, projectOf, redirect, serve } from "./support.ts";

const parser = (field) => `export default async (page) => {
  const detail = await (await fetch(new URL("/old", page.url))).json();
  const stock = await (await fetch(new URL("/stock", page.url), { method: "POST", body: "id=1" })).text();
  return [{ id: 1, price: detail.${field}, stock }];
};`;

test("a parser's requests are fetched politely, stored with the page, and replayed by a sweep", async () => {
  const site = await serve({
    "/": { headers: { "set-cookie": "session=1" }, body: listing(1) },
    "/detail": '{"price":10,"sale":8}',
    "/stock": ({ body, headers }) => `${body} ${headers.cookie}`,
  });
  site.routes["/old"] = redirect(`${site.url}/detail`);
  const project = projectOf({ url: "${SHOP}/", record: true }, { SHOP: site.url });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": parser("price") });
  const capture = () => project.capture();

  const first = await capture();
  expect(first.pages[0].responses.map(({ method, url, status }) => `${status} ${method} ${url}`)).toEqual([
    "302 GET ${SHOP}/old",
    "200 GET ${SHOP}/detail",
    "200 POST ${SHOP}/stock",
  ]);
  expect(site.requests.at(-1).headers["user-agent"]).toContain("Sweepgate");
  expect((await capture()).pages[0]).toMatchObject({ id: first.pages[0].id, isNew: false });
  site.routes["/detail"] = '{"price":20,"sale":16}';
  expect((await capture()).pages[0]).toMatchObject({ blob: first.pages[0].blob, isNew: true });

  const requests = site.requests.length;
  project.write({ "parse.mjs": parser("sale") });
  const { groups } = await project.sweep();
  const changes = groups.flatMap(({ values }) => values.map(({ before, after }) => `${before} ${after}`));
  expect(changes.sort()).toEqual(["10 8", "20 16"]);
  expect(site.requests).toHaveLength(requests);

  site.routes["/robots.txt"] = "User-agent: *\nDisallow: /stock";
  const refused = await project.sweepgate(["capture"], project.environment);
  expect(refused.exitCode).toBe(2);
  expect(refused.stdout).toContain("POST ${SHOP}/stock failed: robots.txt disallows it");
  expect(refused.stderr).toContain("No build is promoted yet");
});

test("the pages are kept when the build cannot run", async () => {
  const site = await serve({ "/": listing(1) });
  const project = projectOf({ url: site.url, record: true });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": "not javascript at all" });
  const result = await project.capture();
  expect(result).toMatchObject({ ok: false, error: expect.stringContaining("did not run"), pages: { length: 1 } });
});

test("a parser that copies cookies into its requests runs as it does live, and no session is stored or exported", async () => {
  const [session, token] = ["s3ss10n-of-the-page", "t0ken%3Dof%2Fthe-api"];
  const site = await serve({
    "/": { headers: { "set-cookie": `sid=${session}` }, body: listing(1) },
    "/start": { headers: { "set-cookie": ["lang=ko", `XSRF=${token}; Path=/`] }, body: "" },
    "/prices": ({ headers }) =>
      headers["x-xsrf"] === decodeURIComponent(token) && headers["x-sid"] === session
        ? '{"price":10}'
        : { status: 403, body: "{}" },
  });
  const parser = (factor) => `export default async (page) => {
    const cookiesOf = async (url) => Object.fromEntries((await fetch(url)).headers.getSetCookie().map((line) => line.split(";")[0].split("=")));
    const [{ sid }, { lang, XSRF }] = [await cookiesOf(page.url), await cookiesOf(new URL("/start", page.url))];
    const headers = { "x-sid": sid, "x-xsrf": decodeURIComponent(XSRF) };
    const { price } = await (await fetch(new URL("/prices", page.url), { headers })).json();
    return [{ id: lang, price: price && price * ${factor} }];
  };`;
  const project = projectOf({ url: `${site.url}/`, record: true });
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": parser(1) });
  const { pages } = await project.capture();
  expect(pages[0].responses.map(({ status }) => status)).toEqual([200, 200]);

  const file = new Folder().at("pages.warc.gz");
  await project.sweepgate(["snapshots", "export", file]);
  expect(JSON.stringify(pages) + gunzipSync(readFileSync(file))).not.toMatch(/s3ss10n|t0ken/);
  project.write({ "parse.mjs": parser(100) });
  const { stdout } = await project.sweepgate(["sweep", "--snapshots", file, "--json"]);
  expect(JSON.parse(stdout).groups).toMatchObject([{ examples: [{ before: 10, after: 1000 }] }]);
});
