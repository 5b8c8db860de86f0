import { htmlPage, listPrice, local, maxPages, pagerNumbers, thumbnail, won } from "./layout.mjs";

const style =
  ".itemUnit { display: flex; gap: 24px; padding: 12px 0; border-top: 1px solid #ddd } .gd_name { font-weight: bold } em { font-style: normal } .dash { text-decoration: line-through }";

const pageUrl = (shop, number) => `${shop.home}/product/category/newproduct?categoryNumber=003&pageNumber=${number}`;

function card(item) {
  return `<li data-goods-no="${item.id}"><div class="itemUnit"><div class="item_img"><a href="${item.href}" class="lnk_img"><img src="${thumbnail(item, 150)}" alt=""></a></div>
<div class="item_info"><div class="info_row info_name"><span class="gd_res">[음반]</span> <a class="gd_name" href="${item.href}">${item.title}</a></div>
<div class="info_row info_price"><strong class="txt_num"><em class="yes_b">${won(item.price)}</em>원</strong> <span class="txt_num dash"><em class="yes_m">${won(listPrice(item))}</em>원</span></div></div></div></li>`;
}

function render(page) {
  const numbers = pagerNumbers(page).map(
    (number) => `<a href="javascript:void(0);" class="num" title="${number}">${number}</a>`,
  );
  const body = `<h2>신상품</h2><p><select id="stat_gb"><option selected>품절포함</option><option>품절제외</option></select></p>
<ul id="yesNewList">
${page.items.map(card).join("\n")}
</ul>
<div class="yesUI_pagen pager">${numbers.join("")}</div>`;
  return htmlPage(page, { style, body });
}

export const yes24 = {
  firstId: 194_000_000,
  lacks: ["soldOutMark", "priceOnRequest"],
  pageUrl,
  href: (shop, item) => local(shop, `/product/goods/${item.id}`),
  render,
  contentType: () => "text/html; charset=utf-8",
  // The pager's links are scripts, so there is none to follow.
  source: (shop) => ({ url: pageUrl(shop, "{page}"), maxPages, mustMatch: "#yesNewList" }),
};
