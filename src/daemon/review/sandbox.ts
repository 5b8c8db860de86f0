import type { FastifyReply } from "fastify";
import { z } from "zod";
import { inertPage, textPage } from "../../core/review/inert-page.ts";
import { longestMark, mostMarks } from "../../core/review/marks.ts";
import { pageText } from "../../core/text/page-text.ts";
import { plural } from "../../core/text/words.ts";
import { HttpError } from "../http-error.ts";

/** In a header, so that it also holds for a page that is opened in a tab of its own. */
const policy =
  "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; " +
  "frame-ancestors 'self'";

export const pageQuery = z.object({
  as: z.enum(["page", "text"]).default("page").describe("text shows the markup itself"),
  find: z
    .preprocess((value) => [value ?? []].flat(), z.array(z.string().max(longestMark)).max(mostMarks))
    .describe("The first of these that the page holds in one place only is marked"),
});

export const snapshotQuery = pageQuery.extend({
  answer: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe("In place of the page, the answer to this one of its requests"),
});

/** The page itself, or one of the answers that are stored with it. */
export function bodyAt<Body>(page: Body, answers: readonly Body[], answer: number | undefined): Body {
  const body = answer === undefined ? page : answers[answer];
  if (!body) throw new HttpError(404, `This snapshot holds ${plural(answers.length, "answer")}, counted from 0.`);
  return body;
}

interface StoredPage {
  bytes: Uint8Array;
  headers: Record<string, string>;
  encoding?: string | null;
}

/** Answers with someone else's page, decoded as its parser got it, where it runs no script and loads nothing. */
export function sendStoredPage(reply: FastifyReply, page: StoredPage, { as, find }: z.output<typeof pageQuery>) {
  const text = pageText(page.bytes, page.headers, page.encoding);
  const type = page.headers["content-type"] ?? "html";
  const isHtml = /html/i.test(type) && !/^\s*[[{]/.test(text);
  return reply
    .type("text/html; charset=utf-8")
    .headers({ "content-security-policy": policy, "x-dns-prefetch-control": "off" })
    .send(as === "page" && isHtml ? inertPage(text, find) : textPage(text, find));
}

export function sendScreenshot(reply: FastifyReply, png: Buffer) {
  return reply.type("image/png").header("content-security-policy", policy).send(png);
}
