import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { execaSync } from "execa";
import { sha256 } from "../../src/core/model/hash.ts";
import { Folder } from "./folder.ts";

export const python = "/usr/bin/python3";

const nameOf = (version) => `money-${version}-py3-none-any.whl`;

/** A wheel of the package `money`, whose one module has this text. */
function wheelOf(version, text) {
  const info = `money-${version}.dist-info`;
  const folder = new Folder({
    "money.py": text,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: money\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  });
  const entry = (name) => {
    const text = folder.read(name);
    return `${name},sha256=${createHash("sha256").update(text).digest("base64url")},${text.length}\n`;
  };
  const record = ["money.py", `${info}/METADATA`, `${info}/WHEEL`].map(entry).join("");
  folder.write({ [`${info}/RECORD`]: `${record}${info}/RECORD,,\n` });
  execaSync(python, ["-m", "zipfile", "-c", "wheel.zip", "money.py", info], { cwd: folder.path });
  return readFileSync(folder.at("wheel.zip"));
}

/** A package index on loopback. It is also the installers' proxy, and refuses as one, so that they reach nothing else. */
export async function packageIndex() {
  const wheels = new Map();
  const link = ([name, wheel]) => `<a href="/files/${name}#sha256=${sha256(wheel)}">${name}</a>`;
  const server = createServer(({ url }, response) => {
    const wheel = wheels.get(url.replace("/files/", ""));
    if (wheel) response.writeHead(200, { "content-length": wheel.length }).end(wheel);
    else if (!/^\/simple\/money\/?$/.test(url)) response.writeHead(404).end();
    else
      response.writeHead(200, { "content-type": "text/html" }).end(`<!DOCTYPE html>${[...wheels].map(link).join("")}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const refused = [];
  server.unref().on("connect", ({ url }, socket) => refused.push(url) && socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const home = new Folder().path;
  return {
    url: `${origin}/simple`,
    refused,
    hashOf: (version) => sha256(wheels.get(nameOf(version))),
    publish: (version, text) => wheels.set(nameOf(version), wheelOf(version, text)),
    env: {
      PATH: `/usr/bin:${process.env.PATH}`,
      HOME: home,
      XDG_CACHE_HOME: home,
      ...Object.fromEntries(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map((name) => [name, origin])),
      no_proxy: "127.0.0.1",
      NO_PROXY: "127.0.0.1",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      UV_PYTHON: python,
      PIPENV_DEFAULT_PYTHON_VERSION: python,
      UV_NO_CACHE: "1",
      PDM_CHECK_UPDATE: "false",
      VIRTUALENV_NO_PERIODIC_UPDATE: "1",
      PYTHON_KEYRING_BACKEND: "keyring.backends.null.Keyring",
    },
  };
}
