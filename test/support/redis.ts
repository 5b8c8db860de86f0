import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { freePort } from "../../scripts/free-port.mjs";

/** A real Redis that saves nothing, for the length of one test. `settings` are further arguments. */
export async function startRedis(...settings) {
  const port = await freePort();
  const folder = mkdtempSync(join(process.env.TEST_SCRATCH, "redis-"));
  let server = null;
  const redis = {
    port,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      const words = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", ...settings];
      server = execa("redis-server", words, { cwd: folder, reject: false });
      await new Promise((resolve, reject) => {
        server.stdout.on("data", (text) => text.includes("Ready to accept connections") && resolve());
        server.then(({ message }) => reject(new Error(`redis-server did not start. Is it installed?\n${message}`)));
      });
    },
    async kill() {
      server.kill("SIGKILL");
      await server;
    },
    freeze: () => server.kill("SIGSTOP"),
    thaw: () => server.kill("SIGCONT"),
    command: async (...words) => (await execa("redis-cli", ["-p", `${port}`, ...words])).stdout,
  };
  onTestFinished(redis.kill);
  await redis.start();
  return redis;
}
