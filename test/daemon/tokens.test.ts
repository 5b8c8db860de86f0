import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scopes } from "../../src/core/model/token.ts";
import { addNamedToken, revokeNamedToken } from "../../src/jobs/operations/tokens.ts";
import { createSweep } from "../../src/store/sweeps.ts";
import { token } from "../support/daemon.ts";
import { startDaemonHere } from "./in-process.ts";
import { project } from "./project.ts";

const operations = (...names) => names.map((name) => `/api/operations/${name}`);

/** What each write takes. A new one fails the test until it is listed. */
const writes = {
  public: ["/api/session", "/slack/commands"],
  read: [
    "/api/session/end",
    "/api/sources/check",
    ...operations(
      "setting",
      "sweeps",
      "sweep",
      "sweep-state",
      "changes",
      "change-lines",
      "outcomes",
      "drift",
      "releases",
      "patch",
    ),
    ...operations("why", "records", "snapshots", "snapshot", "export", "verify", "index", "captures", "blobs"),
  ],
  sweep: ["/api/sweeps", "/api/sweeps/:id/cancel", ...operations("capture", "records-of-build")],
  owner: operations("tokens", "add-token", "revoke-token", "prune", "resume"),
};
const publicReads =
  /^\/(healthz|readyz|api\/session|assets\/.*|((sweeps|releases|sources|items|golden|audits|decisions)(\/\*)?)?)$/;

/** Every other write decides something. */
function scopeOf({ method, url }) {
  if (url.startsWith("/api/workers/")) return "owner";
  if (method === "GET") return publicReads.test(url) ? "public" : "read";
  return Object.keys(writes).find((scope) => writes[scope].includes(url)) ?? "decide";
}

async function daemonWithTokens(config = "") {
  const daemon = await startDaemonHere(project({ config }).home);
  const add = (scope) => [scope, addNamedToken.run(daemon, { name: `${scope}-holder`, scope })];
  const secrets = { ...Object.fromEntries(["read", "sweep", "decide"].map(add)), owner: token };
  /** A body makes it a POST. */
  const ask = (path, headers, body) =>
    fetch(daemon.url + path, {
      method: body === undefined ? "GET" : "POST",
      headers: { ...(body !== undefined && { "content-type": "application/json" }), origin: daemon.url, ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  const as = (scope) => ({ authorization: `Bearer ${secrets[scope]}` });
  const signIn = async (scope) => ({
    cookie: (await ask("/api/session", {}, { token: secrets[scope] })).headers.get("set-cookie").split(";")[0],
  });
  return { daemon, secrets, ask, as, signIn };
}

test("every route takes its scope and no less, from a token or from its session", async () => {
  const routes = [];
  const listen = ({ fastify }) => fastify.addHook("onRoute", ({ method, url }) => void routes.push({ method, url }));
  subscribe("fastify.initialization", listen);
  const { ask, as, signIn } = await daemonWithTokens();
  unsubscribe("fastify.initialization", listen);
  expect(routes.map(({ url }) => url)).toEqual(
    expect.arrayContaining([...Object.values(writes).flat(), ...operations("accept", "promote", "rollback")]),
  );

  const holders = [[undefined, {}]];
  for (const scope of scopes) holders.push([scope, as(scope)], [scope, await signIn(scope)]);
  for (const route of routes.filter(({ method }) => method !== "HEAD")) {
    const needed = scopeOf(route);
    for (const [scope, headers] of holders) {
      // No handler runs on a body that is no JSON, so nothing is changed.
      const { status, body } = await ask(
        route.url.replace(/:\w+|\*/g, "1"),
        headers,
        route.method === "GET" ? undefined : "{",
      );
      await body?.cancel();
      const isLetIn = needed === "public" || scopes.indexOf(scope) >= scopes.indexOf(needed);
      const expected = isLetIn ? "let in" : scope ? 403 : 401;
      expect([401, 403].includes(status) ? status : "let in", `${route.method} ${route.url} as ${scope}`).toBe(
        expected,
      );
    }
  }
});

test("a revoked token stops at once, with its sessions, and no token is stored", async () => {
  const { daemon, secrets, ask, as, signIn } = await daemonWithTokens();
  const session = await signIn("decide");
  expect((await (await ask("/api/session", session)).json()).caller).toEqual({
    name: "decide-holder",
    scope: "decide",
  });
  const statuses = () =>
    Promise.all([as("decide"), session, as("read")].map(async (who) => (await ask("/api/sweeps", who)).status));
  expect(await statuses()).toEqual([200, 200, 200]);

  expect(() => addNamedToken.run(daemon, { name: "Decide-Holder", scope: "read" })).toThrow("already");
  expect(() => addNamedToken.run(daemon, { name: "owner", scope: "read" })).toThrow("cannot be named");
  revokeNamedToken.run(daemon, { name: "decide-holder" });
  addNamedToken.run(daemon, { name: "decide-holder", scope: "decide" });
  expect(await statuses()).toEqual([401, 401, 200]);
  expect((await (await ask("/api/sweeps", as("decide"))).json()).error).toContain("was revoked");

  const stored = ["", "-wal"].map((end) => readFileSync(`${daemon.store.folder}/sweepgate.db${end}`, "latin1")).join();
  expect(stored).toContain("sweep-holder");
  expect(stored).not.toContain(secrets.sweep);
});

test("a token that may only sweep cannot release through a named sweep, cancel another's, or run a folder", async () => {
  const { daemon, ask, as } = await daemonWithTokens(`sweeps:
  - { name: nightly, baseline: v1, candidate: main }
  - { name: review, candidate: main, promote: manual }`);
  const statusOf = async (scope, path, body = {}) => (await ask(path, as(scope), body)).status;
  expect(await statusOf("sweep", "/api/sweeps", { name: "nightly" })).toBe(403);
  expect(await statusOf("sweep", "/api/sweeps", { name: "review" })).toBe(202);
  expect(await statusOf("decide", "/api/sweeps", { name: "nightly" })).toBe(202);

  const cancel = (by) => `/api/sweeps/${createSweep(daemon.store, { trigger: "api", by })}/cancel`;
  expect(await statusOf("sweep", cancel("someone"))).toBe(403);
  expect(await statusOf("sweep", cancel("sweep-holder"))).toBe(200);
  expect(await statusOf("decide", cancel("someone"))).toBe(200);
  expect(await statusOf("sweep", "/api/operations/records-of-build", { build: `dir:${daemon.config.folder}` })).toBe(
    400,
  );
});
