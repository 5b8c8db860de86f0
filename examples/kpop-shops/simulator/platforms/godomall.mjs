import {
  grid,
  htmlPage,
  icon,
  link,
  listPrice,
  maxPages,
  pageParameter,
  pagerNumbers,
  thumbnail,
  won,
} from "./layout.mjs";

const style = `.item_gallery_type ul { ${grid} } .item_name { font-weight: 500 } .recom_box { height: 0; overflow: hidden } del { color: #777 } .on { font-weight: bold }`;

const listPath = (number) => `goods_list.php?cateCd=001001${pageParameter(number)}`;
const pageUrl = (shop, number) => `${shop.home}/goods/${listPath(number)}`;

function card(item, attributes = "") {
  const struck = item.price !== null && item.hue % 3 === 0 ? `<del>${won(listPrice(item))}원</del> ` : "";
  return `<li${attributes}><div class="item_cont"><div class="item_photo_box"><a href="${item.href}"><img src="${thumbnail(item)}" alt=""></a></div>
<div class="item_info_cont"><div class="item_tit_box"><a href="${item.href}"><strong class="item_name">${item.title}</strong></a></div>
<div class="item_money_box">${struck}<strong class="item_price"><span>${item.price === null ? "가격문의" : `${won(item.price)}원`}</span></strong></div>
<div class="item_icon_box">${item.marked ? icon("/data/icon/goods_icon/icon_soldout.gif", "품절", 'alt="품절"') : ""}</div></div></div></li>`;
}

function pager(page) {
  const to = (number, classes, text) => `<li class="${classes}"><a href="./${link(listPath(number))}">${text}</a></li>`;
  const numbers = pagerNumbers(page).map((number) => to(number, number === page.number ? "on" : "", number));
  const next = page.number < page.shop.pageCount ? to(page.number + 1, "btn_page_next", "다음") : "";
  return `<div class="pagination pager"><ul>${numbers.join("")}${next}</ul></div>`;
}

function render(page) {
  const body = `<div class="recom_box"><div class="recom_item_cont"><div class="item_tit_box"><a href="../goods/goods_view.php?goodsNo="><strong class="item_name"></strong></a></div></div></div>
<h2>전체 상품</h2><div class="goods_list_cont"><div class="item_gallery_type"><ul>
${page.items.map((item) => card(item)).join("\n")}
${card(page.hidden, ' style="display:none"')}
</ul></div></div>
${pager(page)}`;
  return htmlPage(page, { style, body });
}

export const godomall = {
  firstId: 1_000_000_000,
  lacks: [],
  pageUrl,
  href: (_shop, item) => `../goods/goods_view.php?goodsNo=${item.id}`,
  render,
  contentType: () => "text/html; charset=utf-8",
  source: (shop) => ({ url: pageUrl(shop, 1), next: ".btn_page_next a", maxPages, mustMatch: ".goods_list_cont" }),
};
