import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";
import { steerChildren } from "../program/browser.ts";
import { type AskParent, closedError, StandIn, type Target } from "./stand-in.ts";
import { isLeftOver } from "./task.ts";

/** That of the discard service, on which nothing listens. */
const closedPort = 9;

type Functions = Record<string, unknown>;

/**
 * Leads every connection to a stand-in server in this process, whichever client makes it, and fails what is not HTTP.
 * Returns a function that gives the connections tried since its last call that carried no request.
 */
export function closeNetwork(askParent: AskParent): () => string[] {
  const blocked = new Set<string>();
  const block = (url: string) => {
    if (!isLeftOver()) blocked.add(url);
    return closedError(`the network is closed, so ${url} cannot be reached`);
  };
  const standIn = new StandIn(askParent);
  const realConnect = net.Socket.prototype.connect as (this: net.Socket, options: net.TcpSocketConnectOpts) => void;

  const divert = (socket: net.Socket, values: unknown[], secure: boolean) => {
    const { path, callback, ...address } = readConnectArguments(values);
    if (callback) socket.once(secure ? "secureConnect" : "connect", callback);
    Object.assign(socket, { connecting: true });
    if (path || isLeftOver()) {
      const error = block(path ? `unix:${path}` : `tcp://${address.host}:${address.port}`);
      process.nextTick(() => socket.destroy(error));
    } else {
      const target: Target = { ...address, secure };
      void standIn
        .expect(socket, target)
        .then((port) => socket.destroyed || realConnect.call(socket, { host: "127.0.0.1", port }));
    }
    return socket;
  };
  net.Socket.prototype.connect = function (this: net.Socket, ...values: unknown[]) {
    return divert(this, values, false);
  };
  tls.connect = (...values: unknown[]) => divert(secureLookingSocket(), values, true) as tls.TLSSocket;
  blockLookups(block);
  blockDatagrams(block);
  syncBuiltinESMExports();

  return () => {
    const taken = [...blocked, ...standIn.takeUnused()];
    blocked.clear();
    return taken;
  };
}

/** `connect` takes options, or a port and a host, or a path. `net.connect` passes them on as one array. */
export function readConnectArguments(given: unknown[]) {
  const values = given.flat();
  const options: { host?: string; port?: number; path?: string } = Object.assign(
    {},
    ...values.filter((value) => typeof value === "object"),
  );
  const [first, second] = values;
  const isPath = typeof first === "string" && Number.isNaN(Number(first));
  return {
    path: isPath ? first : options.path,
    host: (typeof second === "string" ? second : options.host) ?? "localhost",
    port: Number(typeof first === "object" ? options.port : first),
    callback: values.find((value) => typeof value === "function") as (() => void) | undefined,
  };
}

/** A plain socket that passes for a TLS one, so that replay needs no certificates. */
function secureLookingSocket(): net.Socket {
  const socket = Object.assign(new net.Socket(), {
    encrypted: true,
    authorized: true,
    alpnProtocol: false,
    getPeerCertificate: () => ({}),
    getProtocol: () => "TLSv1.3",
    getSession: () => undefined,
    isSessionReused: () => false,
  });
  return socket.once("connect", () => process.nextTick(() => socket.emit("secureConnect")));
}

function blockLookups(block: (url: string) => Error): void {
  const replace = (owner: object, fail: (error: Error, values: unknown[]) => unknown) => {
    for (const name of Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name))) {
      const real = (owner as Functions)[name] as (...values: unknown[]) => unknown;
      (owner as Functions)[name] = (...values: unknown[]) =>
        name === "lookup" && net.isIP(`${values[0]}`) ? real(...values) : fail(block(`dns:${values[0]}`), values);
    }
  };
  for (const owner of [dns, dns.Resolver.prototype]) {
    replace(owner, (error, values) => process.nextTick(values.at(-1) as () => void, error));
  }
  for (const owner of [dns.promises, dns.promises.Resolver.prototype]) replace(owner, (error) => Promise.reject(error));
}

function blockDatagrams(block: (url: string) => Error): void {
  function fail(this: dgram.Socket, ...values: unknown[]) {
    const error = block("udp:");
    const callback = values.at(-1);
    process.nextTick(() => (typeof callback === "function" ? callback(error) : this.emit("error", error)));
  }
  Object.assign(dgram.Socket.prototype, { send: fail, connect: fail });
}

/** Where there is no namespace, this is all that keeps a browser or curl from the live site. */
export function cutOffChildren(): void {
  const names = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
  const proxies = Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${closedPort}`]));
  steerChildren(closedPort, proxies);
  const { env } = process;
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    const real = (childProcess as Functions)[name] as (...values: unknown[]) => unknown;
    (childProcess as Functions)[name] = (...values: unknown[]) => {
      const options: { env?: object } = Object(values.find((value) => value?.constructor === Object));
      const words = values.filter((value) => value && value !== options);
      return real(...words, { ...options, env: { ...(options.env ?? env), ...proxies } });
    };
  }
}
