import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "./backoff.ts";
import { Connections } from "./connections.ts";
import { type Credentials, credentialsReader } from "./credentials.ts";
import { ApiError, type Status, type Verb } from "./errors.ts";
import { type ExchangeOptions, exchange, type Reply } from "./exchange.ts";
import type { KubeconfigChoice } from "./kubeconfig.ts";
import { LEASES, type Query, resourcePath, type Target } from "./resources.ts";

interface ClientOptions {
  /** The caller has its own rules for trying again, so of the requests that are told to wait only lists are resent. */
  retriesItself?: boolean;
  /** Asked just before each write is sent, except a Lease's. If it says no, the write fails as `NotLeader`. */
  mayWrite?: () => boolean;
  /** Sees every failed request, for counting. */
  onError?: (error: ApiError) => void;
}

interface Call extends Omit<ExchangeOptions, "guard"> {
  query?: Query;
  body?: unknown;
  contentType?: string;
  timeoutMs?: number;
}

export interface Unparsed<T> {
  readonly text: string;
  parse(): T;
}

export type WatchEvent<T> = { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: T };

const METHODS: Record<Verb, string> = {
  get: "GET",
  list: "GET",
  watch: "GET",
  create: "POST",
  update: "PUT",
  patch: "PATCH",
  delete: "DELETE",
};

const PATCH_TYPES = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
};

/** How long past its own timeout a watch may stay silent before the connection is taken for dead. */
const SILENCE_GRACE_MS = 4000;
const ATTEMPTS = 5;
const LONGEST_BACKOFF_MS = 5000;

export async function connect(options: KubeconfigChoice & ClientOptions): Promise<KubeClient> {
  const read = credentialsReader(options);
  return new KubeClient(new Connections(await read(false), read), options);
}

/** Plain JSON in and out; failures are ApiErrors. A request is sent again only with new credentials, or if told to wait. */
export class KubeClient {
  /** Without a trailing slash. It may hold a path, where one gateway serves several clusters. */
  readonly server: string;
  /** The context's namespace, if it names one. */
  readonly namespace: string | undefined;
  readonly #origin: string;
  readonly #pathPrefix: string;
  readonly #connections: Connections;
  readonly #options: ClientOptions;

  constructor(connections: Connections, options: ClientOptions) {
    const { server, namespace } = connections.credentials;
    this.#origin = server.origin;
    this.#pathPrefix = server.pathname.replace(/\/$/, "");
    this.server = this.#origin + this.#pathPrefix;
    this.namespace = namespace;
    this.#connections = connections;
    this.#options = options;
  }

  get<T>(target: Target, query?: Query, signal?: AbortSignal): Promise<T> {
    return this.#json(target.name === undefined ? "list" : "get", target, { query, signal });
  }

  /** For a caller that has something to start before the reply is parsed. */
  async listUnparsed<T>(target: Target, query: Query, signal?: AbortSignal): Promise<Unparsed<T>> {
    const text = await this.#send("list", target, { query, signal });
    return { text, parse: () => this.#parse("list", target, text) };
  }

  create<T>(target: Target, body: unknown): Promise<T> {
    return this.#json("create", target, { body });
  }

  replace<T>(target: Target, body: unknown): Promise<T> {
    return this.#json("update", target, { body });
  }

  patch<T>(target: Target, body: unknown, type: keyof typeof PATCH_TYPES = "merge"): Promise<T> {
    return this.#json("patch", target, { body, contentType: PATCH_TYPES[type] });
  }

  async delete(target: Target, deleteOptions?: object): Promise<void> {
    await this.#send("delete", target, { body: deleteOptions });
  }

  /**
   * One watch request, which the server ends after `seconds`. That end is the only heartbeat a watch can count on,
   * so silence beyond it fails the request. An ERROR event is thrown like the status that it carries.
   */
  async watch<T>(
    target: Target,
    { query, seconds, signal }: { query: Query; seconds: number; signal: AbortSignal },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const decoder = new StringDecoder();
    let partial = "";
    let failure: Status | undefined;
    const onChunk = (chunk: Buffer): void => {
      const lines = decoder.write(chunk).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) {
        if (failure || signal.aborted) return;
        const event: WatchEvent<T> | { type: "ERROR"; object: Status } = JSON.parse(line);
        if (event.type === "ERROR") failure = event.object;
        else onEvent(event);
      }
    };
    await this.#send("watch", target, {
      query: { ...query, watch: "true", allowWatchBookmarks: "true", timeoutSeconds: String(seconds) },
      timeoutMs: seconds * 1000 + SILENCE_GRACE_MS,
      onChunk,
      signal,
    });
    if (failure) throw this.#failed("watch", target, failure);
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  async #json<T>(verb: Verb, target: Target, call: Call): Promise<T> {
    return this.#parse(verb, target, await this.#send(verb, target, call));
  }

  #parse<T>(verb: Verb, target: Target, body: string): T {
    try {
      return JSON.parse(body);
    } catch {
      throw this.#failed(verb, target, { code: 0, reason: "NoAnswer", message: `${this.server} did not send JSON` });
    }
  }

  async #send(verb: Verb, target: Target, call: Call): Promise<string> {
    const isPatient = verb === "list" || (verb !== "watch" && !this.#options.retriesItself);
    for (let attempt = 1; ; attempt++) {
      const reply = await this.#authenticated(verb, target, call);
      if (!reply.failure) return reply.body;
      call.signal?.throwIfAborted();
      const error = this.#failed(verb, target, reply.failure);
      // A throttled request was not carried out. After another error that names a wait, a write may have been.
      const isToWait = error.code === 429 || (error.retryAfterMs !== undefined && METHODS[verb] === "GET");
      if (!isPatient || !isToWait || attempt === ATTEMPTS) throw error;
      await sleep(backoffMs(attempt, LONGEST_BACKOFF_MS, error), undefined, { signal: call.signal });
    }
  }

  async #authenticated(verb: Verb, target: Target, call: Call): Promise<Reply> {
    const { credentials } = this.#connections;
    const reply = await this.#attempt(verb, target, call, credentials);
    const mayPassNow = reply.failure?.code === 401 && (await this.#connections.replaceRejected(credentials));
    return mayPassNow ? this.#attempt(verb, target, call, this.#connections.credentials) : reply;
  }

  #attempt(verb: Verb, target: Target, call: Call, { headers }: Credentials): Promise<Reply> {
    const method = METHODS[verb];
    const channel = target.plural === LEASES.plural ? "lease" : method === "GET" ? "read" : "write";
    const request = {
      origin: this.#origin,
      method,
      path: this.#pathPrefix + resourcePath(target, call.query),
      // The server records the user agent as the manager of the fields that we write.
      headers: { ...headers, "user-agent": "sennit", "content-type": call.contentType ?? "application/json" },
      body: JSON.stringify(call.body),
      // Or undici would close the connection after a DELETE that has a body.
      reset: false,
      headersTimeout: call.timeoutMs,
      bodyTimeout: call.timeoutMs,
    };
    const guard = channel === "write" ? this.#options.mayWrite : undefined;
    return exchange(this.#connections.pools[channel], request, { guard, onChunk: call.onChunk, signal: call.signal });
  }

  #failed(verb: Verb, target: Target, status: Status): ApiError {
    const error = new ApiError(verb, target, status);
    if (!(target.mayBeAbsent && error.code === 404)) this.#options.onError?.(error);
    return error;
  }
}
