import { attribute, numberInLink, selectVisible } from "../markup.ts";
import { readPrice } from "../price.ts";
import type { Card } from "../types.ts";

export function readGodomall(html: string): Card[] {
  // The search box holds an empty look-alike, outside .goods_list_cont.
  return selectVisible(html, ".goods_list_cont .item_cont").map((item) => {
    const href = attribute(item.find(".item_tit_box a"), "href");
    return {
      id: numberInLink(href, "goodsNo"),
      title: item.find(".item_name").text(),
      href,
      price: readPrice(item.find(".item_money_box .item_price").text()),
      soldOut: item.find('img[alt="품절"]').length > 0,
    };
  });
}
