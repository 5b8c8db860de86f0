import { recordFields } from "../../core/suggest/key.ts";
import type { Claim } from "./fields.ts";
import type { SeenItem } from "./reading.ts";
import { bracketed, fold, periodIn, soldOutWords, withoutPrices } from "./shown.ts";
import { holdsTitle, wordsOf } from "./titles.ts";

/**
 * Whether a record has lost words of the title that the page shows. A parser may leave out a tag in brackets, a price,
 * a period or a sold-out mark, and may move words to another field, as from "Artist - Album".
 */
export function isCut(item: SeenItem, { title, record }: Claim): boolean {
  const [line] = [item.title, ...(item.lines ?? [])]
    .filter((text) => holdsTitle(text, title))
    .sort((a, b) => a.length - b.length);
  if (line === undefined || !holdsTitle(item.title, line)) return false;

  // Half a tag in the title shows that the other half was cut off.
  const untagged = line.replace(bracketed, (tag) => (title.includes(tag.slice(0, 2)) ? tag : " "));
  const plain = withoutPrices(untagged).replace(periodIn(untagged)?.text ?? "", " ");
  // An address often spells the whole title, so it proves nothing.
  const texts = recordFields(record).flatMap(([, value]) =>
    [value].flat().filter((each) => typeof each === "string" && !/^(https?:)?\//.test(each)),
  );
  const kept = wordsOf(texts.join(" "));
  const lost = wordsOf(plain)
    .split(" ")
    .filter((word) => fold(word) !== "" && !kept.includes(` ${word} `));
  return lost.length > 0 && !soldOutWords.some((word) => fold(word) === fold(lost.join("")));
}
