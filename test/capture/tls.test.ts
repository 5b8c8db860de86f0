import { once } from "node:events";
import { createServer } from "node:https";
import { execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { Folder } from "../support/folder.ts";
import { projectOf, serve } from "./support.ts";

async function serveTls(options) {
  const folder = new Folder();
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=shop";
  execaSync("openssl", words.split(" "), { cwd: folder.path });
  const server = createServer({ key: folder.read("key"), cert: folder.read("cert"), ...options });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

test.for([
  [
    "only an old kind of TLS",
    () => serveTls({ minVersion: "TLSv1", maxVersion: "TLSv1", ciphers: "DEFAULT@SECLEVEL=0" }),
  ],
  ["NODE_EXTRA_CA_CERTS", () => serveTls({})],
  ["does not speak HTTPS", async () => (await serve({})).url.replace("http", "https")],
])("a failed handshake is explained: %s", async ([words, start]) => {
  const { error } = await projectOf({ url: await start() }).capture();
  expect(error).toContain(words);
  expect(error).not.toMatch(/robots|routines/);
});
