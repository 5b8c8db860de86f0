import { execa } from "execa";
import { onTestFinished } from "vitest";
import { freePort } from "../../scripts/free-port.mjs";

/** A real Redis that saves nothing, for the length of one test. */
export async function startRedis() {
  const port = await freePort();
  let server = null;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      const words = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", ""];
      server = execa("redis-server", words, { cwd: process.env.TEST_SCRATCH, reject: false });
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
