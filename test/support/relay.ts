import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * Passes connections on to `relay.port` on loopback, which a test may change for later ones, as a name's address changes.
 * `edit(chunk, cut)` may change what comes back, or cut the connection. `make` can give a TLS server.
 */
export async function startRelay(port, { edit = (chunk) => chunk, make = createServer } = {}) {
  const sockets = [];
  const server = make((near) => {
    const far = connect(relay.port, "127.0.0.1");
    const cut = () => [near, far].map((socket) => socket.destroy());
    for (const socket of [near, far]) sockets.push(socket.on("error", cut).on("close", cut));
    near.pipe(far).on("data", (chunk) => near.write(edit(chunk, cut)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const relay = { port, ownPort: server.address().port };
  return relay;
}
