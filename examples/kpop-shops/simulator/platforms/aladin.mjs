import { htmlPage, listPrice, maxPages, pagerNumbers, thumbnail, won } from "./layout.mjs";

const style =
  ".ss_book_box { padding: 12px 0; border-top: 1px solid #ddd } td { vertical-align: top } .bo3 { font-weight: bold } .ss_p2 em { font-style: normal; color: firebrick }";

const pageUrl = (shop, number) => `${shop.home}/shop/common/wnew.aspx?BranchType=2&page=${number}`;

function card(item) {
  return `<div class="ss_book_box" itemId="${item.id}"><table width="100%"><tr>
<td width="170"><table><tr><td><a href="${item.href}"><img src="${thumbnail(item, 150)}" class="front_cover" alt=""></a></td></tr></table></td>
<td><div class="ss_book_list"><ul><li><a href="${item.href}" class="bo3">${item.title}</a>&nbsp;</li>
<li><span>${won(listPrice(item))}</span>원 → <span class="ss_p2"><em>${won(item.price)}원</em></span>, 마일리지 <span class="ss_p">${item.price / 100}</span>원</li></ul></div></td>
</tr></table></div>`;
}

function render(page) {
  const numbers = pagerNumbers(page).map((number) => `<a href="Javascript:Page_Set('${number}')">${number}</a>`);
  const body = `<h2>새로 나온 음반</h2><form id="Myform">
${page.items.map(card).join("\n")}
</form>
<div class="pager">${numbers.join("")}</div>`;
  return htmlPage(page, { style, body });
}

export const aladin = {
  firstId: 398_000_000,
  lacks: ["soldOutMark", "priceOnRequest"],
  pageUrl,
  href: (shop, item) => `${shop.home}/shop/wproduct.aspx?ItemId=${item.id}`,
  render,
  contentType: () => "text/html; charset=utf-8",
  source: (shop) => ({ url: pageUrl(shop, "{page}"), maxPages, mustMatch: ".ss_book_box" }),
};
