import { albums, artists, goods } from "./names.mjs";

const words = "nav gnb cart member board banner layer popup quick search order coupon review slide tab footer".split(
  " ",
);
const properties = ["margin", "padding", "width", "height", "top", "left", "font-size", "line-height", "border-radius"];

/** What real pages mostly consist of: menus, style rules and scripts. None of it is visible. */
function block(random) {
  const name = () => `${random.pick(words)}_${random.pick(words)}`;
  const several = (count, make) => Array.from({ length: count }, make).join("\n");
  const link = () =>
    `<li class="${name()}"><a href="#cate${random.between(100, 9999)}" data-log="${random.hex(12)}"><span>${random.pick(artists)} ${random.pick([...goods, ...albums])}</span></a></li>`;
  const rule = () =>
    `.${name()} .${name()} { ${random.pick(properties)}: ${random.between(0, 320)}px; color: #${random.hex(6)}; }`;
  const setting = () => `window.${name()} = { key: "${random.hex(24)}", version: ${random.between(1, 99999)} };`;
  return `<div class="${name()}" hidden><ul>${several(8, link)}</ul></div>
<style>${several(6, rule)}</style>
<script>${several(4, setting)}</script>\n`;
}

/** A function that gives enough of a shop's boilerplate to bring a page of `usedBytes` to about `pageBytes`. */
export function boilerplate(random, pageBytes) {
  const blocks = [];
  return (usedBytes) => {
    let count = 0;
    for (let size = usedBytes; size < pageBytes; count++) {
      blocks[count] ??= block(random);
      size += Buffer.byteLength(blocks[count]);
    }
    return blocks.slice(0, count).join("");
  };
}
