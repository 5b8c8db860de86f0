import { aladin } from "./aladin.mjs";
import { cafe24 } from "./cafe24.mjs";
import { godomall } from "./godomall.mjs";
import { makeshop } from "./makeshop.mjs";
import { shopify } from "./shopify.mjs";
import { yes24 } from "./yes24.mjs";

/** Each gives its addresses, its source settings, the traits that it `lacks`, and a page's bytes. */
export const platforms = { aladin, cafe24, godomall, makeshop, shopify, yes24 };
