import { grid, htmlPage, link, local, maxPages, pageParameter, pagerNumbers, thumbnail, won } from "./layout.mjs";

const style = `.item-cont { ${grid} } .sold_out { color: firebrick; font-weight: bold } .best-review { margin-top: 32px; color: #555 } .now { font-weight: bold }`;

const charsetOf = (shop) => (shop.skin === 0 ? "euc-kr" : "utf-8");
const listPath = (number) => `/shop/shopbrand.html?xcode=009&type=Y${pageParameter(number)}`;
const pageUrl = (shop, number) => shop.home + listPath(number);

// The escapes are EUC-KR bytes, on UTF-8 pages too.
const href = (shop, item) =>
  local(shop, `/shop/shopdetail.html?branduid=${item.id}&xcode=009&search=%B8%DE%C0%CE&GfDT=bm1%2BW1w%3D`);

function card(shop, item, attributes = "") {
  const name =
    shop.skin === 0
      ? `<li class="prd-name">${item.title}</li>`
      : `<li class="prd-brand">${item.title.replace(/ (?=\S+$)/, "<br>")}</li>`;
  const price = item.price === null ? "가격문의" : `${won(item.price)}<em>원</em>`;
  return `<dl class="item-list"${attributes}><dt class="thumb"><a href="${link(item.href)}"><img src="${thumbnail(item)}" alt="상품 섬네일"></a></dt>
<dd><ul>${name}
<li class="prd-price"><script>var uid = ${item.id};</script><span style="display:none">99,000원</span>${price}</li>
${item.marked ? '<li><span class="sold_out">품절</span></li>' : ""}</ul></dd></dl>`;
}

function pager(page) {
  const to = (number, classes, text) =>
    `<li class="${classes}"><a href="${link(local(page.shop, listPath(number)))}">${text}</a></li>`;
  const numbers = pagerNumbers(page).map((number) => to(number, number === page.number ? "now" : "", number));
  const next = page.number < page.shop.pageCount ? to(page.number + 1, "next", "다음") : "";
  return `<ol class="paging pager">${numbers.join("")}${next}</ol>`;
}

function render(page) {
  const { shop, items, hidden } = page;
  const featured = link(items[0].href);
  const body = `<p class="banner"><a href="${featured}">이번 주 추천 보러 가기</a></p>
<h2>전체 상품</h2><div class="item-cont">
${items.map((item) => card(shop, item)).join("\n")}
${card(shop, hidden, ' style="display:none"')}
</div>
${pager(page)}
<div class="best-review"><dl class="item-list"><dt class="thumb"><a href="${featured}">구매 후기</a></dt><dd><ul><li>포장이 꼼꼼하고 배송이 빨라요</li></ul></dd></dl></div>`;
  return htmlPage(page, { style, body, charset: charsetOf(shop) });
}

export const makeshop = {
  firstId: 3_400_000,
  lacks: [],
  pageUrl,
  href,
  render,
  // Only the page itself names its encoding.
  contentType: () => "text/html",
  source: (shop) => ({ url: pageUrl(shop, 1), next: ".paging .next a", maxPages, mustMatch: ".item-cont" }),
};
