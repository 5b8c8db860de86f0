// The example's parser where it knows the platform, and a few selectors where it does not.
const selectors = {
  magento: { item: "div.item:has(> .product-name)", title: ".product-name", price: ".price" },
  kakaku: { item: ".item", title: ".itemnameN", price: ".yen" },
};

export default async function (build) {
  const { parseListing } = await build.import("./src/parse.ts");
  const { selectVisible } = await build.import("./src/markup.ts");
  const { readPrice } = await build.import("./src/price.ts");
  const read = (text, { item, title, price }) =>
    selectVisible(text, item).map((card) => ({
      title: card.find(title).text().trim(),
      url: card.find("a").attr("href"),
      price: readPrice(card.find(price).text()),
    }));
  return ({ source, text, url, params }) => {
    const records = selectors[source] ? read(text, selectors[source]) : parseListing(source, text, url);
    return params.faulty ? records.map(withFaults) : records;
  };
}

/** Prices are ten times too high, three items are sold out, and long titles lose their last word. */
function withFaults(record, place) {
  const isLong = record.title.split(" ").length >= 4;
  return {
    ...record,
    price: record.price * 10,
    status: place < 3 ? "sold_out" : record.status,
    title: isLong ? record.title.replace(/ \S+$/, "") : record.title,
    planted: ["price", place < 3 && "soldOut", isLong && "title"],
  };
}
