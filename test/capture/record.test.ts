import { expect, test } from "vitest";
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
