import { showValue } from "../model/change.ts";
import type { Json } from "../model/json.ts";
import type { Alteration } from "./alterations.ts";
import type { Body } from "./body.ts";
import { cheapest, type Hints } from "./hints.ts";
import type { Part } from "./parts.ts";
import { isOnPage, markupFor, plainName, stepsOf } from "./selectors.ts";

const mostHints = 16;

/** Ways to give parts like `sample` something that the code looks for: an element, a class, an attribute or a key. */
export function additionsTo(body: Body, hints: Hints, sample: Part): Alteration[] {
  const texts = cheapest(hints.texts, mostHints);
  if (sample.kind === "object") return newKeys(body, hints, sample, texts);
  if (sample.kind !== "element") return [];
  return texts.flatMap(([text, cost]) => {
    const contents = texts
      .filter(([other]) => other !== text && (plainName.test(other) || !stepsOf(other)))
      .slice(0, 3);
    const elements = [["1", 1] as const, ...contents].flatMap(([content, own]) =>
      newElement(body, cost * own, text, content),
    );
    return plainName.test(text) ? [...elements, ...newAttributes(body, cost, text, hints)] : elements;
  });
}

function newElement(body: Body, cost: number, selector: string, content: string): Alteration[] {
  const steps = stepsOf(selector);
  if (!steps) return [];
  const edit = (part: Part) =>
    body.splice(
      [part.inner[0], part.inner[0]],
      markupFor(steps, content, (text) => body.written(text, part)),
    );
  const says = `held a \`${selector}\`${content === "1" ? "" : ` that said ${showValue(content, 40)}`}`;
  // Where the page has such an element, the real page has already shown what a change to its selector does.
  const isTelling = () => !isOnPage(steps, body);
  return [{ cost: cost * (plainName.test(selector) ? 1.5 : 0.3), says, planted: selector, isTelling, edit }];
}

function newAttributes(body: Body, cost: number, word: string, { words }: Hints): Alteration[] {
  const add = (part: Part, text: string) => {
    const afterTag = part.whole[0] + 1 + (part.names[0]?.length ?? 0);
    return body.splice([afterTag, afterTag], ` ${text}`);
  };
  const attributeOf = (part: Part, name: string) =>
    part.children.find((one) => one.kind === "attribute" && one.label === name);
  const withClass = (part: Part) => {
    const classes = attributeOf(part, "class");
    return classes ? body.splice([classes.inner[0], classes.inner[0]], `${word} `) : add(part, `class="${word}"`);
  };
  const names = words.has("data") && !word.startsWith("data-") ? [word, `data-${word}`] : [word];
  return [
    { cost: cost * (words.has("class") ? 0.4 : 2), says: `had the class "${word}"`, planted: word, edit: withClass },
    ...names.map((name) => ({
      cost: cost * (name.includes("-") ? 0.4 : 2),
      says: `had the attribute ${name}="1"`,
      planted: word,
      edit: (part: Part) => (attributeOf(part, name) ? undefined : add(part, `${name}="1"`)),
    })),
  ];
}

function newKeys(body: Body, hints: Hints, sample: Part, texts: [string, number][]): Alteration[] {
  const asKeys = texts
    .filter(([text]) => plainName.test(text))
    .map(([text, cost]): [string, number] => [text, cost * 1.5]);
  const values: [Json, number][] = [
    [true, 0.4],
    [7, 0.5],
    [["x"], 1],
    ...texts.slice(0, 4).map(([text, cost]): [Json, number] => [text, cost / 2]),
  ];
  return [...cheapest(hints.paths, mostHints), ...asKeys].flatMap(([path, cost]) => {
    // What the code calls `data.products[0].sale` is `sale` to a product.
    const keys = path.split(".");
    const first = keys.findIndex((key) => !/^\d+$/.test(key) && !hasValue(sample, key) && !isAbove(sample, key));
    const [key, ...below] = first < 0 ? [] : keys.slice(first);
    if (key === undefined) return [];
    return values.map(([leaf, own]) => {
      const value = below.reduceRight((inner: Json, name) => (/^\d+$/.test(name) ? [inner] : { [name]: inner }), leaf);
      const edit = (part: Part) => {
        const json = Buffer.from(JSON.stringify(value)).toString("latin1");
        const present = part.children.find(({ label }) => label === key);
        const start = part.inner[0] + 1;
        return present
          ? body.splice(present.inner, json)
          : body.splice([start, start], `"${key}":${json}${part.children.length > 0 ? "," : ""}`);
      };
      return {
        cost: cost * own,
        says: `had \`${key}: ${showValue(value, 60)}\``,
        planted: typeof leaf === "string" ? leaf : key,
        edit,
      };
    });
  });
}

function hasValue({ children }: Part, key: string): boolean {
  return children.some(({ label, kind }) => label === key && kind !== "null");
}

function isAbove(part: Part, key: string): boolean {
  return [part, part.parent, part.parent?.parent].some((one) => one?.label === key);
}
