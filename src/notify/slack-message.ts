import type { Alert } from "../core/model/alert.ts";
import { clip, plural, visible } from "../core/text/words.ts";

/** Slack takes 150 characters in a header, 3,000 in a section, 50 blocks, and shows 4,000 of a message's text. */
const most = { header: 150, section: 2900, details: 8, heading: 300, detail: 1000, text: 1000 };

export interface SlackMessage {
  text: string;
  blocks: object[];
  mrkdwn: false;
  unfurl_links: false;
}

/** An alert within Slack's limits, in which no text can turn into markup, a mention or a link. */
export function slackMessage(
  { title, summary, details = [], commands = [], path }: Alert,
  site?: string,
): SlackMessage {
  const left = details.length - most.details;
  const link = site && path && `<${encodeURI(site + path).replaceAll("&", "&amp;")}|Open it in Sweepgate>`;
  const blocks = [
    { type: "header", text: plain(title, most.header) },
    section(plain(summary, most.section)),
    ...details
      .slice(0, most.details)
      .flatMap(({ heading, lines }) => [
        section(plain(heading, most.heading)),
        lines.length > 0 && section(markup(codeBlock(lines.join("\n")))),
      ]),
    left > 0 && section(plain(`And ${plural(left, "other")}.`, most.heading)),
    ...commands.map(([purpose, command]) =>
      section(markup(`${escaped(purpose, most.heading)}:\n${codeBlock(command)}`)),
    ),
    link && section(markup(link)),
  ];
  return {
    text: escaped(`${title}: ${summary}`, most.text),
    blocks: blocks.filter((block) => typeof block === "object"),
    mrkdwn: false,
    unfurl_links: false,
  };
}

function section(text: object): object {
  return { type: "section", text };
}

function plain(text: string, limit: number): object {
  return { type: "plain_text", text: escaped(text, limit), emoji: false };
}

function markup(text: string): object {
  return { type: "mrkdwn", text, verbatim: true };
}

/** Slack has no escape for a backtick, so one is spelt out like the characters that cannot be seen. */
function codeBlock(text: string): string {
  return `\`\`\`${escaped(text.replaceAll("`", "\\u0060"), most.detail)}\`\`\``;
}

/** The limits count escapes too, so the text is cut after escaping, and never inside one. */
function escaped(text: string, limit: number): string {
  const shown = clip(text, limit).split("\n").map(visible).join("\n");
  const safe = shown.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return clip(safe, limit).replace(/&[a-z]*…$/, "…");
}
