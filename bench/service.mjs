// Times a sweep through a real Redis, a daemon and its workers.
import { createInterface } from "node:readline";
import { execa } from "execa";
import { freePort } from "../scripts/free-port.mjs";
import { seconds } from "./stage.mjs";

/** With no `workers`, the daemon parses on all cores. Otherwise that many one-process workers do, and it does not. */
export async function timeThroughDaemon(stage, flags, workers = 0) {
  const port = await freePort();
  const env = { REDIS_URL: `redis://127.0.0.1:${port}` };
  const running = [];
  const start = async (process, stream, sign) => {
    running.unshift(process);
    for await (const line of createInterface(process[stream])) if (line.includes(sign)) return line;
    throw new Error(`${process.spawnargs.join(" ")} ended: ${(await process).stderr}`);
  };
  try {
    const redis = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", ""];
    await start(execa("redis-server", redis, { reject: false }), "stdout", "Ready to accept");
    const daemon = ["daemon", "--port", "0", ...(workers > 0 ? ["--no-worker"] : [])];
    const url = await start(stage.sweepgate(daemon, { env, reject: false }), "stdout", "http");
    for (let n = 0; n < workers; n++) {
      const worker = stage.sweepgate(["worker", "--daemon", url, "--processes", "1"], { env, reject: false });
      await start(worker, "stderr", "Working for");
      worker.stderr.resume();
    }
    return await seconds(() => stage.verdict("pass", ["sweep", "--remote", url, ...flags]));
  } finally {
    for (const process of running) {
      process.kill();
      await process;
    }
  }
}
