import { describe, expect, test } from "vitest";
import { sha256 } from "../../src/core/model/hash.ts";
import {
  filesThatCount,
  isCounted,
  jsonAmong,
  mayCount,
  outputsIn,
  recordsOfRun,
} from "../../src/core/programs/outputs.ts";
import { isAmong, outputsSent, roleOf } from "../../src/core/programs/requests.ts";
import { Answers, askedHeader, askedOf, noncesIn } from "../../src/core/snapshots/matching.ts";

const request = (url, more = {}) => ({
  method: "GET",
  url: `https://shop.example${url}`,
  headers: {},
  ...more,
  body: more.body ? Buffer.from(more.body) : null,
});

describe("a request finds its recorded answer", () => {
  const recordedFor = (asked) => ({
    ...asked,
    requestBody: asked.body && sha256(asked.body),
    headers: { [askedHeader]: askedOf(asked) },
  });
  const [uuid, other] = ["3f0c21aa-9d02-4f6a-8b1c-0123456789ab", "77aa21aa-9d02-4f6a-8b1c-ba9876543210"];

  test.each([
    ["exact", request("/a?x=1&y=2"), request("/a?y=2&x=1")],
    ["exact", request("/a", { headers: { "user-agent": "old", authorization: "a" } }), request("/a")],
    [
      "exact",
      request("/a", { headers: { "x-request-id": uuid } }),
      request("/a", { headers: { "x-request-id": other } }),
    ],
    ["loose", request("/a?p=2&_=1767225600123"), request("/a?p=2&_=1767139200000")],
    ["loose", request("/a?r=0.123456789012"), request("/a?r=0.9876543210987")],
    ["loose", request(`/a?rid=${uuid}`), request(`/a?rid=${other}`)],
    ["loose", request("/a", { body: '{"p":2,"t":1767225600}' }), request("/a", { body: '{"p":2,"t":1767139200}' })],
    ["loose", request("/a", { body: "user=a&password=one" }), request("/a", { body: "user=a&password=REDACTED" })],
    ["none", request("/a?p=2&_=1767225600123"), request("/a?p=3&_=1767225600123")],
    ["none", request("/a?id=123456789"), request("/a?id=123456780")],
    ["none", request("/a?s=1&s=2"), request("/b?s=1&s=2")],
    ["none", request(`/item/${uuid}`), request(`/item/${other}`)],
    ["none", request("/a", { body: '{"p":2}' }), request("/a", { body: '{"p":3}' })],
    ["none", request("/a", { headers: { "x-currency": "EUR" } }), request("/a", { headers: { "x-currency": "JPY" } })],
    ["none", request("/a"), request("/a", { headers: { "accept-language": "ko" } })],
  ])("%s, case %#", (how, recorded, asked) => {
    const { exact, loose } = new Answers([recordedFor(recorded)]).to(asked);
    expect(exact.length > 0 ? "exact" : loose.length > 0 ? "loose" : "none").toBe(how);
  });

  test("and names the values that would have to be nonces for that", () => {
    expect(noncesIn(request(`/a?shop=${other}&id=${uuid}`), recordedFor(request(`/a?shop=${other}&id=1`)))).toEqual([
      uuid,
    ]);
  });

  test("whatever its headers, if the answer was stored without them", () => {
    const stored = { ...request("/a"), requestBody: null };
    expect(new Answers([stored]).to(request("/a", { headers: { "x-currency": "JPY" } })).exact).toEqual([stored]);
  });
});

test("a host covers those beneath it, and one port only if it names it", () => {
  const urls = [
    "https://www.shop.example/",
    "https://myshop.example/",
    "http://shop.example:8080/",
    "http://localhost:81/",
  ];
  expect(urls.map((url) => isAmong(["shop.example", "localhost:80"], url))).toEqual([true, false, true, false]);
});

test.each([
  ["page", "shop.example", {}, false],
  ["sent", "chat.example", { referer: "https://shop.example/", "sec-fetch-site": "cross-site" }, false],
  ["page", "shop.example", { "upgrade-insecure-requests": "1" }, true],
  ["sent", "chat.example", { "upgrade-insecure-requests": "1", referer: "https://shop.example/" }, true],
  ["part", "cdn.example", { referer: "https://shop.example/" }, true],
  [
    "part",
    "ads.example",
    { "upgrade-insecure-requests": "1", "sec-fetch-dest": "iframe", "sec-fetch-site": "cross-site" },
    true,
  ],
  [
    "part",
    "cdn.example",
    { "upgrade-insecure-requests": "1", "sec-fetch-dest": "empty", referer: "https://shop.example/" },
    true,
  ],
  ["sent", "chat.example", { origin: "https://chat.example" }, true],
  ["withheld", "ads.example", { origin: "https://shop.example", "access-control-request-method": "POST" }, true],
  ["chatter", "updates.example", { "sec-fetch-site": "none" }, true],
])("a request is a %s when it goes to %s, case %#", (role, host, headers, isBrowser) => {
  const browser = isBrowser ? { standIns: new Set(["https://chat.example"]) } : undefined;
  expect(roleOf({ method: "GET", url: `https://${host}/`, headers }, ["shop.example"], browser)).toBe(role);
});

describe("a program's records", () => {
  const rows = [{ id: 1 }, { id: 2 }];
  const listed = (outputs) => Object.fromEntries(outputs.map(({ name, records }) => [name, records]));

  test.each([
    [rows, { out: rows }],
    [
      { at: 5, tags: ["a"], deals: rows },
      { out: [{ at: 5, tags: ["a"] }], "out#deals": rows },
    ],
    [
      { a: { price: 1 }, b: { price: 2 } },
      {
        out: [
          { _key: "a", price: 1 },
          { _key: "b", price: 2 },
        ],
      },
    ],
    [
      { shops: { north: { ok: true, items: rows } } },
      { out: [], "out#shops": [], "out#shops.north": [{ ok: true }], "out#shops.north.items": rows },
    ],
  ])("are the lists in its JSON, case %#", (value, outputs) => {
    expect(listed(outputsIn("out", value))).toEqual(outputs);
  });

  test("are the JSON amid its other prints", () => {
    const printed = '> scrape\n[info] {started}\n[1]\n{"id":1}\r\n[\n  {\n    "id": 2\n  }\n]\n[done]';
    expect(jsonAmong(printed, JSON.parse)).toEqual([{ id: 1 }, [{ id: 2 }]]);
  });

  test("are what it sends, with no key in the name", () => {
    const form = {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded" },
      body: "text=New+deal",
    };
    const [output] = outputsSent(request("/hooks/abcdefgh12345678ABCD?wait=1", form));
    expect(output).toEqual({
      name: expect.stringMatching(/^POST shop.example\/hooks\/REDACTED-\w{8}$/),
      records: [{ wait: "1", text: "New deal" }],
    });
  });

  test("are all files but those that tools keep for themselves", () => {
    const counted = (names, isEarly) =>
      filesThatCount(
        names.map((name) => ({ name, isEarly })),
        [],
      ).map(({ name }) => name);
    const products = [
      "me/deals.json",
      "a.xlsx",
      "a.pdf",
      "a.png",
      "logs/prices.csv",
      "storage/key_value_stores/default/OUTPUT.json",
    ];
    const eitherWay = ["dist/a.js", ".data/a.json", "~/.scraper/a.json"];
    const tools = [
      "run.log",
      "~/.cache/a",
      "me/Local State",
      "me/Default/Cookies",
      "key_value_stores/a/SDK_STATE.json",
    ];
    expect(counted([...products, ...eitherWay, ...tools], false)).toEqual([...products, ...eitherWay]);
    expect(counted([...products, ...eitherWay, ...tools], true)).toEqual(products);
  });

  test("leave out all that `records` does not name", () => {
    expect(["shop.db", "run.log"].filter((name) => mayCount(name, ["shop.db#items"]))).toEqual(["shop.db"]);
    const names = ["shop.db#items", "shop.db#items_old", "out/a.json#deals", "POST chat.example/a", "stdout"];
    const counted = (named) => names.filter((name) => isCounted({ name }, named));
    expect(counted(["shop.db#items", "chat.example"])).toEqual(["shop.db#items", "POST chat.example/a"]);
    expect([counted(["./out/"]), counted(["out/*.json"])]).toEqual(Array(2).fill(["out/a.json#deals"]));
  });

  test("say which output they are from, unless there is only one", () => {
    const outputs = [
      { name: "b", records: [1] },
      { name: "a", records: [{ id: 1 }] },
    ];
    expect(recordsOfRun(outputs, [])).toEqual([
      { id: 1, _output: "a" },
      { value: 1, _output: "b" },
    ]);
    expect(recordsOfRun(outputs.slice(1), ["a"])).toEqual([{ id: 1 }]);
  });
});
