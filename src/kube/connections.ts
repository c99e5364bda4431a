import { isDeepStrictEqual } from "node:util";
import { type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import type { Credentials, CredentialsReader } from "./credentials.ts";

export type Channel = "read" | "write" | "lease";

/** The server may queue a request for 15 s and gives up on any after 60 s. A Lease call must fail in time to retry. */
const TIMEOUTS_MS: Record<Channel, number> = { read: 65_000, write: 40_000, lease: 3000 };
/** Under the 90 s after which the server closes an idle connection, so that a request never meets that close. */
const KEEP_ALIVE_MS = 60_000;
const REREAD_EVERY_MS = 60_000;
const SHORTEST_REREAD_MS = 1000;

/**
 * Long-lived connections with fresh credentials. Each channel has a pool of its own, so that no burst of writes
 * delays a watch or a Lease renewal. They speak HTTP/1.1: undici's HTTP/2 takes twice the CPU for each request, and
 * saves the server none.
 */
export class Connections {
  credentials: Credentials;
  pools: Record<Channel, Dispatcher>;
  readonly #read: CredentialsReader;
  readonly #timer: NodeJS.Timeout;
  #rereading: Promise<void> | undefined;
  #rereadAfterRejection: Promise<void> | undefined;
  #retired: Dispatcher[] = [];

  constructor(credentials: Credentials, read: CredentialsReader) {
    this.credentials = credentials;
    this.pools = openPools(credentials);
    this.#read = read;
    this.#timer = setInterval(() => void this.#reread(false), REREAD_EVERY_MS).unref();
  }

  /** Whether there are now other credentials than those refused. A burst of 401s shares one reading. */
  async replaceRejected(rejected: Credentials): Promise<boolean> {
    if (this.credentials === rejected) {
      await (this.#rereadAfterRejection ??= this.#reread(true).finally(() => {
        setTimeout(() => (this.#rereadAfterRejection = undefined), SHORTEST_REREAD_MS).unref();
      }));
    }
    return this.credentials !== rejected;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#retired, ...Object.values(this.pools)].map((pool) => pool.destroy()));
  }

  /** One at a time, as a plugin may wait for minutes for its user to log in. */
  #reread(rejected: boolean): Promise<void> {
    return (this.#rereading ??= this.#refresh(rejected).finally(() => (this.#rereading = undefined)));
  }

  async #refresh(rejected: boolean): Promise<void> {
    const old = this.credentials;
    // A file caught half-written must not cost us working credentials. If they have lapsed, the 401s will say so.
    const fresh = await this.#read(rejected).catch(() => old);
    // What is meant for another server must not be sent to this one.
    if (
      fresh.server.href !== old.server.href ||
      isDeepStrictEqual([fresh.tls, fresh.headers], [old.tls, old.headers])
    ) {
      return;
    }
    this.credentials = fresh;
    if (isDeepStrictEqual(fresh.tls, old.tls)) return;
    this.#retired = Object.values(this.pools);
    for (const pool of this.#retired) pool.close().catch(() => {});
    this.pools = openPools(fresh);
  }
}

function openPools({ server, proxy, tls }: Credentials): Record<Channel, Dispatcher> {
  const open = (channel: Channel): Dispatcher => {
    const timeout = TIMEOUTS_MS[channel];
    const options = { headersTimeout: timeout, bodyTimeout: timeout, keepAliveTimeout: KEEP_ALIVE_MS, allowH2: false };
    const connect = { ...tls, timeout: Math.min(timeout, 10_000) };
    if (proxy) return new EnvHttpProxyAgent({ ...options, ...proxy, connect });
    return new Pool(server.origin, { ...options, connect });
  };
  return { read: open("read"), write: open("write"), lease: open("lease") };
}
