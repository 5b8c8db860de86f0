import { EnvHttpProxyAgent } from "undici";
import type { Environment } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";

/** Every HTTP request of ours goes through one of these, so that all read the proxy variables as curl does. */
export function httpAgent(environment: Environment, options: EnvHttpProxyAgent.Options = {}): EnvHttpProxyAgent {
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn(environment, "HTTP_PROXY"),
    httpsProxy: proxyIn(environment, "HTTPS_PROXY"),
    noProxy: environment.no_proxy ?? environment.NO_PROXY ?? "",
    // Many proxies allow a tunnel only to port 443.
    proxyTunnel: false,
    ...options,
  });
}

function proxyIn(environment: Environment, name: string): string {
  const value = (environment[name.toLowerCase()] ?? environment[name])?.trim();
  if (!value) return "";
  const url = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(url) && /^(https?|socks5?):/i.test(url)) return url;
  throw new UserError(`${name} is not a proxy's URL. Write it as http://host:port, or unset it.`);
}
