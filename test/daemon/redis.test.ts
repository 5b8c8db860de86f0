import { createServer as createTlsServer } from "node:tls";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../scripts/free-port.mjs";
import { repeat } from "../../src/daemon/repeat.ts";
import { serviceChecks } from "../../src/jobs/setup/service-checks.ts";
import { consume } from "../../src/jobs/workers/consumer.ts";
import { Dispatcher } from "../../src/jobs/workers/dispatcher.ts";
import { startDaemon } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { startRedis } from "../support/redis.ts";
import { startRelay } from "../support/relay.ts";
import { openService } from "./in-process.ts";
import { project } from "./project.ts";

/** The daemon's end of a queue. Where it works too, a batch's result is the batch's name. */
async function dispatcherOn(url, isWorker = true) {
  const service = await openService(project().home, { SWEEPGATE_WORKER_TIMEOUT: "2s", SWEEPGATE_RETRY_DELAY: "10ms" });
  const dispatcher = new Dispatcher(service, { url, isWorker });
  const stop = repeat(100, service.log, () => dispatcher.tend());
  onTestFinished(() => stop().then(() => dispatcher.close()));
  const executor = dispatcher.executorFor(service, { run: async ({ name }) => name });
  return {
    parse: (name, signal) => executor.run({ name, build: { origin: { kind: "git" }, codeId: "a" } }, { signal }),
    status: () => dispatcher.workerStatus(),
    work(work) {
      const stop = new AbortController();
      const ended = consume(
        { ...dispatcher.joined, url, name: "w", processes: 1, log: service.log },
        work,
        stop.signal,
      );
      onTestFinished(() => stop.abort() ?? ended);
    },
  };
}

const doctorOn = (url) => serviceChecks(undefined, { REDIS_URL: url }, false)[0][1]();

test("a cluster carries batches, though the URL names a node that holds none of their keys", async () => {
  const busPorts = [await freePort(), await freePort()];
  const node = (bus) => startRedis("--cluster-enabled", "yes", "--cluster-port", `${bus}`);
  const [named, holder] = [await node(busPorts[0]), await node(busPorts[1])];
  await holder.command("cluster", "addslotsrange", "0", "16383");
  await named.command("cluster", "meet", "127.0.0.1", `${holder.port}`, `${busPorts[1]}`);
  await expect.poll(() => named.command("cluster", "info")).toContain("cluster_state:ok");

  const { parse, status } = await dispatcherOn(named.url);
  expect(await Promise.all(["a", "b"].map((name) => parse(name)))).toEqual(["a", "b"]);
  await expect.poll(status).toMatchObject({ redis: "up", workers: [{ name: "the daemon" }] });
});

test("a primary that is demoted counts as down, and is left once its name leads to the new one", async () => {
  const [old, fresh] = [await startRedis(), await startRedis()];
  const name = await startRelay(old.port);
  const { parse, status } = await dispatcherOn(`redis://127.0.0.1:${name.ownPort}`);
  expect(await parse("before")).toBe("before");

  await old.command("replicaof", "127.0.0.1", `${fresh.port}`);
  await expect.poll(status).toMatchObject({ redis: "down" });
  await expect(doctorOn(old.url)).rejects.toThrow("replica");
  const waiting = parse("after");
  name.port = fresh.port;
  expect(await waiting).toBe("after");
});

test("rediss:// sends the server's name", async () => {
  const keys = new Folder();
  const words =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -keyout key -out cert";
  await execa("openssl", words.split(" "), { cwd: keys.path });
  const names = new Set();
  const make = (pass) =>
    createTlsServer({ key: keys.read("key"), cert: keys.read("cert") }, (socket) => {
      names.add(socket.servername);
      if (socket.servername === "localhost") pass(socket);
      else socket.destroy();
    });
  const { ownPort } = await startRelay((await startRedis()).port, { make });
  const env = { REDIS_URL: `rediss://localhost:${ownPort}`, NODE_EXTRA_CA_CERTS: keys.at("cert") };
  const daemon = await startDaemon(project().home, env);
  await expect.poll(async () => (await daemon.get("/api/status")).workers.length > 0 || names.has(false)).toBe(true);
  expect(names).toEqual(new Set(["localhost"]));
});

test("doctor holds Redis to the version that it names", async () => {
  const { port } = await startRedis();
  const posingAs = async (version) => {
    const same = (found) => `redis_version:${version}.`.padEnd(found.length, "0");
    const edit = (chunk) => chunk.toString().replace(/redis_version:\S+/, same);
    return `redis://127.0.0.1:${(await startRelay(port, { edit })).ownPort}`;
  };
  await expect(doctorOn(await posingAs("6.0"))).rejects.toThrow("6.2 or later");
  expect(await doctorOn(await posingAs("6.2"))).toMatch(/^6\.2/);
});

test("a batch on which workers keep failing ends in an error, and a withdrawn one is stopped on its worker", async () => {
  const { parse, work } = await dispatcherOn((await startRedis()).url, false);
  let tries = 0;
  let held = null;
  work((_, signal) => {
    if (++tries <= 10) throw new Error("no route to the daemon");
    held = signal;
    return new Promise((resolve) => signal.addEventListener("abort", resolve));
  });
  await expect(parse("a")).rejects.toThrow("10 times and gave no answer (no route to the daemon)");
  expect(tries).toBe(10);

  const cancel = new AbortController();
  const cancelled = parse("b", cancel.signal);
  await expect.poll(() => held?.aborted).toBe(false);
  cancel.abort();
  await expect(cancelled).rejects.toThrow("aborted");
  await expect.poll(() => held.aborted).toBe(true);
});
