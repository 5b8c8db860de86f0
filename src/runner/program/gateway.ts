import { createSocket } from "node:dgram";
import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import net, { type AddressInfo, type Socket } from "node:net";
import { finished, pipeline } from "node:stream/promises";
import { TLSSocket } from "node:tls";
import { entryOf } from "../../core/model/collections.ts";
import { isAmong, isAsset } from "../../core/programs/requests.ts";
import { type AskParent, asHeaderBytes } from "../child/stand-in.ts";
import type { RunProgram } from "../protocol.ts";
import type { Authority } from "./authority.ts";
import { browserFlags, ownHost, pageScript, readPageTimers, withScript } from "./browser.ts";
import { anyAddress, isOwnAddress } from "./hook-settings.ts";
import type { Marks } from "./marks.ts";
import type { Turns } from "./turns.ts";

/** A client of a protocol in which the server speaks first would wait for ever. */
const silenceMs = 2000;
const tlsHandshake = 0x16;

interface Parts {
  askParent: AskParent;
  authority: Authority;
  turns: Turns;
  marks: Marks;
}

interface Client {
  isBrowser: boolean;
  /** Says that it has sent its request, or never will. */
  spoke(): void;
}

/** The one server that a program's connections come to: as to a proxy, led by our hooks, or by a namespace's routes. */
export class Gateway {
  readonly ports = { program: 0, browser: 0 };
  /** Connections that carried no HTTP. */
  readonly blocked: string[] = [];
  readonly #run: RunProgram;
  readonly #parts: Parts;
  readonly #clients = new WeakMap<Socket, Client>();
  readonly #http = http.createServer({ maxHeaderSize: 2 ** 20, requestTimeout: 0, keepAliveTimeout: 0 });

  private constructor(run: RunProgram, parts: Parts) {
    this.#run = run;
    this.#parts = parts;
    this.#http
      .on("request", (request, response) => this.#serve(request, response).catch(() => response.destroy()))
      .on("connect", (request, socket) => this.#tunnel(request, socket as Socket))
      .on("upgrade", (request, socket) => this.#upgrade(request, socket as Socket))
      .on("clientError", (error, socket) => this.#turnAway(socket as Socket, /^HPE_/.test(Object(error).code)));
  }

  static async open(run: RunProgram, parts: Parts): Promise<Gateway> {
    const gateway = new Gateway(run, parts);
    gateway.ports.program = await gateway.#listen(0, "127.0.0.1", false);
    gateway.ports.browser = await gateway.#listen(0, "127.0.0.1", true);
    for (const port of run.ownPorts) await gateway.#listen(port, "0.0.0.0", false);
    if (run.ownPorts.length > 0) await answerLookups();
    return gateway;
  }

  async #listen(port: number, address: string, isBrowser: boolean): Promise<number> {
    const server = net.createServer({ noDelay: true }, (socket) => this.#accept(socket, isBrowser));
    await once(server.listen(port, address), "listening");
    return (server.address() as AddressInfo).port;
  }

  /** The first byte tells TLS from plain HTTP. `host` serves where a client names none, as for an IP address. */
  #accept(socket: Socket, isBrowser: boolean, host = socket.localAddress ?? ""): void {
    const { authority, turns } = this.#parts;
    const client: Client = { isBrowser, spoke() {} };
    const spoken = new Promise<void>((spoke) => Object.assign(client, { spoke }));
    this.#clients.set(socket.on("error", () => {}).once("close", client.spoke), client);
    // A browser opens connections that it may never use.
    if (!isBrowser) {
      const silence = setTimeout(
        () => (socket.bytesRead === 0 ? this.#turnAway(socket, true) : client.spoke()),
        silenceMs,
      );
      void turns.during(spoken).then(() => clearTimeout(silence));
    }
    socket.once("readable", () => {
      const first: Buffer | null = socket.read();
      if (!first) return void socket.destroy();
      socket.unshift(first);
      if (first[0] !== tlsHandshake) return void this.#http.emit("connection", socket);
      const secure = new TLSSocket(socket, {
        isServer: true,
        ALPNProtocols: ["http/1.1"],
        secureContext: authority.contextFor(host),
        SNICallback: (name, done) => done(null, authority.contextFor(isBrowser ? host : name)),
      });
      this.#clients.set(secure, client);
      this.#http.emit("connection", secure);
    });
  }

  #turnAway(socket: Socket, isOtherProtocol: boolean): void {
    if (isOtherProtocol && !this.#clients.get(socket)?.isBrowser) this.blocked.push("tcp://a-server-that-is-not-http");
    socket.destroy();
  }

  #tunnel({ url: target = "" }: IncomingMessage, socket: Socket): void {
    const { isBrowser = false, spoke } = this.#clients.get(socket) ?? {};
    const url = URL.parse(`tcp://${target}`);
    if (!url) return void socket.destroy();
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    // A browser checks no certificate, so one serves for all its hosts.
    if (isOwnAddress(url.hostname, Number(url.port), this.#run)) void relay(socket, url).catch(() => {});
    else this.#accept(socket, isBrowser, isBrowser ? ownHost : url.hostname);
    spoke?.();
  }

  #upgrade(request: IncomingMessage, socket: Socket): void {
    this.#clients.get(socket)?.spoke();
    if (request.headers.host === ownHost) readPageTimers(request, socket, (ms) => this.#parts.turns.notePageTimer(ms));
    else this.#turnAway(socket, true);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { turns, marks, askParent } = this.#parts;
    const { isBrowser = false, spoke } = this.#clients.get(request.socket) ?? {};
    const origin = `${request.socket instanceof TLSSocket ? "https" : "http"}://${request.headers.host}`;
    // A request to a proxy names the whole URL.
    const url = new URL(request.url?.startsWith("/") ? origin + request.url : `${request.url}`);
    const reading = turns.during(request.toArray(), isBrowser);
    spoke?.();
    const body = Buffer.concat(await reading);
    if (url.host === ownHost && url.pathname === "/sleep") {
      response.once(
        "close",
        turns.forSleep(Number(url.search.slice(1)), () => response.end()),
      );
    } else if (url.host === ownHost) {
      marks.addFromPage(String(body));
      response.writeHead(204, { "access-control-allow-origin": "*" }).end();
    } else if (isOwnAddress(url.hostname, Number(url.port || 80), this.#run) && url.protocol === "http:") {
      await this.#passOn(url, request, body, response);
    } else {
      if (isAmong(this.#run.program.hosts, url.href)) turns.notePage();
      const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, `${value}`]));
      const question = { method: `${request.method}`, url: url.href, headers, isBrowser };
      const answer = await turns.during(
        askParent({ ...question, body: body.length > 0 ? body.toString("base64") : null }),
      );
      if ("error" in answer) return void response.destroy();
      if (answer.order !== undefined && !isAsset(answer)) await turns.forAnswer(answer.order, isBrowser);
      this.#answer(response, answer, isBrowser, "upgrade-insecure-requests" in headers);
      await turns.during(finished(response), isBrowser);
    }
  }

  #answer(
    response: ServerResponse,
    { status, headers, body }: { status: number; headers: Record<string, string>; body: string },
    isBrowser: boolean,
    isDocument: boolean,
  ): void {
    const { replay } = this.#run;
    Object.assign(response, { statusCode: status, sendDate: false });
    // These would keep our script out of a page, or lead a client round us.
    const own = Object.entries(headers).filter(([name]) => !/^(content-security-policy|alt-svc)/.test(name));
    for (const [name, value] of own) response.setHeader(name, value.split("\n").map(asHeaderBytes));
    const bytes = Buffer.from(body, "base64");
    const isPage = replay && isBrowser && isDocument && /^text\/html/i.test(headers["content-type"] ?? "");
    response.end(isPage ? withScript(bytes, pageScript(replay, this.#run.program.hosts)) : bytes);
  }

  /** To a server of the program's own. Where that is a WebDriver, the browser that it starts gets our flags. */
  async #passOn(url: URL, request: IncomingMessage, given: Buffer, response: ServerResponse): Promise<void> {
    let body = given;
    if (url.pathname === "/session" && given.includes('"capabilities"')) {
      const session = JSON.parse(String(given));
      const wanted = new Map(Object.entries<{ args?: unknown }>(session.capabilities.alwaysMatch ?? {}));
      const options = entryOf(wanted, "goog:chromeOptions", (): { args?: unknown } => ({}));
      options.args = [options.args ?? [], browserFlags(this.ports.browser)].flat();
      session.capabilities.alwaysMatch = Object.fromEntries(wanted);
      body = Buffer.from(JSON.stringify(session));
    }
    const { "transfer-encoding": _, ...headers } = request.headers;
    const passed = http.request(url, {
      method: request.method,
      headers: { ...headers, "content-length": body.length },
    });
    const [answer] = (await once(passed.end(body), "response")) as [IncomingMessage];
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders));
  }
}

function relay(socket: Socket, { hostname, port }: URL): Promise<void> {
  return pipeline(socket, net.connect(Number(port), hostname.replace(/[[\]]/g, "")), socket);
}

/** In the namespace every name has one address, and every address is ours. */
async function answerLookups(): Promise<void> {
  const server = createSocket("udp4").on("message", (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const isForAddress = question.at(-3) === 1;
    const header = [...query.subarray(0, 2), 0x81, 0x80, 0, 1, 0, Number(isForAddress), 0, 0, 0, 0];
    const record = isForAddress ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...anyAddress.split(".").map(Number)] : [];
    server.send(Buffer.from([...header, ...question, ...record]), port, address);
  });
  await once(server.bind(53), "listening");
}
