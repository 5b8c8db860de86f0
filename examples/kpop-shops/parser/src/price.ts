/** The first amount in a text such as "37,100원". Null where there is none, as in "가격문의" (ask for the price). */
export function readPrice(text: string): number | null {
  const amount = /\d[\d,]*(\.\d+)?/.exec(text);
  return amount ? Number(amount[0].replaceAll(",", "")) : null;
}
