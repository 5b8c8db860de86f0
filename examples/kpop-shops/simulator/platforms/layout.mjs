// What the HTML platforms share. Styles and images are inline, so a browser loads nothing but the page.
import iconv from "iconv-lite";

const baseStyle = `body { margin: 0 auto; max-width: 1200px; font: 16px/1.5 "Noto Sans CJK KR", sans-serif; color: #111; background: #fff; word-break: keep-all }
a { color: inherit; text-decoration: none } ul, ol, dl, dd { margin: 0; padding: 0; list-style: none }
header, footer { padding: 16px 0 } header { border-bottom: 2px solid } h1 { margin: 0 } h2 { font-size: 20px }
img[srcset] { margin: 12px 16px 0 0 } .pager { margin: 24px; text-align: center } .pager * { display: inline-block } .pager a { padding: 0 6px }`;

export const grid = "display: grid; grid-template-columns: repeat(4, 1fr); gap: 32px 24px";

export function htmlPage({ shop, nonce, filler }, { style, body, charset = "utf-8" }) {
  const name = shop.id.replace("-", " ").toUpperCase();
  const top = `<!DOCTYPE html>
<html lang="ko"><head><meta charset="${charset}"><meta name="csrf-token" content="${nonce}">
<title>${name}</title><link rel="icon" href="data:,">
<style>${baseStyle}\n${style}</style></head>
<body><header><h1>${name}</h1></header>
${body}
<footer>A simulated shop. Nothing here is for sale.</footer>\n`;
  return iconv.encode(`${top}${filler(Buffer.byteLength(top))}</body></html>\n`, charset);
}

function svg(width, height, content) {
  const image = `<svg xmlns='http://www.w3.org/2000/svg' width='${width}' height='${height}'>${content}</svg>`;
  return `data:image/svg+xml,${image.replaceAll("<", "%3C").replaceAll(">", "%3E")}`;
}

export function thumbnail(item, width = 280) {
  return svg(width, 150, `<rect width='100%25' height='150' fill='hsl(${item.hue},45%25,84%25)'/>`);
}

/** An icon with its platform's file name in `src`. A browser draws the `srcset` instead, and asks for no file. */
export function icon(file, text, attributes) {
  const label = `<text x='28' y='20' font-size='18' font-weight='bold' font-family='Noto Sans CJK KR,sans-serif' text-anchor='middle' fill='maroon'>${text}</text>`;
  const image = svg(56, 28, `<rect width='56' height='28' fill='snow'/>${label}`);
  return `<img src="${file}" srcset="${image.replace(/[^!-~]/g, encodeURIComponent)}" ${attributes}>`;
}

export const won = (amount) => amount.toLocaleString("en-US");

export const listPrice = (item) => item.price + 3000;

export const link = (href) => href.replaceAll("&", "&amp;");

/** A path on the shop's own site. */
export const local = (shop, path) => `/${shop.id}${path}`;

/** The page numbers that a pager shows: the block of five that holds this page. */
export function pagerNumbers({ shop, number }) {
  const first = number - ((number - 1) % 5);
  return Array.from({ length: Math.min(5, shop.pageCount - first + 1) }, (_, index) => first + index);
}

/** More than any shop has. A listing ends where its `next` link does, or at the 404 after its last page. */
export const maxPages = 50;

export const pageParameter = (number) => (number === 1 ? "" : `&page=${number}`);
