import { type AST, RegExpParser } from "@eslint-community/regexpp";

const rounds = 8;
const longestSample = 200;

/** Short texts that a pattern matches, which between them take its alternatives and optional parts. It is never run. */
export function samplesOf(source: string, flags = ""): string[] {
  const pattern = parsePattern(source, flags);
  if (!pattern) return [];
  const count = Math.min(Math.max(rounds, pattern.alternatives.length), 4 * rounds);
  const samples = Array.from({ length: count }, (_, round) => oneOf(pattern.alternatives, round));
  const shouted = flags.includes("i") ? samples.slice(0, 3).map((sample) => sample.toUpperCase()) : [];
  return [...new Set([...samples, ...shouted])].filter((sample) => sample && sample.length < longestSample);
}

function parsePattern(source: string, flags: string): AST.Pattern | undefined {
  try {
    // Python names its groups with a P.
    const text = source.replaceAll("(?P<", "(?<");
    return new RegExpParser().parsePattern(text, 0, text.length, { unicode: flags.includes("u") });
  } catch {
    return undefined;
  }
}

/** What is left of `round` after this choice makes the choices inside. */
function oneOf(alternatives: AST.Alternative[], round: number): string {
  const { elements = [] } = alternatives[round % alternatives.length] ?? {};
  return elements.map((element) => sampleOf(element, Math.floor(round / alternatives.length))).join("");
}

function sampleOf(element: AST.Element | AST.CharacterClassElement, round: number): string {
  switch (element.type) {
    case "Character":
      return String.fromCodePoint(element.value);
    case "CharacterClassRange":
      return String.fromCodePoint(Math.min(element.min.value + 1, element.max.value));
    case "CharacterSet":
      return sampleOfSet(element);
    case "CharacterClass": {
      const member = element.elements[round % element.elements.length];
      return element.negate || !member ? "x" : sampleOf(member, round);
    }
    case "Group":
    case "CapturingGroup":
      return oneOf(element.alternatives, round);
    case "Quantifier": {
      const { min, max } = element;
      const times = round % 2 === 0 ? Math.max(min, 1) : min > 0 ? Math.min(min + 1, max) : 0;
      return sampleOf(element.element, Math.floor(round / 2))
        .slice(0, longestSample)
        .repeat(Math.min(times, longestSample));
    }
    case "Assertion":
      return "alternatives" in element && !element.negate ? oneOf(element.alternatives, round) : "";
    default:
      return "";
  }
}

function sampleOfSet(set: AST.CharacterSet): string {
  if (set.kind === "digit") return set.negate ? "x" : "1";
  if (set.kind === "space") return set.negate ? "x" : " ";
  return set.kind === "word" && set.negate ? "-" : "x";
}
