/** Why a capture gave no listing. Each asks for something else: to wait, to be let in, or to mend the parser. */
export type CaptureFailure = "down" | "blocked" | "changed";

export interface Answer {
  status: number;
  headers: Record<string, string>;
  text?: string;
}

const refusals = [401, 402, 403, 407, 429, 451];
/** Cloudflare and AWS mark a challenge with these, whatever its status. */
const challengeHeaders = ["cf-mitigated", "x-amzn-waf-action"];

/** A notice says little. A listing may have these words in its footer, or in a title. */
const longestNotice = 1000;
const longestRead = 500_000;
const refusing =
  /captcha|just a moment|checking your browser|access denied|are you (a )?(human|robot)|you are (a )?human|unusual traffic|too many requests|(been|was|is) blocked|접근.{0,10}(차단|제한)|비정상적인|アクセス.{0,10}(制限|拒否)/i;
const resting = /maintenance|temporarily unavailable|be back (soon|shortly)|점검|メンテナンス/i;

/** For a page that is no listing. */
export function failureOfPage({ status, headers, text }: Answer): CaptureFailure {
  if (refusals.includes(status) || challengeHeaders.some((name) => name in headers)) return "blocked";
  if (status >= 500 || status === 408) return "down";
  if (status >= 300 || text === undefined || text.length > longestRead) return "changed";
  const words = wordsOf(text);
  if (words.length > longestNotice) return "changed";
  if (refusing.test(words) || /type=["']?password/i.test(text)) return "blocked";
  return resting.test(words) || text.trim() === "" ? "down" : "changed";
}

function wordsOf(markup: string): string {
  return markup.replace(/<(script|style)\b.*?(<\/\1|$)|<[^<>]*>/gis, " ").replace(/\s+/g, " ");
}
