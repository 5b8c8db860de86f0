import { describe, expect, test } from "vitest";
import { findConfig, loadConfig } from "../../src/config/config.ts";
import { UserError } from "../../src/core/model/errors.ts";
import { parseInstant } from "../../src/core/model/time.ts";
import { Folder } from "../support/folder.ts";

const least = "timezone: Asia/Seoul\nparser:\n  adapter: adapter.mjs\n";

async function load(text, environment = {}, files = {}) {
  const folder = new Folder({ "sweepgate.yaml": text, ...files });
  const config = await loadConfig(folder.at("sweepgate.yaml"), environment);
  return JSON.parse(JSON.stringify(config).replaceAll(folder.path, "HOME"));
}

async function faultsOf(...given) {
  const error = await load(...given).catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  return error.message.replace(/\S*sweepgate\.yaml/g, "");
}

test("two keys are enough, and paths start at the config's folder", async () => {
  expect(await load(least)).toMatchObject({
    store: "HOME/snapshots",
    parser: { repo: "HOME", adapter: "HOME/adapter.mjs", key: [], timeoutMs: 10_000, memoryMb: 512 },
    compare: { ignore: [], order: true },
    server: { host: "127.0.0.1", port: 7340 },
    sources: [],
  });
});

test("the flag comes before the variable", () => {
  const folder = new Folder({ "a.yaml": "", "b.yaml": "" });
  expect(findConfig(folder.at("a.yaml"), { SWEEPGATE_CONFIG: folder.at("b.yaml") })).toBe(folder.at("a.yaml"));
  expect(findConfig(undefined, { SWEEPGATE_CONFIG: folder.at("b.yaml") })).toBe(folder.at("b.yaml"));
  expect(() => findConfig(undefined, { SWEEPGATE_CONFIG: folder.at("c.yaml") })).toThrow("Check SWEEPGATE_CONFIG");
});

test("every fault is reported at once, with its line", async () => {
  const text = `timezone: Mars/Olympus
parser:
  adapter: a.mjs
  timeout: 10
sources:
  - { id: a, url: shop.example }
  - id: a
    mustmatch: ul
sweeps:
  - { name: n, candidate: main, schedule: daily, promote: yes }
store: \${NOWHERE}
golden: \${BLANK}
`;
  expect((await faultsOf(text, { BLANK: "" })).split("\n").slice(1, -1)).toEqual(
    [
      ':1  timezone cannot be "Mars/Olympus"',
      ':4  parser.timeout cannot be "10". Give a duration with its unit',
      ":6  sources[0].url cannot be",
      ':7  sources[1].id repeats "a"',
      ':8  sources[1].mustmatch is not a known key. Did you mean "mustMatch"?',
      ':10  sweeps[0].schedule cannot be "daily"',
      ':10  sweeps[0].promote cannot be "yes"',
      ":11  store reads ${NOWHERE}, which is not set",
      ":12  golden reads ${BLANK}, which is empty",
    ].map((words) => expect.stringContaining(words)),
  );
});

describe("a file as people save and type it", () => {
  const clean = `${least}  key: [id]\n  memory: 1gb\nsources:\n  - { id: "1042", url: "https://shop.example/한글", method: POST, allowEmpty: true }\n`;

  test.each([
    ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["CR alone", clean.replaceAll("\n", "\r")],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["other letter cases", clean.replace("Asia/Seoul", "asia/seoul").replace("POST", "post").replace("1gb", "1 GB")],
    ["no quotes or brackets", clean.replace('"1042"', "1042").replace("[id]", "id").replace("true", "yes")],
    ["keys with nothing after them", `${clean}compare:\nsweeps:\n  # none yet\n`],
  ])("%s", async (_, text) => {
    expect(await load(text)).toEqual(await load(clean));
  });

  test("a comment may follow a selector", async () => {
    const { sources } = await load(
      `${least}sources:\n  - id: a\n    next: a#next # link\n    mustMatch: "#list" #items\n`,
    );
    expect(sources).toMatchObject([{ next: "a#next", mustMatch: "#list" }]);
  });

  test("a revision that looks like a number keeps its spelling", async () => {
    const { sweeps } = await load(`${least}sweeps: [{ name: n, baseline: 1.10, candidate: 0123e45 }]`);
    expect(sweeps).toMatchObject([{ baseline: "1.10", candidate: "0123e45" }]);
  });

  test.each([
    ["another encoding", Buffer.concat([Buffer.from(`${least}# `), Buffer.of(0xc7, 0xd1)]), ":4 is not UTF-8"],
    ["a tab", `${least}\tkey: id\n`, ":4  Tabs"],
    ["a no-break space", least.replace(": Asia", ":\u00a0Asia"), "timezone:\\u00a0Asia"],
    ["a repeated key", `${least}timezone: UTC\n`, ":4  Map keys must be unique"],
    [
      "an id selector",
      `${least}sources:\n  - id: a\n    mustMatch: #list\n`,
      ":6  sources[0].mustMatch is cut at its #",
    ],
    [
      "half a selector",
      `${least}sources:\n  - id: a\n    next: .paging #next # on top\n`,
      'Write ".paging #next" with',
    ],
    ["a keep with no number yet", `${least}keep:\n  daily:\n`, ":4  keep needs a number"],
    ["a ref that git would refuse", `${least}release: { ref: "my branch" }`, ":4  release.ref cannot be"],
    ["a webhook with no scheme", `${least}release: { webhook: shop.example/hook }`, ":4  release.webhook cannot be"],
    [
      "a ref that people push to",
      `${least}sweeps: [{ name: n, candidate: origin/main }]\nrelease: { ref: main }`,
      ':5  release.ref is the candidate of the sweep "n"',
    ],
    ["an empty file", "", "timezone is required"],
    ["an alias that holds itself", `${least}compare: &a { ignore: [*a] }`, "Mend its aliases"],
  ])("%s is named", async (_, text, words) => {
    expect(await faultsOf(text)).toContain(words);
  });

  test.each([
    "2026-08-05T03:00:00+09:00",
    "2026-08-04 18:00Z",
    "2026/8/5 3:00",
    "2026. 8. 5. 03:00",
    "2026-08-04t18:00:00 utc",
  ])("the time %s", (text) => expect(parseInstant(text, "Asia/Seoul")).toBe(Date.parse("2026-08-04T18:00Z")));

  test.each(["01/02/2026", "2026-02-30", "yesterday"])("%s is no time", (text) => {
    expect(parseInstant(text, "UTC")).toBeUndefined();
  });
});

test("variables fill values in, but a request's only when it is sent", async () => {
  const text = `${least}server:\n  port: \${PORT}\nsources:\n  - id: a\n    url: https://shop.example/?key=\${KEY}\n`;
  expect(await load(text, { PORT: "8080" })).toMatchObject({
    server: { port: 8080 },
    sources: [{ url: "https://shop.example/?key=${KEY}" }],
    parser: { hiddenVariables: ["KEY"] },
  });
});

test("a source takes the defaults of `capture`, and may override them", async () => {
  const { sources } = await load(
    `${least}capture: { delay: 2s, maxPages: 3 }\nsources: [{ id: a }, { id: b, delay: 0, timezone: UTC }]`,
  );
  expect(sources).toMatchObject([
    { delayMs: 2000, maxPages: 3, timezone: "Asia/Seoul" },
    { delayMs: 0, maxPages: 3, timezone: "UTC" },
  ]);
});
