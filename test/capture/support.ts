import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { pageText } from "../../src/core/text/page-text.ts";
import { openContext } from "../../src/jobs/context.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { importPaths } from "../../src/jobs/snapshots/import.ts";
import { Folder } from "../support/folder.ts";

export const listing = (content) => `<title>Shop</title><ul class="items"><li>${content}</li></ul>`;

/**
 * A site on loopback, for the length of one test. A route is a body, `{status, headers, body}`, or a function of the
 * request and the response that returns one of those, or nothing when it answers by itself.
 */
export async function serve(routes, host = "127.0.0.1") {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, at: performance.now(), body: await text(request) };
    requests.push(seen);
    const route = routes[url] ?? routes[url.split("?")[0]] ?? routes["*"] ?? { status: 404, body: "Not found" };
    const answer = typeof route === "function" ? await route(seen, response) : route;
    if (answer === undefined) return;
    const full = typeof answer === "string" || Buffer.isBuffer(answer) ? { body: answer } : answer;
    response.writeHead(full.status ?? 200, { "content-type": "text/html", ...full.headers }).end(full.body);
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const paths = () => requests.map(({ url }) => url).filter((url) => url !== "/robots.txt");
  return { url: `http://${host}:${server.address().port}`, routes, requests, paths, server };
}

export const redirect = (location, status = 302, headers = {}) => ({ status, headers: { location, ...headers } });

/** A project whose jobs run in this process. Its sources neither wait nor retry unless they say so. */
export class Project extends Folder {
  constructor(settings = {}, environment = {}) {
    super();
    this.environment = { PATH: process.env.PATH, SWEEPGATE_CACHE: `${this.path}-cache`, ...environment };
    this.configure(settings);
  }

  configure(settings) {
    const defaults = {
      timezone: "Asia/Seoul",
      parser: { adapter: "adapter.mjs" },
      capture: { delay: "0", retries: 0 },
    };
    return this.write({ "sweepgate.yaml": stringify({ ...defaults, ...settings }) });
  }

  async run(job) {
    const context = await openContext(this.at("sweepgate.yaml"), this.environment);
    try {
      return await job(context);
    } finally {
      context.store.db.close();
    }
  }

  /** The working tree against the last commit. */
  async sweep() {
    const { withLocalExecutor } = await import("../../src/jobs/parsing/executor.ts");
    const { sweepNow } = await import("../../src/jobs/sweep/sweep.ts");
    const request = { trigger: "cli", baseline: "HEAD" };
    return this.run((context) => withLocalExecutor(context, (executor) => sweepNow(context, executor, request)));
  }

  /** The first source's result, with each page's `text`. */
  capture(options = {}) {
    return this.run(async (context) => {
      const [result] = await captureSources(context, undefined, options);
      for (const page of result.pages) {
        page.text = pageText(await context.store.blobs.get(page.blob), page.headers, page.encoding);
      }
      return result;
    });
  }
}

export const projectOf = (source, environment) => new Project({ sources: [{ id: "shop", ...source }] }, environment);

export const adapter = 'export default async (build) => (await build.import("./parse.mjs")).default;';

export const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

/** What importing a file or folder of the project gives, with each new snapshot's text. */
export function importFile(project, name, request = { source: "shop" }) {
  return project.run(async (context) => {
    const { added, known, skipped } = await importPaths(context, { paths: [project.at(name)], ...request });
    const texts = added.map(async ({ blob, headers, encoding }) =>
      pageText(await context.store.blobs.get(blob), headers, encoding),
    );
    return { added, known, texts: await Promise.all(texts), skipped: skipped.map(({ reason }) => reason) };
  });
}

export const harOf = (...entries) => JSON.stringify({ log: { version: "1.2", entries } });

export function harEntry(url, content, { at = "2026-08-05T09:00:00Z", request = {}, headers = {} } = {}) {
  return {
    startedDateTime: at,
    request: { url, ...request },
    response: {
      status: 200,
      headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
      content: { mimeType: "text/html", ...(typeof content === "string" ? { text: content } : content) },
    },
  };
}
