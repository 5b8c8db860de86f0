import { once } from "node:events";
import { createServer } from "node:http";
import { simulateShops, sourcesFor } from "./shops.mjs";

/** Serves simulated shops on loopback, each under /<shop id>/. Takes the options of `simulateShops`, and `port`. */
export async function serveShops({ port = 0, ...options }) {
  const server = createServer((request, response) => {
    const { status, contentType, body } = answer(served.shops, request.url);
    response.writeHead(status, { "content-type": contentType }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const served = {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** Serves other pages at the same addresses, as with `{ day: 1 }`. */
    update(changes) {
      served.shops = simulateShops({ ...options, ...changes, origin: served.origin });
      served.sources = sourcesFor(served.shops);
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  try {
    served.update({});
  } catch (error) {
    await served.close();
    throw error;
  }
  return served;
}

function answer(shops, target) {
  const [path, query] = target.split("?");
  if (path === "/robots.txt") {
    return { status: 200, contentType: "text/plain", body: "User-agent: *\nDisallow: /*/member/\n" };
  }
  const parameters = new URLSearchParams(query);
  const number = Number(parameters.get("page") ?? parameters.get("pageNumber") ?? 1);
  const page = shops.find((shop) => new URL(shop.pages[0].url).pathname === path)?.pages[number - 1];
  if (!page) return { status: 404, contentType: "text/plain", body: "No such page.\n" };
  return { status: 200, contentType: page.contentType, body: page.bytes() };
}
