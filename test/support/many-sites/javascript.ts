// «a|b» is a choice. One edit changes one choice. `§` stands for a site's id, and `¶` for its class's name.

const library = {
  "lib/money": `USE(RATES_FILE, "../data/rates.json")
const RATES = { usd: «1|2», eur: «3|4», krw: «5|6», chf: «7|8» };
const ROUNDING = «1|10»;
const DEFAULTS = { currency: «"usd"|"eur"», limit: «9|2», tags: [] };
function cents(amount, currency) {
  if (amount === null) return «null|0»;
  return «Math.round|Math.ceil»((amount * RATES[currency]) / ROUNDING) * ROUNDING;
}
function withTax(amount, country) {
  return amount «+|-» RATES_FILE[country];
}
function read(rows, options) {
  const kept = rows.slice(«0|1», options.limit);
  return kept.map((row) => ({ id: row.id, price: cents(row.price, options.currency), tags: [...options.tags] }));
}
GIVE(DEFAULTS, cents, withTax, read)`,
  "lib/base": `USE({ cents }, "./money")
const LABELS = new Map([["gone", «"sold out"|"ended"»], ["soon", «"announced"|"planned"»]]);
class Base {
  static seen = new Set();
  currency = «"usd"|"krw"»;
  status(row) {
    return LABELS.get(row.state) ?? «"active"|"open"»;
  }
  title(row) {
    return «row.title.trim()|row.title|row.title.trim().slice(0)»;
  }
  parse(rows) {
    const seen = «new Set()|!Base.seen»;
    const fresh = rows.filter((row) => !seen.has(row.id) && seen.add(row.id));
    return fresh.map((row) => ({ id: row.id, title: this.title(row), status: this.status(row), price: cents(row.price, this.currency) }));
  }
}
GIVE(Base)`,
  "lib/registry": `const parsers = {};
const cleaners = [];
function register(id, parse) {
  parsers[id] = (rows) => cleaners.reduce((records, clean) => records.map(clean), parse(rows))«|.reverse()»;
}
GIVE(parsers, cleaners, register)`,
};

const sites = [
  `USE({ DEFAULTS, read }, "../lib/money")
const parse = (rows) => read(rows, «{ ...DEFAULTS, currency: "chf" }|!Object.assign(DEFAULTS, { currency: "chf" })|{ ...DEFAULTS }»);`,
  `USE({ DEFAULTS, read }, "../lib/money")
«|!DEFAULTS.limit = 1;»
function parse(rows) {
  const tags = «[...DEFAULTS.tags]|!DEFAULTS.tags»;
  tags.push(«"§"|"shop"»);
  return read(rows, { ...DEFAULTS, tags });
}`,
  `USE({ Base }, "../lib/base")
class ¶ extends Base {
  «currency|unit» = "eur";
  «title|heading»(row) {
    return super.title(row).toUpperCase();
  }
}
«|!Base.prototype.status = () => "active";»
const parse = (rows) => new ¶().parse(rows);`,
  `USE({ Base }, "../lib/base")
const parse = (rows) => new Base().parse(«rows|rows.filter((row) => row.price !== null)|[...rows]»);`,
  `USE({ cents, withTax }, "../lib/money")
const COUNTRY = «"de"|"kr"»;
const FIELDS = { id: (row) => row.id, price: (row) => withTax(cents(row.price, «"krw"|"usd"»), COUNTRY) };
const parse = (rows) => rows.map((row) => Object.fromEntries(Object.entries(FIELDS).map(([name, take]) => [name, take(row)])));
«|!cleaners.push((record) => ({ ...record, clean: true }));»`,
].map((site) => `USE({ cleaners, register }, "../lib/registry")\n${site}\nregister("§", parse);`);

/** `loadsAll`: one module imports every site. Otherwise a site is loaded for its first page. */
export function javascript(isCommonJs, ids, loadsAll) {
  const ending = isCommonJs ? "cjs" : "mjs";
  const use = (_, names, path) => {
    const isJson = path.endsWith(".json");
    if (isCommonJs) return `const ${names} = require("${path}${isJson ? "" : ".cjs"}");`;
    return `import ${names} from "${path}${isJson ? '" with { type: "json" }' : '.mjs"'};`;
  };
  const inDialect = (text) =>
    text
      .replace(/USE\((.*), "(.*)"\)/g, use)
      .replace(/GIVE\((.*)\)/, isCommonJs ? "module.exports = { $1 };" : "export { $1 };");
  const load = (path) => (isCommonJs ? `require(${path})` : `await import(${path})`);
  const files = {
    ...library,
    ...Object.fromEntries(ids.map((id, index) => [`sites/${id}`, sites[index % sites.length]])),
    main: `USE({ parsers }, "./lib/registry")
${loadsAll ? ids.map((id) => `${load(`"./sites/${id}.${ending}"`)};`).join("\n") : ""}
async function scrape(id, text) {
  ${load(`"./sites/" + id + ".${ending}"`)};
  return parsers[id](JSON.parse(text));
}
GIVE(scrape)`,
  };
  return {
    parser: { adapter: "adapter.mjs" },
    files: {
      ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`${name}.${ending}`, inDialect(text)])),
      "adapter.mjs": `export default async (build) => {
  const { scrape } = await build.import("./main.${ending}");
  return (page) => scrape(page.source, page.text);
};`,
    },
    plainScript: [
      process.execPath,
      "--no-warnings",
      "--input-type=module",
      "--eval",
      `import { readFileSync } from "node:fs";
      import { scrape } from "./main.${ending}";
      for (const id of process.argv.slice(1))
        console.log(JSON.stringify(await scrape(id, readFileSync("pages/" + id + ".json", "utf8"))));`,
    ],
  };
}
