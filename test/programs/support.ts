import { once } from "node:events";
import { mkdtempSync, readdirSync, readlinkSync, rmSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { afterAll } from "vitest";
import { findChromium } from "../../src/capture/chromium.ts";
import { Folder } from "../support/folder.ts";

export const chromium = findChromium(process.env);
const packages = fileURLToPath(new URL("../../node_modules", import.meta.url));

export const config = `timezone: Asia/Seoul\nwhatIf: { moments: 0, variations: 0 }\nparser:\n  install: ln -s ${packages} node_modules\n`;

const [servers, folders] = [[], []];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

const keys = new Folder();
const certify =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test -addext";
execaSync("openssl", [...certify.split(" "), "subjectAltName=DNS:shop.localhost,DNS:chat.localhost"], {
  cwd: keys.path,
});

export const items = [1, 2, 3].map((id) => ({ id, title: `Album ${id}`, price: `${id},000` }));

export const listing = `<!doctype html><ul>${items
  .map(({ id, title, price }) => `<li id="${id}"><b>${title}</b><i>${price}</i></li>`)
  .join("")}</ul>`;

/** A site on loopback that notes what it is asked. `answer` gives a body for a URL: text is HTML, and all else JSON. */
export async function serve(name, answer = () => items, { secure = true } = {}) {
  const asked = [];
  async function handle(request, response) {
    asked.push(`${request.method} ${request.url}`);
    const body = await answer(new URL(request.url, "http://site"), request, response);
    const isText = typeof body === "string";
    response
      .setHeader("content-type", isText ? "text/html" : "application/json")
      .end(isText ? body : JSON.stringify(body));
  }
  const server = secure
    ? createServer({ key: keys.read("key"), cert: keys.read("cert") }, handle)
    : createPlainServer(handle);
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `${name}:${server.address().port}`;
  return { asked, host, url: `${secure ? "https" : "http"}://${host}` };
}

/** A scraper in git, with our packages as its own. With `refused`, Sweepgate runs where it can make no namespace. */
export class Scraper extends Folder {
  #temporary = mkdtempSync("/tmp/scraper-");

  constructor(files, { refused = false } = {}) {
    super();
    if (refused) this.refuseNamespaces();
    folders.push(this.#temporary);
    this.commit("Baseline", { "sweepgate.yaml": config, ...files });
  }

  sweepgate(words, env = {}) {
    const own = { NODE_EXTRA_CA_CERTS: keys.at("cert"), NO_PROXY: "*", TMPDIR: this.#temporary };
    return super.sweepgate(words, { ...own, ...env });
  }

  init(site, run, flags = [], env = {}) {
    return this.sweepgate(["init", "--source", "shop", "--allow", site.host, ...flags, "--", run], env);
  }

  async printed(...words) {
    const { stdout, stderr } = await this.sweepgate([...words, "--json"]);
    return JSON.parse(stdout || JSON.stringify({ stderr }));
  }

  edit(file, from, to) {
    const text = this.read(file);
    if (!text.includes(from)) throw new Error(`${file} has no ${from}`);
    return this.write({ [file]: text.replaceAll(from, to) });
  }

  /** The processes that are still at work in a run's folder, and those folders. */
  leftOver() {
    const folderOf = (pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`);
      } catch {
        return "";
      }
    };
    const processes = readdirSync("/proc").filter((pid) => folderOf(pid).startsWith(this.#temporary));
    return [...processes, ...readdirSync(this.#temporary).filter((name) => name.startsWith("sweepgate-"))];
  }
}
