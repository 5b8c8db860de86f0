import { samplesOf } from "./samples.ts";

/** What a line of code, in any language, says about the pages that it looks for. It is read loosely: a wrong hint only wastes a run. */
export interface LineHints {
  literals: Literal[];
  numbers: number[];
  /** Its identifiers. */
  names: string[];
  /** The keys that it reads, as `["sale", "price"]` for `row.sale.price`. */
  paths: string[][];
}

/** A string or a pattern. */
export interface Literal {
  written: string;
  /** The string's text, or texts that the pattern matches. */
  texts: string[];
  /** How it is searched for or compared with, if it is: `endsWith(`, say. */
  use?: string;
}

/** Hints with a cost each: 1 on the line that is to be reached, and more the further off they stand. */
export interface Hints {
  texts: Map<string, number>;
  numbers: Map<number, number>;
  /** Names, the pieces of names, and the words of texts, in lower case. */
  words: Map<string, number>;
  /** Joined by dots. */
  paths: Map<string, number>;
}

const longestLine = 2000;
const linesAbove = 150;
const linesBelow = 40;
const token = new RegExp(
  [
    String.raw`(?<comment>\/\/.*|\/\*.*|^\s*\*.*|#\s.*)`,
    String.raw`(?<raw>\br)?(?<quote>["'\x60])(?<string>(?:\\.|(?!\k<quote>).)*)\k<quote>`,
    String.raw`(?<=(?:^|[(,=:[!&|?{;>]|return)\s*)\/(?<pattern>(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/(?<flags>[a-z]*)`,
    String.raw`(?<number>(?<![\w$.])\d[\d_]*(?:\.\d+)?)`,
    String.raw`(?<path>[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*|\??\.?\[\d\])*)(?<call>\()?`,
  ].join("|"),
  "g",
);
const beforeSought =
  /(?:[=!]==?|\bcase|\b(?:includes|(?:starts|ends)[wW]ith|indexOf|split|replace(?:All)?|match|search|has|RegExp|compile|sub|findall)\()\s*$/;
const beforeSelector =
  /(?:\$|\b(?:find|is|not|closest|children|querySelector(?:All)?|css|select(?:_one)?|hasClass))\(\s*$/;
const afterSought = /^\s*(?:[=!]=|(?:not )?in\b)/;

export function hintsOfLine(whole: string): LineHints {
  const line = whole.slice(0, longestLine);
  const hints: LineHints = { literals: [], numbers: [], names: [], paths: [] };
  for (const { 0: written, index, groups = {} } of line.matchAll(token)) {
    const { string, raw, pattern, flags, number, path, call } = groups;
    if (number) hints.numbers.push(Number(number.replaceAll("_", "")));
    if (path) {
      const names = path.match(/[\w$]+/g) ?? [];
      const keys = names.slice(1, call ? -1 : undefined).filter((name) => name !== "length");
      hints.names.push(...names);
      if (keys.length > 0) hints.paths.push(keys);
    }
    if (pattern) hints.literals.push({ written, texts: samplesOf(pattern, flags), use: "pattern" });
    if (string === undefined) continue;
    if (beforeSelector.test(line.slice(0, index))) {
      const alternatives = textsOf(string, false).flatMap((text) =>
        text.split(/,(?![^([]*[)\]])/).map((one) => one.trim()),
      );
      hints.literals.push(...alternatives.map((one) => ({ written: one, texts: [one], use: "selector" })));
      continue;
    }
    const use = beforeSought.exec(line.slice(0, index)) ?? afterSought.exec(line.slice(index + written.length));
    hints.literals.push({
      written: string,
      texts: textsOf(string, raw !== undefined),
      use: use?.[0].trim().replace(/^[=!]=+$/, "=="),
    });
  }
  return hints;
}

function textsOf(written: string, isRaw: boolean): string[] {
  const escapes: Record<string, string> = { n: "\n", t: "\t" };
  const text = isRaw
    ? written
    : written.replace(/\\u(\w{4})|\\(.)/g, (_, hex, plain) =>
        hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (escapes[plain] ?? plain),
      );
  const samples = isRaw || /\\[dsw]|\.[*+]/.test(text) ? samplesOf(text) : [];
  return (samples.length > 0 ? samples : text.split(/\$\{.*?\}/)).filter((piece) => piece && piece.length <= 200);
}

export function noHints(): Hints {
  return { texts: new Map(), numbers: new Map(), words: new Map(), paths: new Map() };
}

export function offer<T>(costs: Map<T, number>, hints: readonly T[], cost: number): void {
  for (const hint of hints) costs.set(hint, Math.min(cost, costs.get(hint) ?? cost));
}

/**
 * Adds the hints of the code around a line, counted from 1. What leads to a line stands above it, so that costs less
 * than what follows. A name on a near line brings the line that defines it near too.
 */
export function addHintsAround(hints: Hints, lines: readonly string[], number: number, least = 1): void {
  const add = (line: string, cost: number) => {
    const own = hintsOfLine(line);
    for (const { texts, use } of own.literals) offer(hints.texts, texts, use ? cost : cost * 1.5);
    offer(hints.numbers, own.numbers, cost);
    offer(
      hints.paths,
      own.paths.map((path) => path.join(".")),
      cost,
    );
    // A name may be a key that was taken apart, as in `{ sale } = row`.
    offer(hints.paths, own.names, cost * 3);
    offer(hints.words, [...own.names, ...own.literals.flatMap(({ texts }) => texts)].flatMap(wordsOf), cost);
    return own.names;
  };
  const followed = new Map<string, number>();
  for (let index = Math.max(0, number - linesAbove); index < Math.min(lines.length, number + linesBelow); index++) {
    const distance = index < number ? number - 1 - index : 3 * (index - number + 1);
    const cost = least + Math.log2(1 + distance);
    const names = add(lines[index] ?? "", cost);
    if (distance <= 3) offer(followed, names, cost + 0.25);
  }
  for (const [index, line] of lines.entries()) {
    const cost = followed.get(
      /^\s*(?:export )?(?:const |let |var )?([\w$]+)(?::.*?)? =/.exec(line.slice(0, 200))?.[1] ?? "",
    );
    if (cost === undefined) continue;
    // A list or a table goes on for some lines.
    for (const own of lines.slice(index, index + (/[[{(=]\s*$/.test(line) ? 12 : 1))) add(own, cost);
  }
}

/** `readSalePrice` gives itself, and read, sale and price. */
export function wordsOf(name: string): string[] {
  const whole = name.match(/[\p{L}\p{N}_-]+/gu) ?? [];
  const pieces = whole.flatMap((word) => word.split(/[_-]|(?<=[a-z])(?=[A-Z])/)).filter((piece) => piece.length > 2);
  return [...whole, ...pieces].map((word) => word.toLowerCase());
}

export function cheapest<T>(costs: Map<T, number>, most: number): [hint: T, cost: number][] {
  return [...costs].sort(([, a], [, b]) => a - b).slice(0, most);
}
