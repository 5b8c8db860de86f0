import type { Json } from "../model/json.ts";
import { maskRandomWords } from "../model/secrets.ts";
import { parsePlain } from "../release/plain.ts";
import type { Asked } from "../snapshots/matching.ts";
import { losslessText } from "../text/lossless.ts";
import { type Output, outputsIn } from "./outputs.ts";

/**
 * What a program's request is to us.
 * - `page`: it goes to one of the source's `hosts`. It is recorded, and a replay must have its answer.
 * - `part`: a browser loads it for a page. It is recorded, and a replay can do without it.
 * - `sent`: it goes elsewhere. It is an output, and is never sent.
 * - `withheld`: a page's own script posts it to another host, as analytics do. A stand-in answers, and it is not compared.
 * - `chatter`: the browser's own, such as a look for updates.
 */
export type RequestRole = "page" | "part" | "sent" | "withheld" | "chatter";

/** In a replay, our script in a page adds this to the query of what the program's own code posts from there. */
export const ownMark = "sweepgate-own";

/** `standIns` are the origins at which the browser was shown a stand-in's page. What it asks from there is the program's doing. */
export function roleOf(
  { method, url, headers }: Asked,
  hosts: readonly string[],
  browser: { standIns: ReadonlySet<string> } | undefined,
): RequestRole {
  const purpose = headers["sec-fetch-dest"] ?? headers["sec-purpose"];
  const isNavigation = purpose ? purpose === "document" : "upgrade-insecure-requests" in headers;
  if (!browser || isNavigation) return isAmong(hosts, url) ? "page" : "sent";
  if (isAmong(hosts, url)) return "part";
  const from = headers.origin ?? URL.parse(headers.referer ?? "")?.origin;
  // A blank page has the origin "null".
  const isFromBlank = from === "null" && (purpose ?? "empty") === "empty";
  if (isFromBlank || browser.standIns.has(from ?? "")) return url.endsWith("/favicon.ico") ? "chatter" : "sent";
  if (!from && !/-(site|origin)$/.test(headers["sec-fetch-site"] ?? "")) return "chatter";
  if (/^(GET|HEAD)$/.test(headers["access-control-request-method"] ?? method)) return "part";
  return method !== "OPTIONS" && url.endsWith(ownMark) ? "sent" : "withheld";
}

/** `shop.example` covers `www.shop.example`, and every port unless it names one. */
export function isAmong(hosts: readonly string[], url: string): boolean {
  const { hostname = "", port, protocol } = URL.parse(url) ?? {};
  const names = [hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  return hosts.some((host) => names.some((name) => name === host || name.endsWith(`.${host}`)));
}

/** Scripts, styles, images and fonts: nothing that a scraper reads. */
export function isAsset({ headers }: { headers: Record<string, string> }): boolean {
  return /^(image|font|audio|video)\/|script|css|font|wasm/i.test(headers["content-type"] ?? "");
}

/** What a request to another host holds, under a name such as "POST discord.com/api/webhooks/1/REDACTED-9f86d081". */
export function outputsSent({ method, url, headers, body }: Asked): Output[] {
  const { host, pathname, searchParams } = new URL(url);
  searchParams.delete(ownMark);
  const name = `${method} ${host}${maskRandomWords(pathname)}`;
  const text = losslessText(Buffer.from(body ?? []));
  const isForm = headers["content-type"]?.includes("urlencoded");
  const query = Object.fromEntries([...searchParams, ...new URLSearchParams(isForm ? text : "")]);
  const ofBody = text === "" || isForm ? [] : outputsIn(name, jsonOrText(text));
  if (!ofBody.some(({ records }) => records.length > 0)) return [{ name, records: [query] }, ...ofBody];
  return searchParams.size > 0 ? [{ name: `${name}#query`, records: [query] }, ...ofBody] : ofBody;
}

function jsonOrText(text: string): Json {
  try {
    return parsePlain(text);
  } catch {
    return { text };
  }
}

/** What a chat or a database wants to hear: an empty list for a question, and success for the rest. */
export function standInAnswer(request: Asked): { status: number; headers: Record<string, string>; body: Uint8Array } {
  const { origin, "access-control-request-method": method, "access-control-request-headers": names } = request.headers;
  const forAPage = origin && {
    "access-control-allow-origin": origin,
    "access-control-allow-credentials": "true",
    "access-control-allow-methods": method ?? "",
    "access-control-allow-headers": names ?? "",
  };
  const headers = { "content-type": "application/json", ...forAPage };
  return { status: 200, headers, body: Buffer.from(standInText(request)) };
}

function standInText({ method, url }: Asked): string {
  const result = { message_id: 1, date: 0, chat: { id: 1, type: "private" }, id: 1, is_bot: true, first_name: "bot" };
  const isTelegram = /\/bot\d+(:|%3A)/i.test(url);
  if (method === "GET" && !isTelegram) return "[]";
  return JSON.stringify({ ok: true, id: "1", result: url.includes("/getUpdates") ? [] : result });
}
