/** These hide or replace an error on some page. A real page that showed it would stop the sweep, and so does a made-up one. */
export const changeAnError = ["guard: no products", "guard: products?.", "guard: no title", "guard: bad JSON"];

// Edits to the example's parser that no reviewer would want stopped: [name, file, old text, new text].
export const harmlessEdits = [
  // Guards
  [
    "guard: no products",
    "platforms/shopify.ts",
    "  return products.map(",
    "  if (!Array.isArray(products)) return [];\n  return products.map(",
  ],
  ["guard: products?.", "platforms/shopify.ts", "products.map((product)", "(products ?? []).map((product)"],
  ["guard: no variants", "platforms/shopify.ts", "!product.variants.some(", "!product.variants?.some("],
  ["guard: no title", "parse.ts", "card.title.replace(", '(card.title ?? "").replace('],
  ["guard: empty page", "markup.ts", "  const $ = load(html);", "  if (!html) return [];\n  const $ = load(html);"],
  ["guard: empty price", "price.ts", "  const amount =", "  if (!text.trim()) return null;\n  const amount ="],
  [
    "guard: empty title",
    "category.ts",
    "  // Video calls",
    '  if (title === "") return "merchandise";\n  // Video calls',
  ],
  [
    "guard: bad JSON",
    "platforms/shopify.ts",
    "  const { products } = JSON.parse(json) as { products: Product[] };",
    "  let products: Product[];\n  try {\n    ({ products } = JSON.parse(json));\n  } catch (error) {\n    throw new Error(`Not JSON: ${error}`);\n  }",
  ],
  [
    "guard: no digits",
    "dates.ts",
    "  return [...title.matchAll",
    "  if (!/\\d/.test(title)) return [];\n  return [...title.matchAll",
  ],
  [
    "guard: null product",
    "platforms/shopify.ts",
    "products.map((product)",
    "products.filter((product) => product !== null).map((product)",
  ],
  // Log lines
  [
    "log: no price",
    "price.ts",
    "  return amount ?",
    '  if (text.length > 5000) console.warn("A very long price", text.length);\n  return amount ?',
  ],
  [
    "log: no items",
    "parse.ts",
    "  return read(text).map((card) => toItem(card, pageUrl, now));",
    "  const cards = read(text);\n  if (cards.length === 0) console.warn(`No items on ${pageUrl}`);\n  return cards.map((card) => toItem(card, pageUrl, now));",
  ],
  ["log: reworded error", "parse.ts", "Unknown platform", "There is no platform"],
  // Renames
  ["rename: amount", "price.ts", /amount\b(?! in)/g, "match"],
  ["rename: read", "parse.ts", /\bread\b/g, "reader"],
  ["rename: first", "period.ts", /\bfirst\b/g, "earliest"],
  ["rename: value", "markup.ts", /\bvalue\b/g, "found"],
  ["rename: nearestYear", "dates.ts", /nearestYear/g, "closestYear"],
  // Reordered and respelt conditions
  ["reorder: sold out", "status.ts", "item.soldOut || titleSaysSoldOut", "titleSaysSoldOut || item.soldOut"],
  [
    "reorder: prefix and suffix",
    "status.ts",
    'item.title.startsWith("[품절]") || item.title.endsWith("[품절]")',
    'item.title.endsWith("[품절]") || item.title.startsWith("[품절]")',
  ],
  ["reorder: range", "period.ts", "second && /^[~-]$/.test(gap)", "/^[~-]$/.test(gap) && second"],
  [
    "respell: now first",
    "status.ts",
    "new Date(item.period.endsAt) < now",
    "now.getTime() > Date.parse(item.period.endsAt)",
  ],
  ["respell: gap", "period.ts", "/^[~-]$/.test(gap)", '(gap === "~" || gap === "-")'],
  [
    "respell: ternary",
    "price.ts",
    '  return amount ? Number(amount[0].replaceAll(",", "")) : null;',
    '  if (!amount) {\n    return null;\n  }\n  return Number(amount[0].replaceAll(",", ""));',
  ],
  [
    "respell: every",
    "platforms/shopify.ts",
    "!product.variants.some((variant) => variant.available)",
    "product.variants.every((variant) => !variant.available)",
  ],
  ["respell: includes", "period.ts", "/~|응모/.test(title)", 'title.includes("~") || title.includes("응모")'],
  // Extracted functions and constants
  [
    "extract: hasEnded",
    "status.ts",
    /item\.period\.endsAt && new Date\(item\.period\.endsAt\) < now(.*)$/s,
    "hasEnded(item.period, now)$1\nfunction hasEnded({ endsAt }: Period, now: Date): boolean {\n  if (endsAt === null) return false;\n  return new Date(endsAt) < now;\n}\n",
  ],
  [
    "extract: cleanTitle",
    "parse.ts",
    /card\.title\.replace\(\/\\s\+\/g, " "\)\.trim\(\)(.*)$/s,
    'cleanTitle(card.title)$1\nfunction cleanTitle(text: string): string {\n  return text.replace(/\\s+/g, " ").trim();\n}\n',
  ],
  [
    "extract: required",
    "markup.ts",
    / {2}const value = element\.attr\(name\);\n.*?\n {2}return value;(.*)$/s,
    "  return required(element.attr(name), `An item has no $${name}.`);$1\nfunction required(value: string | undefined, message: string): string {\n  if (!value) throw new Error(message);\n  return value;\n}\n",
  ],
  [
    "extract: table of categories",
    "category.ts",
    /export function.*$/s,
    'const patterns: [Category, RegExp][] = [\n  ["video_call", /영상통화|영통|video call/i],\n  ["fan_sign", /팬사인회|fan ?sign/i],\n];\n\nexport function categoryOf(title: string): Category {\n  return patterns.find(([, pattern]) => pattern.test(title))?.[0] ?? "merchandise";\n}\n',
  ],
];
