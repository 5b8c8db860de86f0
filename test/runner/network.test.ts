import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { adapterFor, blob, firstRecords, newRunner, outcomesOf, page, setupOf } from "./support.ts";

// Every address in this file is this server's, so a hole in the closed network shows as a connection to it.
let connections = 0;
const server = createServer((_, response) => response.end("live")).on("connection", () => connections++);
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = server.address();
const at = (path, scheme = "http") => `${scheme}://127.0.0.1:${port}${path}`;
afterAll(() => server.close());

const clients = `
  import http from "node:http";
  import https from "node:https";
  import { text } from "node:stream/consumers";
  import axios from "axios";
  import got from "got";
  import * as undici from "undici";
  const clients = {
    fetch: async (url, method, body) => (await fetch(url, { method, body })).text(),
    undici: async (url, method, body) => (await undici.request(url, { method, body, dispatcher: new undici.Agent() })).body.text(),
    axios: async (url, method, data) => (await axios({ url, method, data })).data,
    got: (url, method, body) => got(url, { method, body }).text(),
    http: (url, method, body) => new Promise((done, fail) =>
      (url.startsWith("https") ? https : http).request(url, { method }, (r) => done(text(r))).on("error", fail).end(body)),
  };
  const AsyncFunction = (async () => {}).constructor;
  export async function parse({ text, params: { client, requests } }) {
    if (text) return new AsyncFunction("node", text)(process.getBuiltinModule);
    const answers = [];
    for (const request of requests) answers.push(await clients[client](...request).catch(() => "failed"));
    return [answers];
  }`;

const runner = newRunner();
const setup = setupOf({ "clients.mjs": clients }, adapterFor("clients.mjs"));
symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), setup.checkout.at("node_modules"));

const recorded = (url, body, rest) => ({
  method: "GET",
  url,
  requestBody: null,
  status: 200,
  headers: {},
  blob: blob(body),
  ...rest,
});
const declared = (url, body) => ({ url, status: 200, headers: {}, blob: body && blob(body) });

describe.each(["http", "https"])("replay over %s", (scheme) => {
  const url = (path) => at(path, scheme);
  const responses = {
    recorded: [
      recorded(url("/item?id=1"), "품절", { headers: { "content-encoding": "gzip", "content-length": "1" } }),
      recorded(url("/search"), "page one", { method: "POST", requestBody: blob("p=1") }),
      recorded(url("/search"), "page two", { method: "POST", requestBody: blob("p=2") }),
      recorded(url("/old"), "moved", { status: 302, headers: { location: "/item?id=1" } }),
      recorded(url("/poll"), "waiting"),
      recorded(url("/poll"), "done"),
      recorded(url("/model/v1/chat"), "recorded"),
    ],
    declared: [declared(url("/model/*"), "declared"), declared("*/추적?*", null)],
  };

  test.each(["fetch", "undici", "axios", "got", "http"])("to %s", async (client) => {
    const followsRedirects = !["undici", "http"].includes(client);
    const cases = [
      [[url("/item?id=1")], "품절"],
      [[url("/search"), "POST", "p=2"], "page two"],
      [[url("/old")], followsRedirects ? "품절" : "moved"],
      [[url("/poll")], "waiting"],
      [[url("/poll")], "done"],
      [[url("/model/v1/chat")], "declared"],
      [[url("/추적?id=1")], "failed"],
      [[url("/search"), "POST", "p=3"], "failed"],
      [[url("/item?id=2")], "failed"],
    ];
    const params = { client, requests: cases.map(([request]) => request) };
    expect(await outcomesOf(runner, setup, [page("", { params, ...responses })])).toMatchObject([
      {
        kind: "records",
        records: [cases.map(([, answer]) => answer)],
        unanswered: [
          { method: "GET", url: url("/item?id=2") },
          { method: "POST", url: url("/search") },
        ],
      },
    ]);
    expect(connections).toBe(0);
  });
});

test("a parser that fetches the page itself gets the snapshot", async () => {
  const code = `return [(await (await fetch("${at("/list")}")).text()).slice(-4)] // 스냅숏!`;
  expect(await firstRecords(runner, setup, [page(code, { url: at("/list#top") })])).toEqual(["스냅숏!"]);
});

test.each([
  [`node("net").connect(${port}, "127.0.0.1").on("error", done).write("PING\\r\\n")`, `tcp://127.0.0.1:${port}`],
  [`node("http2").connect("${at("")}").on("error", done)`, `tcp://127.0.0.1:${port}`],
  [`node("net").connect("${setup.project.at("socket")}").on("error", done)`, `unix:${setup.project.at("socket")}`],
  [`node("dns").lookup("localhost", done)`, "dns:localhost"],
  [`node("dgram").createSocket("udp4").send("x", ${port}, "127.0.0.1", done)`, "udp:"],
])("%s fails, and is listed", async (code, url) => {
  const attempt = page(`return [(await new Promise((done) => ${code})).code]`);
  expect(await outcomesOf(runner, setup, [attempt, page("return []")])).toEqual([
    { kind: "records", records: ["ERR_SWEEPGATE_NETWORK"], unanswered: [{ method: "CONNECT", url }] },
    { kind: "records", records: [] },
  ]);
  expect(connections).toBe(0);
});

test("what is recorded replays, forms included, and waiting for it is not the parser's time", async () => {
  const fetching = `
    const body = new FormData();
    body.set("id", "7");
    const text = (path, options) => fetch("${at("")}" + path, options).then((r) => r.text(), () => "failed");
    let token;
    export const parse = async () => [[await (token ??= text("/token")), await text("/form", { method: "POST", body }), await text("/model")]];`;
  const hasty = setupOf({ "p.mjs": fetching }, adapterFor("p.mjs"), { parser: { timeoutMs: 1500 } });
  const pages = ["a", "b"].map((text) => page(text, { declared: [declared("*/model", null)] }));
  const stored = new Map(pages.map((each) => [each, []]));
  let waits = 1;
  const answer = async ({ method, url, body }, asker) => {
    if (waits-- > 0) await new Promise((done) => setTimeout(done, 1800));
    stored.get(asker).push(recorded(url, method, { method, requestBody: body && blob(body) }));
    return { status: 200, headers: {}, body: Buffer.from(method) };
  };
  const outcome = { kind: "records", records: [["GET", "POST", "failed"]] };
  expect(await outcomesOf(runner, hasty, pages, { answer })).toMatchObject([outcome, outcome]);
  expect(pages.map((each) => stored.get(each).map(({ url }) => url))).toEqual(
    Array(2).fill([at("/token"), at("/form")]),
  );
  expect(await outcomesOf(runner, hasty, [{ ...pages[1], recorded: stored.get(pages[1]) }])).toMatchObject([outcome]);
});

test("a request at import is unanswered on every page that cannot answer it", async () => {
  const source = `const rate = await fetch("${at("/rate")}").then((r) => r.text(), () => "none"); export const parse = () => [rate];`;
  const pages = [page("a"), page("b"), page("c", { declared: [declared(at("/rate"), "1300")] })];
  const bare = { kind: "records", records: ["none"], unanswered: [{ method: "GET", url: at("/rate") }] };
  expect(await outcomesOf(runner, setupOf({ "p.mjs": source }, adapterFor("p.mjs")), pages)).toMatchObject([
    bare,
    bare,
    { kind: "records", records: ["1300"] },
  ]);
});
