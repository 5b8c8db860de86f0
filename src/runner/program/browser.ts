import { ChildProcess } from "node:child_process";
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { ownMark } from "../../core/programs/requests.ts";
import { clockRedirects } from "../child/redirect-clock.ts";
import { countersName } from "../protocol.ts";

// What holds a program's Chromium to the run, whichever driver it has.

/** The supervisor's own name, for hooks and pages that have something to tell it. */
export const ownHost = "sweepgate.invalid";

export function browserFlags(port: number): string[] {
  return [
    `--proxy-server=http://127.0.0.1:${port}`,
    "--proxy-bypass-list=<-loopback>",
    "--ignore-certificate-errors",
    "--disable-background-networking",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  ];
}

/** Gives our flags to each browser that this process starts, and `variables` to all that it starts. */
export function steerChildren(port: number, variables: Record<string, string> = {}): void {
  const prototype = ChildProcess.prototype as unknown as {
    spawn(options: { args: string[]; envPairs: string[] }): unknown;
  };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const isBrowser = options.args.some((word) => /^--remote-debugging-(port|pipe)/.test(word));
    const args = isBrowser ? [...options.args, ...browserFlags(port)] : options.args;
    const envPairs = [...Object.entries(variables).map((pair) => pair.join("=")), ...options.envPairs];
    return spawn.call(this, { ...options, args, envPairs });
  };
}

/** Gives a page the table of counters. Each mark is sent before the driver hears the function's result. */
const pageCounters = `(globalThis.${countersName} ??= (() => {
  const [seen, fresh] = [new Set(), []];
  function send() {
    try {
      const request = new XMLHttpRequest();
      request.open("POST", "https://${ownHost}/ran", false);
      request.send(fresh.splice(0).join());
    } catch {}
  }
  function mark(file, point) {
    const name = file + "." + point;
    if (!seen.has(name) && seen.add(name) && fresh.push(name) === 1) Promise.resolve().then(send);
    return true;
  }
  function chain(value, first, id) {
    if (first[id]) mark(first[id][0], first[id][1] + (value === null || value === undefined ? 0 : 1));
    return value;
  }
  const helpers = { chain, table: (table) => table, leave() {} };
  return new Proxy(helpers, { get: (_, file) => helpers[file] ?? new Proxy({}, { set: (_, point) => mark(file, point) }) });
})())`;

/** A driver sends a function to the page as text. This is the text of one that brings its counters along. */
export function withOwnCounters(text: string, chainHelpers: Record<number, string>): string {
  const file = /_\$g\[(\d+)\]/.exec(text)?.[1];
  const expression =
    file &&
    !text.startsWith("class") &&
    [text, `function ${text}`, text.replace("async", "async function")].find(isExpression);
  if (!expression) return text;
  return `function (...values) { ${pageCounters}; ${chainHelpers[Number(file)] ?? ""}\nreturn (${expression}).apply(this, values); }`;
}

function isExpression(text: string): boolean {
  try {
    return Boolean(new Function(`(${text})`));
  } catch {
    return false;
  }
}

/**
 * Runs first in each page of a replay, and removes itself. For the scraper's own code the clock stands still. For the
 * page's it runs on from the same instant, or no animation would end.
 */
export function pageScript({ now, seed }: { now: number; seed: number }, hosts: string[]): string {
  return `(() => {
  document.currentScript.remove();
  ${pageCounters};
  const isPageOwn = () => /https?:/.test(new Error().stack);
  const read = () => ${now} + (isPageOwn() ? Math.floor(performance.now()) : 0);
  (${clockRedirects.Date})(globalThis, read);
  const states = [1 + (${seed} % 2e9), 2 + (${seed} % 2e9)];
  Math.random = () => {
    const stream = Number(isPageOwn());
    states[stream] = (states[stream] * 48271) % 2147483647;
    return states[stream] / 2147483647;
  };
  globalThis.fetch = new Proxy(fetch, {
    apply(real, self, [given, options]) {
      const url = typeof given === "string" && options?.body && !isPageOwn() && new URL(given, location.href);
      if (url && !${JSON.stringify(hosts)}.some((host) => ("." + url.hostname).endsWith("." + host.replace(/:\\d+$/, "")))) {
        url.search += (url.search && "&") + "${ownMark}";
        return real(url, options);
      }
      return Reflect.apply(real, self, [given, options]);
    },
  });
  let socket;
  let timers = 0;
  for (const name of ["setTimeout", "setInterval"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(real, self, values) {
        if (values[1] >= 50 && timers++ < 50) {
          socket ??= new Promise((open) => (new WebSocket("wss://${ownHost}/").onopen = ({ target }) => open(target)));
          socket.then((open) => open.send(String(Math.ceil(values[1]) * (name === "setInterval" ? 3 : 1))));
        }
        return Reflect.apply(real, self, values);
      },
    });
  }
})();
//# sourceURL=sweepgate`;
}

/** After the doctype, which must stay first. A policy in the markup would keep the script from reporting. */
export function withScript(page: Buffer, script: string): Buffer {
  const text = page.toString("latin1").replace(/<meta[^>]{0,200}content-security-policy[^>]*>/gi, "");
  const start =
    /^(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*){0,5}(?:<!doctype[^>]*>)?/is.exec(text)?.[0] ?? "";
  return Buffer.from(`${start}<script>${script}</script>${text.slice(start.length)}`, "latin1");
}

/** A page tells of its timers over a WebSocket, which no driver counts as traffic. Each frame is a few masked digits. */
export function readPageTimers({ headers }: IncomingMessage, socket: Socket, onTimer: (ms: number) => void): void {
  const accept = createHash("sha1")
    .update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
    .digest("base64");
  socket.write(
    `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
  );
  socket.on("data", (frames: Buffer) => {
    for (let at = 0, end = 0; at + 6 < frames.length; at = end) {
      end = at + 6 + (frames.readUInt8(at + 1) & 0x7f);
      const digits = frames.subarray(at + 6, end).map((byte, index) => byte ^ frames.readUInt8(at + 2 + (index % 4)));
      onTimer(Number(Buffer.from(digits).toString()) || 0);
    }
  });
}
