import { attribute, selectVisible } from "../markup.ts";
import { readPrice } from "../price.ts";
import type { Card } from "../types.ts";

export function readAladin(html: string): Card[] {
  return selectVisible(html, "div.ss_book_box[itemid]").map((item) => {
    const link = item.find("a.bo3");
    return {
      id: attribute(item, "itemid"),
      title: link.text(),
      href: attribute(link, "href"),
      // The list price stands first: "19,800원 → 17,820원".
      price: readPrice(item.find(".ss_p2").text()),
      // No sold-out mark is known here.
      soldOut: false,
    };
  });
}
