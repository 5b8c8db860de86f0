import { serve } from "../capture/support.ts";
import { Folder } from "./folder.ts";

// Simulated shops on loopback, which can be redesigned, and a scraper of them.

export const stock = (shop, count = 6) =>
  Array.from({ length: count }, (_, n) => ({
    id: `${shop}-${n}`,
    title: `Photo book ${shop} no. ${n}`,
    price: 1000 * (n + 1),
    soldOut: n === 1,
  }));

export const designs = {
  old: (items) =>
    `<title>Shop</title><ul class="items">${items.map(({ id, title, price, soldOut }) => `<li id="${id}" class="${soldOut ? "out" : "in"}"><b>${title}</b><i>${price}</i></li>`).join("")}</ul>`,
  fresh: (items) =>
    `<title>Shop</title><main class="grid">${items.map(({ id, title, price, soldOut }) => `<article id="${id}" class="${soldOut ? "gone" : "here"}"><h2>${title}</h2><em>${price}</em></article>`).join("")}</main>`,
};

const parserOf = (tag, title, price, mark) => `export default function parse(page) {
  const cards = page.text.matchAll(/<${tag} id="(.*?)" class="(.*?)"><${title}>(.*?)<.${title}><${price}>(\\d+)/g);
  return [...cards].map(([, id, state, title, price]) => ({ id, title, price: Number(price), soldOut: state === "${mark}" }));
}
`;

export const parsers = {
  old: parserOf("li", "b", "i", "out"),
  fresh: parserOf("article", "h2", "em", "gone"),
  neverSoldOut: parserOf("article", "h2", "em", "out"),
};

/** `show(design, items)` changes what every shop serves. `config(mustMatch, more)` is the text of sweepgate.yaml. */
export async function openShops(ids, more = "") {
  const site = await serve({});
  const show = (design, itemsOf = stock) => {
    for (const id of ids) site.routes[`/${id}`] = designs[design](itemsOf(id));
  };
  const config = (mustMatch = ".items", listed = ids) => `timezone: UTC
parser: { adapter: adapter.mjs, key: [id] }
capture: { delay: "0", retries: 0 }
whatIf: { moments: 2, variations: 10 }
sources:
${listed.map((id) => `  - { id: ${id}, url: "${site.url}/${id}", mustMatch: "${mustMatch}" }`).join("\n")}
${more}
`;
  show("old");
  const home = new Folder();
  home.commit("First", {
    ".gitignore": "snapshots\n",
    "adapter.mjs": 'export default async (build) => (await build.import("./parse.mjs")).default;\n',
    "parse.mjs": parsers.old,
    "sweepgate.yaml": config(),
  });
  home.git("tag", "v1");
  return { site, home, show, config };
}
