import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { contentType } from "mime-types";
import type { Config } from "../../config/config.ts";
import type { Context } from "../../jobs/context.ts";
import { escapeXml } from "../../report/markup.ts";
import { packageFile } from "../../system/package.ts";
import type { Routes } from "../server.ts";

const built = pathToFileURL(packageFile("dist/web/"));
const views = ["sweeps", "releases", "sources", "items", "golden", "audits", "decisions"];

const policy =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/** The page's own files. They hold no data, so they need no token. */
export const pageRoutes =
  (context: Context): Routes =>
  async (app) => {
    const open = { config: { public: true }, schema: { hide: true } };
    const html = readFileSync(new URL("index.html", built), "utf8");
    const named = ({ name }: Config) => (name ? html.replace("<title>", () => `<title>${escapeXml(name)} · `) : html);

    for (const path of ["/", ...views.flatMap((view) => [`/${view}`, `/${view}/*`])]) {
      app.get(path, open, async (request, reply) => {
        const { pathname, searchParams } = new URL(request.url, "http://page");
        const token = searchParams.get("token");
        if (token === null)
          return reply
            .type("text/html; charset=utf-8")
            .header("content-security-policy", policy)
            .send(named(context.config));

        searchParams.delete("token");
        try {
          // No token holds a space, so each was a + that was pasted as it is.
          app.auth.signIn(request, reply, token.replaceAll(" ", "+"));
        } catch {
          searchParams.set("refused", "1");
        }
        return reply.redirect(searchParams.size > 0 ? `${pathname}?${searchParams}` : pathname, 303);
      });
    }

    for (const name of readdirSync(new URL("assets/", built))) {
      const bytes = readFileSync(new URL(`assets/${name}`, built));
      // Each name holds the hash of its content.
      const headers = { "content-type": contentType(name) || "", "cache-control": "max-age=31536000, immutable" };
      app.get(`/assets/${name}`, open, async (_, reply) => reply.headers(headers).send(bytes));
    }
  };
