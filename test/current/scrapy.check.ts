import { execa } from "execa";
import { expect, test } from "vitest";
import { redirect, serve } from "../capture/support.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { python as debianPython } from "../support/wheels.ts";

const spiders = (site) => `import scrapy
class Base(scrapy.Spider):
    allowed_domains = ["127.0.0.1"]
    def parse(self, response):
        yield scrapy.Request("${site}/moved", self.item, method="POST", body="a=1", cb_kwargs={"id": "post"})
        yield scrapy.Request("${site}/refresh", self.item, cb_kwargs={"id": "refresh"})
        yield scrapy.Request("${site}/again", self.item, cb_kwargs={"id": "duplicate"})
        yield scrapy.Request("${site}/gone", self.item, errback=self.gone)
        elsewhere = "${site.replace("127.0.0.1", "localhost")}/item"
        yield scrapy.Request(elsewhere + "?1", self.item, cb_kwargs={"id": "offsite"})
        yield scrapy.Request(elsewhere + "?2", self.item, cb_kwargs={"id": "allowed"}, meta={"allow_offsite": True})
    def item(self, response, id):
        yield {"id": id, "text": response.text, "from": len(response.meta.get("redirect_urls", []))}
    def gone(self, failure):
        yield {"id": "gone", "text": failure.type.__name__}
class Older(Base):
    name = "older"
    def start_requests(self):
        yield scrapy.Request("${site}/list")
class Newer(Base):
    name = "newer"
    async def start(self):
        yield {"id": "start"}
        yield scrapy.Request("${site}/list")
`;

test.for([
  ["the newest Scrapy", process.env.SCRAPY_PYTHON],
  ["Debian's", debianPython],
])("a spider gives the items that a real crawl gives, on %s", async ([, python]) => {
  const site = await serve({
    "/list": "<ul></ul>",
    "/moved": redirect("/item?moved", 301),
    "/again": redirect("/gone"),
    "/refresh": '<meta http-equiv="refresh" content="0; url=/item?refreshed">',
    "/item": ({ method, body }) => `${method} ${body}`,
  });
  const sources = ["older", "newer"].map((id) => ({ id, url: `${site.url}/list`, record: true }));
  const folder = new Folder();
  folder.commit("first", {
    "scrapy.cfg": "[settings]\ndefault = settings\n",
    "settings.py":
      'SPIDER_MODULES = ["spiders"]\nTELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\nHTTPPROXY_ENABLED = False',
    "spiders.py": spiders(site.url),
    "adapter.py": "from sweepgate.scrapy import spiders\nsetup = spiders()",
    "sweepgate.yaml": JSON.stringify({
      timezone: "UTC",
      parser: { command: `${python} -m sweepgate adapter.py`, install: "", key: ["id"] },
      capture: { delay: "0s" },
      sources,
    }),
  });
  await folder.sweepgate(["capture"]);
  const byId = (items) => items.toSorted((a, b) => a.id.localeCompare(b.id));
  let total = 0;
  for (const { id } of sources) {
    const crawl = await execa(python, ["-B", "-m", "scrapy", "crawl", id, "-o", "-:jsonlines"], { cwd: folder.path });
    const real = parseJsonLines(crawl.stdout);
    const tried = await folder.sweepgate(["try", id, "--json"]);
    if (real.length === 0) expect(tried.stdout).toContain("so this spider asks for no page");
    else expect(byId(JSON.parse(tried.stdout).outcome.records), id).toEqual(byId(real));
    total += real.length;
  }
  expect(total).toBeGreaterThan(2);

  folder.write({
    "spiders.py": folder.read("spiders.py").replace('"text": response.text,', '"text": response.text.lower(),'),
  });
  const { verdict, groups } = JSON.parse((await folder.sweepgate(["sweep", "--json"])).stdout);
  expect([verdict, groups[0].fields]).toEqual(["fail", ["text"]]);
});
