import dns from "node:dns";
import { appendFileSync, readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { mergeHits } from "../../core/model/coverage.ts";
import { freezeClock, setClock, takeClockReads } from "../child/clock.ts";
import { Counters } from "../child/counters.ts";
import { readConnectArguments } from "../child/network.ts";
import { pinRandom, seedRandom } from "../child/random.ts";
import { countersName } from "../protocol.ts";
import { steerChildren, withOwnCounters } from "./browser.ts";
import { anyAddress, type HookSettings, isOwnAddress } from "./hook-settings.ts";
import type { ProcessNote } from "./marks.ts";
import { cutSleeps } from "./sleeps.ts";

// Runs first in each of a program's Node processes, through NODE_OPTIONS.

const reportEveryMs = 200;
const settings: HookSettings = JSON.parse(readFileSync(`${process.env.SWEEPGATE_RUN}`, "utf8"));
const isPackageManager = /[/\\](npm|npx|pnpm|yarn|corepack)(-cli)?(\.[cm]?js)?$/.test(process.argv[1] ?? "");

leadToGateway();
steerChildren(settings.ports.browser);
if (settings.instrument) sendCountersAlong();
if (settings.replay && !isPackageManager) {
  reportRegularly(settings.instrument ? new Counters(settings.files) : undefined);
  setClock(settings.replay.now);
  freezeClock(() => true);
  seedRandom(settings.replay.seed);
  pinRandom();
  cutSleeps(settings.ports.program);
}
syncBuiltinESMExports();

/** Node's own clients heed no proxy. The gateway learns from each request where it was meant to go. */
function leadToGateway(): void {
  const realConnect = net.Socket.prototype.connect as (this: net.Socket, ...values: unknown[]) => net.Socket;
  net.Socket.prototype.connect = function (this: net.Socket, ...values: unknown[]) {
    const { path, host, port, callback } = readConnectArguments(values);
    if (path || isOwnAddress(host, port, settings)) return realConnect.apply(this, values);
    return realConnect.call(this, { host: "127.0.0.1", port: settings.ports.program }, callback);
  };
  const { lookup } = dns;
  const nameFor = (host: string) => (net.isIP(host) || host === "localhost" ? host : anyAddress);
  dns.lookup = Object.assign(
    (host: string, ...rest: never[]) => Reflect.apply(lookup, dns, [nameFor(host), ...rest]),
    lookup,
  );
}

function sendCountersAlong(): void {
  Function.prototype.toString = new Proxy(Function.prototype.toString, {
    apply: (real, self, values) => withOwnCounters(Reflect.apply(real, self, values), settings.chainHelpers),
  });
}

/** Not only at the exit, since the program may be ended from outside. */
function reportRegularly(counters: Counters | undefined): void {
  const marks: { isLoaded?: 1 }[] = Reflect.get(globalThis, countersName) ?? [];
  let last = "";
  function report(): void {
    const { hits = {}, atImport = {} } = counters?.take() ?? {};
    const loaded = settings.files.filter((_, index) => marks[index]?.isLoaded);
    const line = JSON.stringify({
      hits: mergeHits(hits, atImport),
      loaded,
      readsClock: takeClockReads() > 0,
    } satisfies ProcessNote);
    if (line !== last) appendFileSync(settings.reports, `${line}\n`);
    last = line;
  }
  setInterval(report, reportEveryMs).unref();
  process.on("exit", report);
}
