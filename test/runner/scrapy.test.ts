import { expect, test } from "vitest";
import { python } from "../support/wheels.ts";
import { blob, newRunner, newYear, outcomesOf, page, runOf, setupOf } from "./support.ts";

const runner = newRunner();
const spider = (name, body, more = "") =>
  `import datetime, scrapy\n${more}\nclass Spider(scrapy.Spider):\n    name = "${name}"\n${body.replace(/^/gm, "    ")}\n`;

const project = {
  "scrapy.cfg": "[settings]\ndefault = shop.settings\n",
  "shop/__init__.py": "",
  "shop/settings.py": 'SPIDER_MODULES = ["shop.spiders"]\nCURRENCY = "KRW"',
  "shop/pipelines.py": `from scrapy.exceptions import DropItem
class Tidy:
    @classmethod
    def from_crawler(cls, crawler): return cls()
    def open_spider(self, spider): self.currency = spider.settings["CURRENCY"]
    async def process_item(self, item, spider):
        if item.get("id") == "dropped": raise DropItem("no price")
        return {**item, "currency": self.currency} if "price" in item else item`,
  "shop/spiders/__init__.py": "",
  "shop/spiders/broken.py": spider("broken", "def parse(:"),
  "shop/spiders/detail.py": spider(
    "detail",
    `allowed_domains = ["shop.example"]
custom_settings = {"CURRENCY": "EUR"}
def start_requests(self):
    yield scrapy.Request("https://shop.example/list", self.listing, meta={"depth": 0}, cb_kwargs={"shop": "north"})
def listing(self, response, shop):
    yield {"id": "dropped"}
    for link in response.css("a"):
        yield response.follow(link, self.item, meta={"from": shop}, cb_kwargs={"id": link.css("::text").get()}, errback=self.gone)
    yield scrapy.FormRequest("https://shop.example/list", formdata={"page": "2"}, callback=self.listing, cb_kwargs={"shop": shop})
async def item(self, response, id):
    yield {"id": id, "price": int(response.text), "from": response.meta["from"], "url": response.url}
def gone(self, failure):
    yield {"id": failure.request.cb_kwargs["id"], "status": failure.value.response.status}`,
  ),
  "shop/spiders/more/rules.py": `from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
class Spider(CrawlSpider):
    name = "ru" + "les"
    rules = [Rule(LinkExtractor(), callback="item")]
    def item(self, response): return {"id": response.text}`,
  "shop/spiders/newer.py": spider("newer", "async def start(self): yield scrapy.Request('https://shop.example/list')"),
  "shop/spiders/endless.py": spider(
    "endless",
    "def parse(self, response): yield response.follow('', dont_filter=True)",
  ),
  ...Object.fromEntries(
    ["a", "b", "c"].map((name) => [
      `shop/spiders/${name}.py`,
      spider(
        name,
        "def parse(self, response): yield {'year': YEAR, 'pid': os.getpid()}",
        "import os\nYEAR = datetime.date.today().year",
      ),
    ]),
  ),
};

function scrapySetup(adapter) {
  const setup = setupOf(project, null, { instrument: true, parser: { command: `${python} -m sweepgate adapter.py` } });
  setup.project.write({ "adapter.py": adapter });
  return setup;
}

const setup = scrapySetup('from sweepgate.scrapy import spiders\nsetup = spiders(pipelines=["shop.pipelines.Tidy"])');
const answer = (path, text, rest) => ({
  url: `https://shop.example/${path}`,
  status: 200,
  headers: {},
  blob: blob(text),
  ...rest,
});
const links = (...paths) => `<html>${paths.map((path) => `<a href="${path}">${path.at(-1)}</a>`).join("")}`;
const request = (url, callback, rest) => ({ url, method: "GET", body: "", callback, ...rest });

test("a spider's Requests are followed where there is a response, and compared where there is none", async () => {
  const declared = [
    answer("1", "1000"),
    answer("2", "", { status: 302, headers: { location: "/6" } }),
    answer("6", "1000"),
    answer("7", "", { status: 302, headers: { location: "/1" } }),
    answer("3", "", { status: 404 }),
    { ...answer("", "9"), url: "https://other.example/*" },
  ];
  const listing = page(links("/1", "/1", "/2", "/3", "/4", "/7", "https://other.example/5"), {
    source: "detail",
    declared,
  });
  const { results, trace } = await runOf(runner, setup, [listing]);
  const item = { price: 1000, from: "north", url: "https://shop.example/1", currency: "EUR" };
  expect(results[0].outcome).toEqual({
    kind: "records",
    sent: expect.arrayContaining([expect.objectContaining({ method: "GET", url: "https://shop.example/1" })]),
    records: [
      { id: "1", ...item },
      { id: "2", ...item, url: "https://shop.example/6" },
      { id: "3", status: 404 },
    ],
    request: [
      request("https://shop.example/list", "listing", { start: true }),
      request("https://shop.example/4", "item"),
      request("https://shop.example/list", "listing", { method: "POST", body: "page=2" }),
    ],
  });
  expect(Object.keys(trace.loaded).filter((file) => /spiders\/[a-z]/.test(file))).toEqual(["shop/spiders/detail.py"]);
});

test("recording fetches detail pages with the listing's cookies, and leaves the next page to the capture", async () => {
  const asked = [];
  const live = async ({ url, headers }) => {
    asked.push([url, headers.cookie]);
    return { status: 200, headers: {}, body: Buffer.from("5") };
  };
  const listing = page(links("/1"), { source: "detail", headers: { "set-cookie": "seat=7" } });
  const [outcome] = await outcomesOf(runner, setup, [listing], { answer: live });
  expect([outcome.records[0].price, asked]).toEqual([5, [["https://shop.example/1", "seat=7"]]]);
});

test.each([
  ["rules", {}, { records: [{ id: "x" }], request: [request("https://shop.example/2", "item")] }],
  ["newer", {}, { message: /does not call start\(\), so this spider asks for no page. Define start_requests/ }],
  [
    "any",
    { spider: "detail", callback: "listing", cb_kwargs: { shop: "south" } },
    { message: /^ValueError/, at: /detail.py:15/ },
  ],
  ["broken", {}, { message: /^SyntaxError/, at: /broken.py:5/ }],
  ["deleted", {}, { kind: "unsupported" }],
  ["none", {}, { message: /--source, as one of: a, b, broken, c, detail, endless, newer$/ }],
  ["endless", {}, { cause: "invalid", message: /limit of 1,000 requests/ }],
])("the source %s with %j", async (source, params, expected) => {
  const [outcome] = await outcomesOf(runner, setup, [
    page(links("/1", "/2"), { source, params, declared: [answer("1", "x")] }),
  ]);
  for (const [field, value] of Object.entries(expected))
    expect(outcome[field]).toEqual(value instanceof RegExp ? expect.stringMatching(value) : value);
});

test("a spider that keeps the time is loaded anew for each instant", async () => {
  const inYear = (source, years) => page("", { source, now: newYear + years * 366 * 86_400_000 });
  const pages = [inYear("a", 0), inYear("b", 1), inYear("c", 2), inYear("a", 0), inYear("b", 3)];
  const records = (await outcomesOf(runner, setup, pages, { fresh: true })).map(({ records }) => records[0]);
  expect(records.map(({ year }) => year)).toEqual([2026, 2027, 2028, 2026, 2029]);
});

test("an adapter of the user's own: its Requests are no records, and a crawl names the helper", async () => {
  const own = scrapySetup(`import requests, scrapy
from scrapy.crawler import CrawlerProcess
def crawl():
    process = CrawlerProcess({"ITEM_PIPELINES": {"shop.pipelines.Tidy": 1}, "TELNETCONSOLE_ENABLED": False})
    process.crawl(scrapy.Spider, name="a")
    process.start()
def token():
    session = requests.Session()
    session.get("https://shop.example/login")
    return [session.cookies["XSRF"]]
def setup(build): return lambda page: eval(page.text)`);
  const recorded = [
    { ...answer("login", ""), method: "GET", requestBody: null, headers: { "set-cookie": "a=1\nXSRF=t0k" } },
  ];
  const pages = ["[scrapy.Request('https://shop.example/1', token)]", "token()", "crawl()"];
  expect(
    await outcomesOf(
      runner,
      own,
      pages.map((code) => page(code, { recorded })),
    ),
  ).toMatchObject([
    { records: [], request: [request("https://shop.example/1", "token")] },
    { records: ["t0k"] },
    { cause: "threw", message: expect.stringContaining("from sweepgate.scrapy import spiders") },
  ]);
});
