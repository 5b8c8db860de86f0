import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { modelReader } from "../../src/audit/readers/model-reader.ts";
import { ReadingError } from "../../src/audit/rules/reading.ts";
import { completion, failure, geminiFailure, key, seeing, serveGemini, serveModel } from "./endpoint.ts";

function viewOf(height) {
  const image = new PNG({ width: 4, height });
  image.data.set(image.data.map((_, index) => index % 251));
  return { screenshot: { png: PNG.sync.write(image), width: 4, height, scale: 1 } };
}

const readerFor = ({ url }, more = {}) =>
  modelReader({ url, key, name: "vision", maxCalls: 9, timeoutMs: 60_000, environment: {}, ...more }, new Map());
const titlesOf = ({ items }) => items.map(({ title }) => title);
const atOnce = { "retry-after": "0" };
const limited = failure(429, "rate_limit_error", "rate_limit_exceeded", "Rate limit reached", atOnce);

test("a tall page goes in overlapping tiles, what two tiles show counts once, and no tile is sent twice", async () => {
  const endpoint = await serveModel(seeing("Album", "Towel", "Poster"), seeing("Towel", "Poster", "Album"));
  const reader = readerFor(endpoint);
  const reading = await reader.read(viewOf(2000));
  expect(titlesOf(reading)).toEqual(["Album", "Towel", "Poster", "Album"]);
  expect(await reader.read(viewOf(2000))).toEqual(reading);
  const tiles = endpoint.requests.map(({ messages }) => messages[0].content[1].image_url.url.split(",")[1]);
  expect(tiles.map((tile) => PNG.sync.read(Buffer.from(tile, "base64")).height)).toEqual([1200, 1100]);
});

test.each([
  ["a rate limit", limited],
  ["an overload", failure(503, "service_unavailable_error", "server_is_overloaded", "Overloaded", atOnce)],
  ["prose", completion({ content: "I can see three items." })],
  ["JSON of another shape", completion({ content: '{"items":["Album"]}' })],
  ["no choices", { body: { choices: [] } }],
])("%s is tried again", async (_, fault) => {
  const fenced = completion({ content: `\`\`\`json\n${seeing("Album").body.choices[0].message.content}\n\`\`\`` });
  const endpoint = await serveModel(fault, fenced);
  expect(titlesOf(await readerFor(endpoint).read(viewOf(10)))).toEqual(["Album"]);
  expect(endpoint.requests).toHaveLength(2);
});

test.each([
  ["a wrong key", seeing(), { key: "sk-wrong" }, 'provided: …". Check SWEEPGATE_MODEL_KEY', 1],
  ["a wrong model", seeing(), { name: "other" }, "does not exist", 1],
  ["no credit", failure(429, "insufficient_quota", "credit_balance_exhausted", "No credit"), {}, "Add credit", 1],
  ["a redirect", { status: 307, headers: { location: "/elsewhere" }, body: {} }, {}, "answered 307", 1],
  ["a refusal", completion({ content: null, refusal: "I cannot help" }), {}, "refused", 2],
  ["a reply that is cut off", completion({ content: '{"page":' }, "length"), {}, "cut off", 2],
  ["a block page", completion({ content: '{"page":"blocked","items":[]}' }), {}, "block page", 1],
  ["a lasting rate limit", limited, {}, "Gave up after 4 tries", 8],
  ["a wait of an hour", { ...limited, headers: { "retry-after": "3600" } }, {}, "Gave up after 1 try", 1],
  ["the cap on calls", limited, { maxCalls: 2 }, "audit.model.maxCalls", 2],
])("%s gives no reading, on the second page as on the first", async (_, reply, settings, message, calls) => {
  const endpoint = await serveModel(reply);
  const reader = readerFor(endpoint, settings);
  await expect(reader.read(viewOf(10))).rejects.toThrow(message);
  await expect(reader.read(viewOf(10))).rejects.toThrow(ReadingError);
  expect(endpoint.requests).toHaveLength(calls);
});

const overQuota = (period, retryDelay) =>
  geminiFailure(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota", {
    QuotaFailure: { violations: [{ quotaId: `GenerateRequestsPer${period}PerProjectPerModel-FreeTier` }] },
    RetryInfo: { retryDelay },
  });

test("Gemini's rate limit and its overload are tried again", async () => {
  const overloaded = geminiFailure(503, "UNAVAILABLE", "The model is overloaded.");
  const endpoint = await serveGemini(overloaded, overQuota("Minute", "0.01s"), seeing("Album"));
  expect(titlesOf(await readerFor(endpoint).read(viewOf(10)))).toEqual(["Album"]);
});

test.each([
  ["a wrong key", seeing(), { key: "wrong" }, 'valid API key.". Check SWEEPGATE_MODEL_KEY', 1],
  ["a retired model", seeing(), { name: "old" }, "models/old is not found", 1],
  [
    "a country that it does not serve",
    geminiFailure(400, "FAILED_PRECONDITION", "Not in your country"),
    {},
    "country",
    1,
  ],
  ["a key without the right", geminiFailure(403, "PERMISSION_DENIED", "Denied"), {}, "Denied", 1],
  ["the day's quota", overQuota("Day", "0.01s"), {}, "Rerun tomorrow", 1],
  ["a long wait in the body", overQuota("Minute", "3600s"), {}, "Gave up after 1 try", 1],
  [
    "one image that it cannot read",
    geminiFailure(400, "INVALID_ARGUMENT", "Unable to process input image"),
    {},
    "image",
    2,
  ],
])("on Gemini, %s gives no reading", async (_, reply, settings, message, calls) => {
  const endpoint = await serveGemini(reply);
  const reader = readerFor(endpoint, settings);
  for (const _ of ["first page", "second page"]) await expect(reader.read(viewOf(10))).rejects.toThrow(message);
  expect(endpoint.requests).toHaveLength(calls);
});

test("an endpoint that never answers is given up on", async () => {
  const reader = readerFor(await serveModel("hang"), { timeoutMs: 50, maxCalls: 1 });
  await expect(reader.read(viewOf(10))).rejects.toThrow(ReadingError);
});
