import { isIP } from "node:net";
import { Cluster, Redis, type RedisOptions } from "ioredis";

export type Connection = Redis | Cluster;

export interface RedisFacts {
  version?: string;
  eviction?: string;
  isCluster: boolean;
  isReplica: boolean;
}

/** Asks the server what it is. Rejects when it cannot be reached. */
export async function inspectRedis(url: string, timeoutMs = 3000): Promise<RedisFacts> {
  const redis = new Redis(url, {
    ...tlsFor(url),
    lazyConnect: true,
    connectTimeout: timeoutMs,
    commandTimeout: timeoutMs,
  });
  const failed = new Promise<never>((_, reject) => redis.on("error", reject));
  try {
    const info = await Promise.race([failed, redis.connect().then(() => redis.info())]);
    const field = (name: string) => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    return {
      version: field("redis_version"),
      eviction: field("maxmemory_policy"),
      isCluster: field("cluster_enabled") === "1",
      isReplica: field("role") === "slave",
    };
  } finally {
    redis.disconnect();
  }
}

/** A URL does not say whether it leads to a cluster, so the server is asked first. Rejects when it cannot be reached. */
export async function connect(url: string, timeoutMs: number, options: RedisOptions): Promise<Connection> {
  const { isCluster } = await inspectRedis(url, timeoutMs);
  const retryStrategy = (tries: number) => Math.min(100 * tries, 2000);
  const shared = { ...options, ...tlsFor(url) };
  if (!isCluster) {
    // A primary that was demoted keeps its connections, while its name now leads to the new one.
    const reconnectOnError = ({ message }: Error) => /READONLY|UNBLOCKED/.test(message);
    return new Redis(url, { ...shared, retryStrategy, reconnectOnError }).on("error", () => {});
  }
  const { host, port, username, password } = new Redis(url, { lazyConnect: true }).options;
  const redisOptions = { ...shared, username, password };
  return new Cluster([{ host, port }], { redisOptions, clusterRetryStrategy: retryStrategy }).on("error", () => {});
}

/** Node sends no server name unless it is given one, and a host that serves many routes by it. */
function tlsFor(url: string): RedisOptions {
  const { protocol, hostname } = new URL(url);
  if (protocol !== "rediss:") return {};
  return { tls: isIP(hostname.replace(/^\[|\]$/g, "")) ? {} : { servername: hostname } };
}
