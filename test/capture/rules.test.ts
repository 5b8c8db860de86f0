import { expect, test } from "vitest";
import { check } from "../../src/config/check.ts";
import { sourcesSchema } from "../../src/config/sources.ts";
import { conceal } from "../../src/core/model/environment.ts";
import { isHome, mayLead, scopeOf } from "../../src/core/snapshots/address.ts";
import { fillPlaceholders } from "../../src/core/snapshots/placeholders.ts";

test.each([
  ["public", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]],
  ["private", ["10.0.0.1", "172.31.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "::ffff:a00:1", "64:ff9b::a00:1"]],
  ["loopback", ["127.0.0.1", "127.9.9.9", "0.0.0.0", "::1", "::", "::ffff:7f00:1"]],
  ["special", ["169.254.1.1", "fe80::1", "224.0.0.1", "255.255.255.255", "2002:7f00:1::"]],
])("these addresses are %s", (reach, addresses) => {
  expect(addresses.map(scopeOf)).toEqual(addresses.map(() => reach));
});

test.each([
  [["public"], ["public"], true],
  [["public"], ["private"], false],
  [["public"], ["public", "loopback"], false],
  [["public", "loopback"], ["loopback"], false],
  [[], ["private"], false],
  [["private"], ["private"], true],
  [["private"], ["loopback"], false],
  [["loopback"], ["private"], true],
  [["loopback"], ["special"], false],
])("%j may lead to %j: %s", (from, to, allowed) => {
  expect(mayLead(from, to)).toBe(allowed);
});

test.each([
  ["http://shop.example/a", "https://shop.example/b", true],
  ["https://shop.example", "http://shop.example", false],
  ["https://shop.example", "https://shop.example:8443", false],
  ["https://shop.example", "https://www.shop.example", false],
])("the headers for %s may go to %s: %s", (home, url, allowed) => {
  expect(isHome(new URL(home), new URL(url))).toBe(allowed);
});

test.each([
  ["{date} {date:yyyy/MM/dd} {date:YYYYMMDDHHmm}", "2026-01-01 2026/01/01 202601010030"],
  ["{date-1d} {date+2w:M.D} {date-1y:YY}", "2025-12-31 1.15 25"],
  ['{page} {offset:40} ${page} {"page":{page}}', '3 80 ${page} {"page":3}'],
])("%s is filled in the source's zone", (text, filled) => {
  expect(fillPlaceholders(text, { at: Date.parse("2025-12-31T15:30Z"), timezone: "Asia/Seoul", page: 3 })).toBe(filled);
});

test("concealing finds each spelling of a value, and can be done twice", () => {
  const variables = { TOKEN: "a b/c+d", OTHER: "TOKEN", SHORT: "1" };
  const concealed = conceal("1 a b/c+d a%20b%2Fc%2Bd a+b%2fc%2bd a%20b/c+d", variables);
  expect(concealed).toBe("1 ${TOKEN} ${TOKEN} ${TOKEN} ${TOKEN}");
  expect(conceal(concealed, variables)).toBe(concealed);
  expect(conceal("https://api.example/?key=1", { URL: "https://me:pw@API.example:443?key=1" })).toBe("${URL}");
});

test.each([
  [{ mustMatch: "ul[class" }, "mustMatch cannot be"],
  [{ next: "a:nxet" }, "next cannot be"],
  [{ next: "//a[@rel='next']" }, "next cannot be"],
  [{ next: "$.links[?" }, "next cannot be"],
  [{ url: "https://shop.example/?after={cursor}" }, "no `next`"],
  [{ render: { waitFor: "ul >" } }, "waitFor cannot be"],
  [{ encoding: "korean-ish" }, "encoding cannot be"],
  [{ url: "https://shop.example/{pgae}" }, 'unknown placeholder "{pgae}"'],
  [{ url: "shop.example" }, "Give a full URL"],
  [{ headers: { "X Key": "1" } }, "no header can have"],
  [{ headers: { key: "a\nb" } }, "one line"],
  [{ next: "a", render: { click: "button:has-text('Next')" } }, "two ways"],
])("%j is a config fault", (source, message) => {
  const { faults } = check(sourcesSchema("UTC"), [{ id: "shop", ...source }]);
  expect(faults).toMatchObject([{ message: expect.stringContaining(message) }]);
});
