import type { Outcome } from "../../core/model/outcome.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Questions } from "./questions.ts";
import type { Reading } from "./reading.ts";

const skipIt = "If a person cannot read this source, list it under `audit.skip`.";
const blockWords =
  /captcha|access denied|just a moment|not a robot|verify you are|접근이? ?(차단|제한)|접속 ?대기|대기열|점검 ?중/i;

/** Why a page cannot be audited, before any reader has looked. */
export function loadFault({ quarantined, headers }: Snapshot, outcome: Outcome): string | undefined {
  if (quarantined) return `This is not the listing (${quarantined}). Look at the screenshot, and rerun once it loads.`;
  if (/json|(?<!xhtml)[/+]xml/i.test(headers["content-type"] ?? "")) return `This is data, not a page. ${skipIt}`;
  if (outcome.kind === "unsupported") return `The build has no parser for this source. Name one that has with --build.`;
  if (outcome.kind === "failure") return `The build failed on this page (${outcome.message}). Mend the parser.`;
  const [request] = outcome.unanswered ?? [];
  return (
    request &&
    `The parser asked for ${request.url}, which has no response. Give the source \`record\` or \`responses\`.`
  );
}

/** Why a first reading gives nothing to compare. Two empty lists agree, and prove nothing. */
export function readingFault(
  { paired, unreported, unseen, ignored }: Questions,
  { passages = [] }: Reading,
  { allowEmpty, mustMatch }: Pick<Source, "allowEmpty" | "mustMatch">,
): string | undefined {
  if (paired.length > 0) return undefined;
  const isShort = passages.join("").length < 2000;
  if (isShort && passages.some((passage) => blockWords.test(passage))) {
    return "This looks like a block page. Look at the screenshot, and rerun once the listing loads.";
  }
  if (unreported.length > 0 || (ignored > 0 && unseen.length === 0)) return undefined;
  if (unseen.length > 0)
    return `The build gives records, but the reader finds no list. Try another \`audit.reader\`. ${skipIt}`;
  return allowEmpty && mustMatch !== undefined
    ? undefined
    : "Neither the reader nor the build finds an item. Look at the screenshot. " +
        "If this listing may be empty, give its source `allowEmpty` and a `mustMatch` that a block page lacks.";
}
