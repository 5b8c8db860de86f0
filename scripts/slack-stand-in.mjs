// A local stand-in for Slack's incoming webhooks and slash commands. It refuses what Slack's documentation says that
// Slack refuses, and also unescaped markup, which Slack would obey. Run it alone to see alerts in a terminal.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

/** One message a second, with short bursts. */
const burst = 5;
const answersPerCommand = 5;

/**
 * `messages` holds what was taken, each as `{path, body, text, at}`. `requests` holds every try, with its status.
 * `answerNext({status, body, retryAfter}, ...)` makes the next tries fail so.
 */
export async function startSlack({ port = 0, onMessage } = {}) {
  const messages = [];
  const requests = [];
  const planned = [];

  function answerTo(path, raw) {
    if (planned.length > 0) return planned.shift();
    if (!/^\/(services|commands)\//.test(path)) return { status: 404, body: "no_service" };
    const earlier = messages.filter((message) => message.path === path);
    if (path.startsWith("/commands/") && earlier.length >= answersPerCommand) return { status: 404, body: "used_url" };
    if (earlier.filter(({ at }) => Date.now() - at < (burst - 2) * 1000).length >= burst) {
      return { status: 429, body: "rate_limited", retryAfter: 1 };
    }
    const body = jsonOf(raw);
    const [fault] = faultsOf(body);
    if (fault) return { status: 400, body: "invalid_payload", fault };
    messages.push({ path, body, text: textOf(body), at: Date.now() });
    onMessage?.(messages.at(-1));
    return { status: 200, body: "ok" };
  }

  const server = createServer(async (request, response) => {
    const answer = answerTo(request.url, await text(request).catch(() => ""));
    requests.push({ path: request.url, at: Date.now(), ...answer });
    response.writeHead(answer.status, answer.retryAfter ? { "retry-after": answer.retryAfter } : {}).end(answer.body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    url: `${origin}/services/T000/B000/stand-in`,
    messages,
    requests,
    answerNext: (...answers) => planned.push(...answers),

    /** Sends `/sweep TEXT` to a daemon, signed as Slack signs it. */
    command(url, secret, words, { at = Date.now() } = {}) {
      const form = { command: "/sweep", text: words, response_url: `${origin}/commands/${crypto.randomUUID()}` };
      const body = new URLSearchParams(form).toString();
      const timestamp = String(Math.floor(at / 1000));
      const headers = {
        "content-type": "application/x-www-form-urlencoded",
        "x-slack-request-timestamp": timestamp,
        "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex")}`,
      };
      return fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(3000) });
    },

    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** What is wrong with a message. */
export function faultsOf(message) {
  if (typeof message?.text !== "string" || message.text === "") return ["it has no text"];
  const { text, blocks = [] } = message;
  const texts = [text, ...blocks.map((block) => block.text?.text ?? "")];
  const withoutLinks = (written) => written.replace(/<https?:\/\/[^\s<>|]+\|[^<>]+>/g, "");
  return [
    text.length > 4000 && "its text is over 4,000 characters",
    blocks.length > 50 && "it has over 50 blocks",
    ...blocks.map(blockFault),
    texts.some((written) => /[<>]|&(?!(amp|lt|gt);)/.test(withoutLinks(written))) && "it has an unescaped <, > or &",
  ].filter(Boolean);
}

function blockFault({ type, text }) {
  const limit = { header: 150, section: 3000 }[type];
  if (!limit) return `this stand-in knows no ${type} block`;
  if (!(text?.text?.length >= 1 && text.text.length <= limit)) return `a ${type} must have 1 to ${limit} characters`;
  if (text.type === "mrkdwn") return (type === "header" || "emoji" in text) && `this ${type} must be plain_text`;
  return (text.type !== "plain_text" || "verbatim" in text) && "a text is neither mrkdwn nor plain_text";
}

/** A message as its reader sees it. */
export function textOf({ text, blocks }) {
  const shown = (blocks?.map((block) => block.text) ?? [{ text }]).map(({ type, text }) =>
    type === "mrkdwn"
      ? text
          .replace(/```(.*?)```/gs, (_, code) => code.replace(/^/gm, "    "))
          .replace(/<([^|>]+)\|([^>]+)>/g, "$2: $1")
      : text,
  );
  return shown.join("\n").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function jsonOf(raw) {
  try {
    return JSON.parse(raw);
  } catch {
    return undefined;
  }
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const onMessage = ({ text }) => console.log(`\n${text}`);
  const { url } = await startSlack({ port: Number(process.argv[2] ?? 0), onMessage });
  console.log(`SLACK_WEBHOOK_URL=${url}`);
}
