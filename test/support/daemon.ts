import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";

export const token = "a-token-for-tests";

/** Documented settings that shorten every wait. */
const brisk = { SWEEPGATE_TOKEN: token, SWEEPGATE_RETRY_DELAY: "100ms", SWEEPGATE_WORKER_TIMEOUT: "2s" };

/** A daemon or a worker of the real CLI, which is stopped when the test ends. */
class Running {
  /** Its log, as parsed lines. */
  logs = [];

  constructor(folder, words, env) {
    this.process = folder.sweepgate(words, { ...brisk, ...env });
    createInterface(this.process.stderr).on("line", (line) => line.startsWith("{") && this.logs.push(JSON.parse(line)));
    onTestFinished(() => this.stop());
  }

  /** Waits for a line of the log, and returns it. */
  async logged(pattern) {
    const find = () => this.logs.find(({ msg }) => pattern.test(msg));
    await expect.poll(() => find() ?? this.process.exitCode, { interval: 20 }).not.toBeNull();
    return find() ?? expect.fail(`It ended before it logged ${pattern}:\n${(await this.process).stderr}`);
  }

  /** The result has `exitCode`, `stdout` and `stderr`. */
  stop(signal = "SIGTERM") {
    this.process.kill(signal);
    return this.process;
  }
}

class Daemon extends Running {
  /** A body makes it a POST. The result has `status`, `headers` and the parsed `body`. */
  async ask(path, body = undefined, headers = { authorization: `Bearer ${token}` }) {
    const post = {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    };
    const response = await fetch(this.url + path, body === undefined ? { headers } : post);
    const isJson = response.headers.get("content-type")?.startsWith("application/json;");
    return { status: response.status, headers: response.headers, body: await response[isJson ? "json" : "text"]() };
  }

  async get(path) {
    return (await this.ask(path)).body;
  }

  /** Asks for a sweep, and returns its id. */
  async start(request) {
    const { status, body } = await this.ask("/api/sweeps", request);
    expect({ status, body }).toMatchObject({ status: 202 });
    return body.id;
  }

  /** Waits until a sweep has ended. */
  async ended(id) {
    await expect.poll(async () => (await this.get(`/api/sweeps/${id}`)).state).not.toMatch(/queued|running/);
    return this.get(`/api/sweeps/${id}`);
  }

  async sweep(request) {
    return this.ended(await this.start(request));
  }

  /** Waits until the outbox is empty. */
  async delivered() {
    await expect.poll(async () => (await this.get("/api/status")).alerts.undelivered).toBe(0);
  }
}

export async function startDaemon(folder, env = {}, words = ["--port", "0"]) {
  const daemon = new Daemon(folder, ["daemon", ...words], env);
  daemon.url = (await daemon.logged(/^Listening on/)).url;
  return daemon;
}

export async function startWorker(folder, env, words = []) {
  const worker = new Running(folder, ["worker", ...words], env);
  await worker.logged(/^Working for/);
  return worker;
}
