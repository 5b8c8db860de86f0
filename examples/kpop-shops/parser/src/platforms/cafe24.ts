import { attribute, selectVisible } from "../markup.ts";
import { readPrice } from "../price.ts";
import type { Card } from "../types.ts";

export function readCafe24(html: string): Card[] {
  // The recommended list above the main one repeats products, element ids included.
  return selectVisible(html, ".xans-product-listnormal ul.prdList > li").map((item) => {
    const link = item.find(".description .name a");
    return {
      id: attribute(item, "id").replace("anchorBoxId_", ""),
      title: link.text(),
      href: attribute(link, "href"),
      price: readPrice(item.find("ul.spec").text()),
      // Shops upload their own icons, so the file name tells nothing.
      soldOut: item.find('img.icon_img[alt="품절"]').length > 0,
    };
  });
}
