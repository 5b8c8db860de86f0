import { isTraversal, parse, type Selector } from "css-what";
import { groupBy } from "../model/collections.ts";
import type { Body } from "./body.ts";
import type { Part } from "./parts.ts";

export const plainName = /^[a-z][\w-]*$/i;

/** One element of those that a selector leads through. */
interface Step {
  tag?: string;
  attributes: [name: string, value: string][];
}

/** Undefined for a text that is no CSS selector. Of several words, one must name a class or an attribute. */
export function stepsOf(selector: string): Step[] | undefined {
  const tokens = tokensOf(selector);
  if (!plainName.test(selector) && !tokens.some(({ type }) => type === "attribute")) return undefined;
  const steps: Step[] = [{ attributes: [] }];
  for (const token of tokens) {
    const step = steps.at(-1) as Step;
    if (isTraversal(token)) steps.push({ attributes: [] });
    if (token.type === "tag") step.tag = token.name;
    if (token.type === "attribute") step.attributes.push([token.name, token.value]);
  }
  return steps;
}

function tokensOf(selector: string): Selector[] {
  try {
    const tokens = parse(selector)[0] ?? [];
    return tokens.every((token) => !("name" in token) || plainName.test(token.name)) ? tokens : [];
  } catch {
    return [];
  }
}

/** Elements, one inside the other, that the selector finds. */
export function markupFor(steps: Step[], content: string, written: (text: string) => string): string {
  return steps.reduceRight((inner, { tag = "span", attributes }) => {
    const list = [...groupBy(attributes, ([name]) => name)].map(
      ([name, own]) => ` ${name}="${written(own.map(([, value]) => value || "1").join(" "))}"`,
    );
    return `<${tag}${list.join("")}>${inner}</${tag}>`;
  }, written(content));
}

/** Whether each step has an element somewhere in the page. */
export function isOnPage(steps: Step[], body: Body): boolean {
  const has = (part: Part, [name, value]: Step["attributes"][number]) =>
    part.children.some((one) => one.kind === "attribute" && one.label === name && body.textOf(one).includes(value));
  return steps.every(({ tag, attributes }) =>
    body.parts.some(
      (part) =>
        part.kind === "element" &&
        (tag ?? part.names[0]) === part.names[0] &&
        attributes.every((one) => has(part, one)),
    ),
  );
}
