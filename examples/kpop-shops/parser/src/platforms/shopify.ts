import type { Card } from "../types.ts";

interface Product {
  id: number;
  title: string;
  handle: string;
  variants: { price: string; available: boolean }[];
}

/** Reads /products.json. Price and stock are per variant, and every product has at least one. */
export function readShopify(json: string): Card[] {
  const { products } = JSON.parse(json) as { products: Product[] };
  return products.map((product) => ({
    id: String(product.id),
    title: product.title,
    href: `products/${product.handle}`,
    price: Math.min(...product.variants.map((variant) => Number(variant.price))),
    soldOut: !product.variants.some((variant) => variant.available),
  }));
}
