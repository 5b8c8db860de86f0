import { expect, test } from "vitest";
import { failureOfPage } from "../../src/core/drift/failure.ts";
import { driftAlert } from "../../src/jobs/service/drift-alerts.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { captureStates } from "../../src/store/readings.ts";
import { listing, Project, projectOf, serve } from "./support.ts";

test.each([
  ["down", 503, "<h1>Service Unavailable</h1>"],
  ["down", 200, "<h1>서버 점검 중입니다</h1>"],
  ["down", 200, " "],
  ["blocked", 429, ""],
  ["blocked", 503, "", { "cf-mitigated": "challenge" }],
  ["blocked", 200, `<title>Just a moment...</title><script>${"let a;".repeat(999)}</script>`],
  ["blocked", 200, '<form><input type="password"></form>'],
  ["changed", 404, "Not found"],
  ["changed", 200, '<main class="grid">Album</main><script src="captcha.js"></script>'],
  ["changed", 200, `${"<p>An album</p>".repeat(200)}<footer>Protected by reCAPTCHA</footer>`],
])("a site is %s by a %i, case %#", (failure, status, text, headers = {}) => {
  expect(failureOfPage({ status, headers, text })).toBe(failure);
});

test("shops that are down, blocked or changed get one advice for each, in one alert", async () => {
  const answers = {
    busy: { status: 503, body: "Later" },
    dead: (_, response) => void response.destroy(),
    walled: { status: 403, body: "No" },
    north: "<main>Album</main>",
    south: "<main>Album</main>",
  };
  const site = await serve(Object.fromEntries(Object.entries(answers).map(([id, answer]) => [`/${id}`, answer])));
  const sources = Object.keys(answers).map((id) => ({ id, url: `${site.url}/${id}`, mustMatch: ".items" }));
  const drifts = await new Project({ sources }).run(async (context) => {
    await captureSources(context, undefined);
    return checkDrift(context, undefined);
  });
  const { summary, commands } = driftAlert(drifts);
  expect(summary.split("\n")).toEqual([
    "2 sources went down: busy, dead.",
    "1 source blocked the capture: walled.",
    "2 sources changed: north, south.",
  ]);
  expect(commands.map(([advice]) => advice)).toEqual([
    expect.stringContaining("Nothing needs mending"),
    expect.stringContaining("Raise `delay`"),
    expect.stringContaining("Mend the parser and `mustMatch`"),
    "See every drift",
  ]);
});

test("a redesigned listing is followed as far as it last went, and a blocked one is not", async () => {
  const site = await serve({ "/?page=1": listing(1), "/?page=2": listing(2) });
  const project = projectOf({ url: `${site.url}/?page={page}`, mustMatch: ".items" });
  expect(await project.capture({ now: 1 })).toMatchObject({ ok: true, failure: null, pages: { length: 2 } });
  for (const page of [1, 2, 3]) site.routes[`/?page=${page}`] = `<main>Album ${page}</main>`;
  expect(await project.capture({ now: 2 })).toMatchObject({ failure: "changed", pages: { length: 2 } });
  // The third page was never taken, so letting the first two in must not make that capture a whole listing.
  project.configure({ sources: [{ id: "shop", url: `${site.url}/?page={page}`, mustMatch: "main" }] });
  expect(await project.capture({ now: 3 })).toMatchObject({ ok: true, pages: { length: 3 } });
  expect(await project.run(({ store }) => captureStates(store, "shop").map(({ whole }) => whole))).toEqual([
    true,
    false,
    true,
  ]);
  site.routes["/?page=1"] = "<h1>Access denied</h1>";
  expect(await project.capture({ now: 4 })).toMatchObject({ failure: "blocked", pages: { length: 1 } });
});
