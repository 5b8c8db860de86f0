// Snapshot tests of the new build, as a user would write them. The benchmark copies this file beside the builds.
import { readFileSync } from "node:fs";
import { decodeBuffer } from "encoding-sniffer";
import { expect, test } from "vitest";
import { parseListing } from "./v3/src/parse.ts";

const pages = JSON.parse(readFileSync(new URL("../pages/index.json", import.meta.url), "utf8"));

test.each(pages)("%#", ({ file, platform, url, charset, now }) => {
  const text = decodeBuffer(readFileSync(file), { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  expect(parseListing(platform, text, url, new Date(now))).toMatchSnapshot();
});
