import { attribute, numberInLink, selectVisible } from "../markup.ts";
import { readPrice } from "../price.ts";
import type { Card } from "../types.ts";

export function readMakeshop(html: string): Card[] {
  // Customer reviews are dl.item-list too, but have no product name.
  return selectVisible(html, "dl.item-list:has(.prd-name, .prd-brand)").map((item) => {
    const href = attribute(item.find("dt.thumb a"), "href");
    return {
      id: numberInLink(href, "branduid"),
      title: item.find(".prd-name, .prd-brand").text(),
      href,
      price: readPrice(item.find(".prd-price").text()),
      soldOut: item.find(".sold_out").length > 0,
    };
  });
}
