import { koreanDay } from "../calendar.mjs";
import { maxPages } from "./layout.mjs";

const pageUrl = (shop, number) => `${shop.home}/products.json?page=${number}`;
const handleOf = (item) => `item-${item.id}`;

function product(shop, item) {
  const variant = (position, title, price, available) => ({
    id: Number(item.id) * 5 + position,
    title,
    price: price.toFixed(2),
    available,
  });
  return {
    id: Number(item.id),
    title: item.title,
    handle: handleOf(item),
    body_html: "",
    updated_at: koreanDay(shop.now, 0).at("00:00:00"),
    // The first variant is the dearer one, and is often gone while the product is still on sale.
    variants: [
      variant(1, "Limited", item.price + 8000, !item.marked && item.hue % 2 === 0),
      variant(2, "Standard", item.price, !item.marked),
    ],
  };
}

function render({ shop, items, filler }) {
  const products = items.map((item) => product(shop, item));
  const json = () => `${JSON.stringify({ products }, null, 2)}\n`;
  products[0].body_html = filler(Buffer.byteLength(json()));
  return Buffer.from(json());
}

export const shopify = {
  firstId: 10_157_000_000_000,
  lacks: ["priceOnRequest"],
  pageUrl,
  href: (_shop, item) => `products/${handleOf(item)}`,
  render,
  contentType: () => "application/json; charset=utf-8",
  source: (shop) => ({ url: pageUrl(shop, "{page}"), maxPages }),
};
