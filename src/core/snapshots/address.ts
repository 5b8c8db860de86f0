import ipaddr from "ipaddr.js";

/** `special` is link-local (where clouds keep their credentials), multicast and the reserved ranges. */
export type AddressScope = "public" | "private" | "loopback" | "special";

const reachOfRange: Record<string, AddressScope> = {
  unicast: "public",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
  loopback: "loopback",
  unspecified: "loopback",
};

const leadsTo: Record<AddressScope, AddressScope[]> = {
  public: ["public"],
  private: ["public", "private"],
  loopback: ["public", "private", "loopback"],
  special: ["public"],
};

export function scopeOf(address: string): AddressScope {
  const parsed = ipaddr.process(address);
  // NAT64 carries an IPv4 address in its last four bytes, and on an IPv6-only network every site has one.
  const target = parsed.range() === "rfc6052" ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed;
  return reachOfRange[target.range()] ?? "special";
}

/**
 * The address rule: a page leads only outward, never further into our network than it is itself. Each host is given
 * by the reach of all its addresses. One with none, which only a proxy can resolve, counts as public.
 */
export function mayLead(from: readonly AddressScope[], to: readonly AddressScope[]): boolean {
  const starts = from.length > 0 ? from : (["public"] as const);
  return starts.every((start) => to.every((end) => leadsTo[start].includes(end)));
}

/** Whether `url` may be sent the headers that were written for `home`: its origin, or that origin over TLS. */
export function isHome(home: URL, url: URL): boolean {
  return url.origin === home.origin || (url.protocol === "https:" && url.host === home.host);
}
