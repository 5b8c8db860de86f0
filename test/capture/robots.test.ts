import { expect, test } from "vitest";
import { robotsBytes, robotsRules } from "../../src/core/snapshots/robots.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { listing, Project, serve } from "./support.ts";

const all = (...lines) => ["User-agent: *", ...lines].join("\n");

test.each([
  ["a bracket", all("Disallow: /*?filter["), "/l?filter[a]=1", "/l?filter=1"],
  ["a bracket that the URL escapes", all("Disallow: /*?filter["), "/l?filter%5Ba%5D=1", "/l?filters"],
  ["a bar", all("Disallow: /*|"), "/a|b", "/ab"],
  ["a sitemap between two agents", "User-agent: *\nSitemap: /map.xml\nUser-agent: other\nDisallow: /a", "/a", "/b"],
  ["a delay between two agents", all("Crawl-delay: 0.001", "User-agent: other", "Disallow: /a"), "/a", "/b"],
  ["an escaped star", all("Disallow: /a-%2A.html"), "/a-*.html", "/a-b.html"],
  ["an escaped dollar", all("Disallow: /a-%24"), "/a-$1", "/a-"],
  ["a dollar within a rule", all("Disallow: /a$b"), "/a$b", "/a"],
  ["an escaped slash", all("Disallow: /*%2F*"), "/a%2fb", "/a/b"],
  ["a bare percent sign", all("Disallow: /*%"), "/a%20b", "/ab"],
  ["a bare question mark", all("Disallow: /jobs?"), "/jobs?", "/jobs"],
  ["a query at the root", all("Disallow: /?/"), "/?/a", "/"],
  ["a delay before any group", `Crawl-delay: 1\n${all("Disallow: /*.aspx$")}`, "/a.aspx", "/a.aspx?b"],
  [
    "groups that merge",
    `User-agent: Sweepgate/2\nDisallow: /a\n${all("Disallow: /")}\nUser-agent: SWEEPGATE\nAllow: /a/b`,
    "/a",
    "/a/b",
  ],
  ["a longer name than ours", `User-agent: sweepgate-news\nAllow: /\n${all("Disallow: /a")}`, "/a", "/b"],
  ["a tie, in two spellings", all("Disallow: /", "Disallow: /%EC%83%81", "Allow: /상"), "/a", "/%EC%83%81"],
  ["a path in EUC-KR", Buffer.from(all("Disallow: /\xb8\xde"), "latin1"), "/%B8%DE", "/%B8"],
  ["old line ends and comments", "User-agent : * # all\rDisallow:\t/a # no\r", "/a", "/b"],
])("robots.txt with %s", (_, robots, forbidden, allowed) => {
  expect([forbidden, allowed].map(robotsRules(Buffer.from(robots), "Sweepgate").allows)).toEqual([false, true]);
});

test("a capture asks for nothing that they forbid", async () => {
  const robots = all(
    "Sitemap: /map.xml",
    "User-agent: other",
    "Disallow: /*?filter[",
    "Disallow: /*|",
    "Disallow: /jobs?",
  );
  const site = await serve({ "/robots.txt": robots, "*": listing(1) });
  const sources = ["/l?filter[a]=1", "/a|b", "/jobs?", "/jobs"].map((path, id) => ({
    id: `s${id}`,
    url: site.url + path,
  }));
  await new Project({ sources }).run((context) => captureSources(context));
  expect(site.paths()).toEqual(["/jobs"]);
});

test("a delay belongs to the agents just above it", () => {
  const delayOf = (text) => robotsRules(Buffer.from(text), "Sweepgate").crawlDelayMs;
  expect(delayOf(all("Disallow: /a", "User-agent: other", "Crawl-delay: 10"))).toBe(0);
  expect(delayOf(all("Crawl-delay: 2", "User-agent: other", "Crawl-delay: 10"))).toBe(2000);
  expect(delayOf(all("Disallow: /a", "Crawl-delay: 1.5", "Crawl-delay: soon"))).toBe(1500);
});

test("a rule that the size limit cuts short is not read, and many wildcards do not hang it", () => {
  const start = all(`Disallow: /${"*a".repeat(40)}*b`, "#").padEnd(robotsBytes - "\nDisallow: /".length, "-");
  expect(robotsRules(Buffer.from(`${start}\nDisallow: /private`), "Sweepgate").allows(`/${"a".repeat(999)}`)).toBe(
    true,
  );
});
