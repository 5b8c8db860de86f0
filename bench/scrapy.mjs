// node bench/scrapy.mjs [PYTHON]: a simulated Scrapy project of 50 spiders, each with four pages of other days.
// Compares a cold sweep with one bare pass of both builds, and parsing with counters against parsing without.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaSync } from "execa";

const python = process.argv[2] ?? "/usr/bin/python3";
const ours = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "sweepgate-bench-"));
const folder = join(scratch, "shop");
const names = Array.from({ length: 50 }, (_, index) => `shop${index}`);
const days = [1, 2, 3, 4];

const spider = (name, hours = "hours=2") => `import re
from datetime import datetime, timedelta
import scrapy

KINDS = {"A": "album", "B": "book", "C": "concert"}

class Spider(scrapy.Spider):
    name = "${name}"

    def parse(self, response):
        for row in response.css("li.event"):
            start = datetime.strptime(row.css("time::text").get(), "%d %B %Y")
            words = [word for word in row.css("h3::text").get().split() if word and not word.isdigit()]
            yield {
                "id": row.attrib["id"],
                "title": " ".join(words),
                "kind": KINDS.get(row.attrib["data-kind"]),
                "price": int(re.sub(r"\\D", "", row.css(".price::text").get() or "0")),
                "end": start + timedelta(${hours}),
                "status": "past" if start < datetime.now() else "open",
            }
`;
const row = (id) =>
  `<li class="event" id="e${id}" data-kind="${"ABC"[id % 3]}"><h3>Signing event ${id}</h3><time>${1 + (id % 28)} August 2026</time>` +
  `<b class="price">${id},000</b>${"<p>Terms <i>apply</i>.</p>".repeat(40)}</li>`;
const source = (id, index) => ({
  id,
  files: days.map((day) => ({ path: `pages/${day}.html`, at: `2026-08-0${day}T10:${10 + index}` })),
});

/** Parses every page, and prints the CPU seconds that this took. With an argument, it counts as a sweep does. */
const barePass = `import importlib, os, sys, time
from scrapy.http import HtmlResponse
if sys.argv[1:]:
    from sweepgate.counters import Counters
    from sweepgate.imports import Imports
    from sweepgate.inputs import Inputs
    files = {os.path.abspath(f"spiders/{name}"): name for name in os.listdir("spiders")}
    Imports(Inputs(os.getcwd(), set(files)), Counters(files))
start = time.process_time()
for name in ${JSON.stringify(names)}:
    for day in ${JSON.stringify(days)}:
        response = HtmlResponse("https://shop.example/", body=open(f"pages/{day}.html", "rb").read())
        list(importlib.import_module(f"spiders.{name}").Spider().parse(response))
print(time.process_time() - start)`;

function write(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

function run(program, ...words) {
  const env = { PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: ours("python"), SWEEPGATE_CACHE: join(scratch, "cache") };
  const start = performance.now();
  const { stdout } = execaSync(program, words, { cwd: folder, env });
  return { stdout, seconds: (performance.now() - start) / 1000 };
}

function coldSweep(changed) {
  write(Object.fromEntries(changed.map((name) => [`spiders/${name}.py`, spider(name, "minutes=120")])));
  for (const path of ["shop/snapshots", "cache"]) rmSync(join(scratch, path), { recursive: true, force: true });
  const { seconds } = run(process.execPath, ours("dist/cli/main.js"), "sweep");
  run("git", "checkout", "--quiet", ".");
  return seconds;
}

const parser = { command: `${python} -m sweepgate adapter.py`, install: "", key: ["id"] };
write({
  ...Object.fromEntries(names.map((name) => [`spiders/${name}.py`, spider(name)])),
  ...Object.fromEntries(
    days.map((day) => [`pages/${day}.html`, Array.from({ length: 60 }, (_, id) => row(id + day)).join("")]),
  ),
  "adapter.py": 'from sweepgate.scrapy import spiders\nsetup = spiders(settings={"SPIDER_MODULES": ["spiders"]})',
  "sweepgate.yaml": JSON.stringify({ timezone: "UTC", parser, sources: names.map(source) }),
});
run("git", "init", "--quiet", "--initial-branch=main");
run("git", "add", ".");
run(
  "git",
  "-c",
  "user.name=bench",
  "-c",
  "user.email=bench@example.invalid",
  "commit",
  "--quiet",
  "--message",
  "Scrape",
);

for (const round of [1, 2, 3]) {
  const [bare, counted] = [run(python, "-c", barePass), run(python, "-c", barePass, "count")];
  const ratio = (seconds) => `${(seconds / (2 * bare.seconds)).toFixed(2)} x`;
  console.log(
    `Round ${round}: both builds bare ${(2 * bare.seconds).toFixed(1)} s; a cold sweep of one changed spider ${ratio(coldSweep(names.slice(0, 1)))},`,
    `of all ${ratio(coldSweep(names))}; counting takes ${(counted.stdout / bare.stdout).toFixed(2)} x the CPU time`,
  );
}
rmSync(scratch, { recursive: true });
