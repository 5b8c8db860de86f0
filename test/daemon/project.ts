import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { startSlack } from "../../scripts/slack-stand-in.mjs";
import { startWorker } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";

export const adapter = `export default async function (build) {
  const { parse } = await build.import("./parse.mjs");
  return (page) => parse(page.text);
}
`;

/** A parser of one JSON list a page. `edits` are statements that may change `record`. */
export function parser(edits = "") {
  return `export function parse(text) {
  return JSON.parse(text).map((item) => {
    const record = { id: item.id, title: item.title, price: item.price };
    ${edits}
    return record;
  });
}
`;
}

export function intents(id, field, by) {
  return `intents:\n  - { id: ${id}, reason: wanted, field: ${field}, by: ${by} }\n`;
}

export function page(number) {
  return JSON.stringify([1, 2].map((n) => ({ id: `${number}-${n}`, title: `Item ${number}-${n}`, price: n * 100 })));
}

/** A parser's repository with the tag v1, and beside it a deployment whose one source is `pages` fixtures. */
export function project({ pages = 3, config = "", files = {}, sources = undefined } = {}) {
  const repo = new Folder();
  repo.commit("First", { "parse.mjs": parser() });
  repo.git("tag", "v1");
  const home = new Folder({
    "adapter.mjs": adapter,
    "sweepgate.yaml": `timezone: UTC
parser: { repo: ${repo.path}, adapter: adapter.mjs, key: [id], env: [WHO] }
sources: ${JSON.stringify(sources ?? [{ id: "shop", files: ["pages/*.json"] }])}
${config}
`,
    ...Object.fromEntries(
      Array.from({ length: pages }, (_, n) => [`pages/${String(n).padStart(3, "0")}.json`, page(n)]),
    ),
    ...files,
  });
  return { repo, home };
}

export async function slackStandIn() {
  const slack = await startSlack();
  onTestFinished(() => slack.close());
  return Object.assign(slack, { titles: () => slack.messages.map(({ text }) => text.split("\n")[0]) });
}

/** `answer(request)` gives `[status, body]`, or a promise of it. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    const [status, body] = request.url === "/robots.txt" ? [404, ""] : await answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A worker as on another machine: an empty folder and a build cache of its own. */
export function remoteWorker(daemon, redis, env = {}) {
  const own = { REDIS_URL: redis.url, SWEEPGATE_CACHE: new Folder().path, ...env };
  return startWorker(new Folder(), own, ["--daemon", daemon.url, "--processes", "1"]);
}

/** Holds a parser on one page for as long as a test likes. It goes through a shell, so that it is no input of the parser's. */
export class Gate {
  #folder = new Folder();

  /** An adapter that stops on page `number` while the gate is shut. */
  adapter(number) {
    const wait = `cd ${this.#folder.path}; [ -e shut ] && echo "$WHO" > reached; while [ -e shut ]; do sleep 0.1; done`;
    onTestFinished(() => this.open());
    return `import { execSync } from "node:child_process";
${adapter.replace("parse(page.text)", `(page.text.includes('"${number}-1"') && execSync(${JSON.stringify(wait)}), parse(page.text))`)}`;
  }

  shut() {
    this.#folder.write({ shut: "", reached: "" });
  }

  /** Waits for a parser to stand at the gate, and returns the `WHO` of its environment. */
  async reached() {
    await expect.poll(() => this.#folder.read("reached")).toContain("\n");
    return this.#folder.read("reached").trim();
  }

  open() {
    rmSync(this.#folder.at("shut"), { force: true });
  }
}
