import { createHash } from "node:crypto";

/** Random choices that follow from the names alone, so that a page is the same whichever others are generated. */
export function randomFor(...names) {
  let state = createHash("sha256").update(names.join("/")).digest().readUInt32LE();
  const fraction = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
    hex: (length) => Array.from({ length }, () => between(0, 15).toString(16)).join(""),
  };
}
