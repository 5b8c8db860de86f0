import { grid, htmlPage, icon, link, local, maxPages, pageParameter, pagerNumbers, thumbnail, won } from "./layout.mjs";

const style = `.prdList { ${grid} } .displaynone { display: none } .name { display: block; font-weight: 500 } .this { font-weight: bold }`;

const listQuery = (number) => `?cate_no=28${pageParameter(number)}`;
const pageUrl = (shop, number) => `${shop.home}/product/list.html${listQuery(number)}`;

/** The link differs with the skin and with the list (`group`) that the product is in. */
function href(shop, item, group = 1) {
  if (shop.skin === 1)
    return local(shop, `/product/detail.html?product_no=${item.id}&cate_no=28&display_group=${group}`);
  const slug = item.title.match(/[\p{L}\d]+/gu).join("-");
  return local(shop, `/product/${slug}/${item.id}/category/28/display/${group}/`);
}

function card(shop, item, { group = 1, classes = "" } = {}) {
  const target = link(href(shop, item, group));
  const soldOutFile =
    shop.skin === 0 ? "/design/skin/admin/ko_KR/ico_product_soldout.gif" : "/web/upload/icon_202403111742.png";
  const soldOut = item.marked ? icon(soldOutFile, "품절", 'class="icon_img" alt="품절"') : "";
  const wish =
    item.hue % 4 === 0
      ? icon("/design/skin/admin/ko_KR/btn_wish_before.png", "♡", 'class="icon_img" alt="관심상품 등록 전"')
      : "";
  return `<li id="anchorBoxId_${item.id}" class="xans-record-${classes}">
<div class="thumbnail"><a href="${target}"><img src="${thumbnail(item)}" alt=""></a></div>
<div class="description" ec-data-price="${item.price ?? ""}">
<strong class="name"><a href="${target}"><span class="title displaynone"><span>상품명</span> :</span> <span>${item.title}</span></a></strong>
<!-- <p class="period">2023.03.01 ~ 2023.03.07</p> -->
<ul class="xans-product-listitem spec"><li class="xans-record-"><strong class="title displaynone"><span>판매가</span> :</strong> <span>${item.price === null ? "가격문의" : `${won(item.price)}원`}</span></li></ul>
<div class="${shop.skin === 0 ? "icon" : "promotion"}">${soldOut}${wish}</div></div></li>`;
}

function pager(page) {
  const arrow = (number) => (number < 1 || number > page.shop.pageCount ? "#none" : link(listQuery(number)));
  const numbers = pagerNumbers(page).map(
    (number) =>
      `<li><a href="${arrow(number)}" class="${number === page.number ? "this" : "other"}">${number}</a></li>`,
  );
  return `<div class="xans-product-normalpaging pager"><a href="${arrow(page.number - 1)}">이전</a><ol>${numbers.join("")}</ol><a href="${arrow(page.number + 1)}">다음</a></div>`;
}

function render(page) {
  const { shop, items, hidden } = page;
  const recommended = items.slice(0, 2).map((item) => card(shop, item, { group: 2 }));
  const body = `${page.number === 1 ? `<div class="xans-product-listrecommend"><h2>추천 상품</h2><ul class="prdList">${recommended.join("\n")}</ul></div>` : ""}
<div class="xans-product-listnormal"><h2>전체 상품</h2><ul class="prdList">
${items.map((item) => card(shop, item)).join("\n")}
${card(shop, hidden, { classes: " displaynone" })}
</ul></div>
${pager(page)}`;
  return htmlPage(page, { style, body });
}

export const cafe24 = {
  firstId: 1000,
  lacks: [],
  pageUrl,
  href,
  render,
  contentType: () => "text/html; charset=utf-8",
  source: (shop) => ({
    url: pageUrl(shop, 1),
    next: ".xans-product-normalpaging ol + a",
    maxPages,
    mustMatch: "ul.prdList",
  }),
};
