import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const key = "sk-test-123456";

export async function serve(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const completion = (message, finish = "stop") => ({
  body: {
    id: "chatcmpl-1",
    object: "chat.completion",
    choices: [{ index: 0, finish_reason: finish, message: { role: "assistant", refusal: null, ...message } }],
  },
});

export const seeing = (...titles) => {
  const items = titles.map((title) => ({ title, soldOut: false, period: null, price: null, mainList: true }));
  return completion({ content: JSON.stringify({ page: "listing", items }) });
};

export const failure = (status, type, code, message, headers = {}) => ({
  status,
  headers,
  body: { error: { message, type, param: null, code } },
});

/** An error of Google's APIs, which Gemini's OpenAI-compatible endpoint gives in a list. */
export function geminiFailure(code, status, message, details = {}) {
  const typed = Object.entries(details).map(([type, fields]) => ({
    "@type": `type.googleapis.com/google.rpc.${type}`,
    ...fields,
  }));
  return { status: code, body: [{ error: { code, message, status, ...(typed.length > 0 && { details: typed }) } }] };
}

/** Stands in for OpenAI's API. It gives `replies` in turn, and the last again, to each valid request. */
export const serveModel = (...replies) => serveApi("/v1", refusalOf, replies);

/** The same for Gemini's. */
export const serveGemini = (...replies) => serveApi("/v1beta/openai", geminiRefusalOf, replies);

async function serveApi(base, refusal, replies) {
  const requests = [];
  const origin = await serve(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const reply = refusal(request, body) ?? replies[Math.min(requests.length, replies.length) - 1];
    if (reply === "hang") return;
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body));
  });
  return { url: origin + base, requests };
}

function geminiRefusalOf({ method, url, headers }, body) {
  const invalid = (message, details) => geminiFailure(400, "INVALID_ARGUMENT", message, details);
  if (method !== "POST" || url !== "/v1beta/openai/chat/completions") return { status: 404, body: "" };
  if (headers.authorization !== `Bearer ${key}`) {
    return invalid("API key not valid. Please pass a valid API key.", { ErrorInfo: { reason: "API_KEY_INVALID" } });
  }
  if (body.model !== "vision") return geminiFailure(404, "NOT_FOUND", `models/${body.model} is not found`);
  return JSON.stringify(body).length > 20e6 ? invalid("Request payload size exceeds the limit") : undefined;
}

function refusalOf({ method, url, headers }, { model, messages, response_format: format }) {
  const invalid = (status, code, message) => failure(status, "invalid_request_error", code, message);
  if (method !== "POST" || url !== "/v1/chat/completions") return invalid(404, "unknown_url", "Unknown request URL");
  if (headers.authorization !== `Bearer ${key}`) {
    return invalid(401, "invalid_api_key", `Incorrect API key provided: ${headers.authorization?.slice(7)}`);
  }
  if (model !== "vision") return invalid(404, "model_not_found", "The model does not exist");
  const images = messages.flatMap(({ content }) => content).flatMap((part) => part.image_url?.url ?? []);
  if (!images.every((image) => image.startsWith("data:image/png;base64,iVBOR") && image.length < 20e6)) {
    return invalid(400, "invalid_image_format", "You uploaded an unsupported image");
  }
  return isStrict(format.json_schema.schema) ? undefined : invalid(400, null, "Invalid schema for response_format");
}

/** Strict structured output needs every field required, and no others allowed. */
function isStrict({ type, items, properties, required, additionalProperties }) {
  if (type === "array") return isStrict(items);
  if (type !== "object") return true;
  const fields = Object.entries(properties);
  return additionalProperties === false && fields.every(([name, field]) => required.includes(name) && isStrict(field));
}
