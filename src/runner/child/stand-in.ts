import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { RequestMessage, ResponseMessage } from "../protocol.ts";

/** A client of a protocol in which the server speaks first would wait for ever. */
const silenceMs = 2000;
/** A client may leave a long answer unread. */
const unreadMs = 200;

export type AskParent = (request: Omit<RequestMessage, "type" | "id">) => Promise<ResponseMessage>;

/** Where a connection was meant to go. */
export interface Target {
  host: string;
  port: number;
  secure: boolean;
}

/** Its own code keeps clients from retrying, as they would after a refused connection. */
export function closedError(reason: string): Error {
  return Object.assign(new Error(`Sweepgate: ${reason}`), { code: "ERR_SWEEPGATE_NETWORK" });
}

/** An HTTP server on loopback that stands in for every host, and has the parent process answer. */
export class StandIn {
  #askParent: AskParent;
  #port: Promise<number> | undefined;
  #clients = new Map<number | undefined, { socket: Socket; target: Target; turn: Promise<unknown>; done(): void }>();
  /** Requests that race are answered in the order of their connections, each when the one before has been read. */
  #lastTurn: Promise<unknown> = Promise.resolve();
  #carriedRequest = new Map<string, boolean>();

  constructor(askParent: AskParent) {
    this.#askParent = askParent;
  }

  /** Gives the port that `socket` should connect to in place of `target`. */
  expect(socket: Socket, target: Target): Promise<number> {
    const address = addressOf(target);
    if (!this.#carriedRequest.has(address)) this.#carriedRequest.set(address, false);
    const turn = this.#lastTurn;
    const done = () => socket.emit("answered");
    const isOver = new Promise((resolve) => socket.once("close", resolve).once("answered", resolve));
    this.#lastTurn = Promise.all([turn, isOver]).then(() => nextTurn());
    socket.prependOnceListener("connect", () => {
      const { localPort } = socket;
      this.#clients.set(localPort, { socket, target, turn, done });
      socket.once("close", () => this.#clients.delete(localPort));
      setTimeout(() => socket.bytesWritten === 0 && this.#turnAway(localPort), silenceMs).unref();
    });
    this.#port ??= this.#listen();
    return this.#port;
  }

  /** The hosts that were connected to since the last call, and never sent an HTTP request. */
  takeUnused(): string[] {
    const unused = [...this.#carriedRequest].filter(([, carried]) => !carried).map(([address]) => address);
    this.#carriedRequest.clear();
    return unused;
  }

  async #listen(): Promise<number> {
    const server = process.getBuiltinModule("node:http").createServer({ maxHeaderSize: 1024 * 1024 });
    server.on("request", (request, response) => this.#serve(request, response).catch(() => response.destroy()));
    server.on("clientError", (_, socket) => {
      this.#turnAway((socket as Socket).remotePort);
      socket.destroy();
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return (server.address() as AddressInfo).port;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const client = this.#clients.get(request.socket.remotePort);
    if (!client) throw new Error("The connection is not the parser's.");
    const { secure, host, port } = client.target;
    const origin = `${secure ? "https" : "http"}://${request.headers.host ?? `${host}:${port}`}`;
    const body = Buffer.concat(await request.toArray());
    this.#carriedRequest.set(addressOf(client.target), true);
    const answer = await this.#askParent({
      method: request.method ?? "GET",
      // A request to a proxy names the whole URL.
      url: request.url?.startsWith("/") ? origin + request.url : `${request.url}`,
      headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, `${value}`])),
      body: body.length > 0 ? body.toString("base64") : null,
    });
    await client.turn;
    setTimeout(client.done, unreadMs).unref();
    if ("error" in answer) {
      client.socket.destroy(closedError(answer.error));
      return;
    }
    response.statusCode = answer.status;
    response.sendDate = false;
    for (const [name, value] of Object.entries(answer.headers))
      response.setHeader(name, value.split("\n").map(asHeaderBytes));
    // A connection that was kept would carry one page's context into the next.
    response.setHeader("connection", "close").end(Buffer.from(answer.body, "base64"));
  }

  #turnAway(clientPort: number | undefined): void {
    const client = this.#clients.get(clientPort);
    client?.socket.destroy(closedError(`the network is closed, so ${addressOf(client.target)} cannot be reached`));
  }
}

function addressOf({ host, port }: Target): string {
  return `tcp://${host}:${port}`;
}

/** Node writes a header one byte to a character, and refuses wider ones. */
export function asHeaderBytes(value: string): string {
  return /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value;
}
