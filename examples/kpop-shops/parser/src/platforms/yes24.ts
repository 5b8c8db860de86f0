import { attribute, selectVisible } from "../markup.ts";
import { readPrice } from "../price.ts";
import type { Card } from "../types.ts";

export function readYes24(html: string): Card[] {
  return selectVisible(html, "#yesNewList > li[data-goods-no], #yesBestList > li[data-goods-no]").map((item) => {
    const link = item.find("a.gd_name");
    return {
      id: attribute(item, "data-goods-no"),
      title: link.text(),
      href: attribute(link, "href"),
      price: readPrice(item.find(".info_price strong.txt_num .yes_b").text()),
      // No sold-out mark is known here. The page's "품절포함" is the label of a filter.
      soldOut: false,
    };
  });
}
