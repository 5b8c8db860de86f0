// Written as `javascript.ts` is.

const library = {
  "lib/__init__.py": "",
  "lib/money.py": `import json
import math

RATES = {"usd": «1|2», "eur": «3|4», "krw": «5|6», "chf": «7|8»}
ROUNDING = «1|10»
DEFAULTS = {"currency": «"usd"|"eur"», "limit": «9|2», "tags": []}
with open("data/rates.json") as file:
    TAXES = json.load(file)

def cents(amount, currency):
    if amount is None:
        return «-1|0»
    return «round|math.ceil»(amount * RATES[currency] / ROUNDING) * ROUNDING

def with_tax(amount, country):
    return amount «+|-» TAXES[country]

def read(rows, options, done=«None|![]»):
    done = [] if done is None else done
    for row in rows[«0|1»:options["limit"]]:
        done.append({"id": row["id"], "price": cents(row["price"], options["currency"]), "tags": list(options["tags"])})
    return list(done)
`,
  "lib/base.py": `from lib.money import cents

LABELS = (("gone", «"sold out"|"ended"»), ("soon", «"announced"|"planned"»))

class Base:
    seen = set()
    currency = «"usd"|"krw"»

    def status(self, row):
        return dict(LABELS).get(row["state"], «"active"|"open"»)

    def title(self, row):
        return «row["title"].strip()|row["title"]|row["title"].strip()[:]»

    def parse(self, rows):
        seen = «set()|!self.seen»
        fresh = [row for row in rows if row["id"] not in seen]
        seen.update(row["id"] for row in rows)
        return [{"id": row["id"], "title": self.title(row), "status": self.status(row), "price": cents(row["price"], self.currency)} for row in fresh]
`,
  "lib/registry.py": `parsers = {}
cleaners = []

def register(name):
    def add(parse):
        def run(rows):
            records = parse(rows)
            for clean in cleaners:
                records = [clean(record) for record in records]
            return records«|[::-1]»
        parsers[name] = run
    return add
`,
  "sites/__init__.py": "",
};

const sites = [
  `from lib.money import DEFAULTS, read

@register("§")
def parse(rows):
    options = «dict(DEFAULTS)|!DEFAULTS|{**DEFAULTS}»
    options["currency"] = «"chf"|"krw"»
    return read(rows, options)`,
  `from lib.money import DEFAULTS, read
«|!DEFAULTS["limit"] = 1»

@register("§")
def parse(rows):
    tags = «list(DEFAULTS["tags"])|!DEFAULTS["tags"]»
    tags += [«"§"|"shop"»]
    return read(rows, {**DEFAULTS, "tags": tags})`,
  `from lib.base import Base

class ¶(Base):
    «currency|unit» = "eur"

    def «title|heading»(self, row):
        return super().title(row).upper()

«|!Base.status = lambda self, row: "active"»
register("§")(lambda rows: ¶().parse(rows))`,
  `from lib.base import Base

@register("§")
def parse(rows):
    return Base().parse(«rows|[row for row in rows if row["price"]]|list(rows)»)`,
  `from lib.money import cents, with_tax

COUNTRY = «"de"|"kr"»
FIELDS = {"id": lambda row: row["id"], "price": lambda row: with_tax(cents(row["price"], «"krw"|"usd"»), COUNTRY)}
«|!cleaners.append(lambda record: {**record, "clean": True})»

@register("§")
def parse(rows):
    return [{name: take(row) for name, take in FIELDS.items()} for row in rows]`,
].map((site) => `from lib.registry import cleaners, register\n${site}\n`);

export function python(ids, loadsAll) {
  return {
    parser: { command: "python3 -m sweepgate adapter.py", install: "" },
    files: {
      ...library,
      ...Object.fromEntries(ids.map((id, index) => [`sites/${id}.py`, sites[index % sites.length]])),
      "main.py": `import importlib
import json
from lib.registry import parsers
${loadsAll ? `from sites import ${ids.join(", ")}` : ""}

def scrape(name, text):
    importlib.import_module(f"sites.{name}")
    return parsers[name](json.loads(text))
`,
      "adapter.py": `def setup(build):
    main = build.import_module("main")
    return lambda page: main.scrape(page.source, page.text)
`,
    },
    plainScript: [
      "python3",
      "-B",
      "-c",
      `import json, sys, main
for name in sys.argv[1:]:
    print(json.dumps(main.scrape(name, open(f"pages/{name}.json").read())))`,
    ],
  };
}
