import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request as forward } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";

interface ProxiedRequest {
  /** get, list, watch, create, update, patch or delete. */
  verb: string;
  /** As in RBAC: `pods`, `pods/binding`. Empty for discovery and health checks. */
  resource: string;
  namespace?: string;
  name?: string;
  query: URLSearchParams;
  body: string;
  /** `performance.now()` on arrival. */
  at: number;
  /** What the client was told, once it was. */
  status?: number;
}

type Match =
  Partial<Pick<ProxiedRequest, "verb" | "resource" | "namespace" | "name">> | ((request: ProxiedRequest) => boolean);

interface Fault {
  /** Waits this many milliseconds, or for this promise, before anything else. */
  delay?: number | Promise<unknown>;
  /** Answers with this status. */
  status?: number;
  message?: string;
  retryAfter?: number;
  /** Closes the connection with no answer. */
  reset?: boolean;
  /** With `status` or `reset`: the API server carries the request out first, so only the reply is lost. */
  forward?: boolean;
  /** Answers a watch with 200 and one ERROR event of this code. */
  watchError?: number;
  /** Answers a watch with 200 and no events, as a server whose watch cache lags does. */
  empty?: boolean;
  /** Has the server answer a list in pages of this size. */
  pageSize?: number;
  /** How many requests it strikes. The default is all. */
  times?: number;
}

const writeVerbs: Record<string, string> = { POST: "create", PUT: "update", PATCH: "patch", DELETE: "delete" };
const resourceUrl = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(\/[^/]+)?$/;

function describe(incoming: IncomingMessage, body: Buffer): ProxiedRequest {
  const { pathname, searchParams: query } = new URL(incoming.url ?? "", "https://proxy");
  const [, namespace, plural = "", name, subresource = ""] = resourceUrl.exec(pathname) ?? [];
  const verb = writeVerbs[incoming.method ?? ""] ?? (query.has("watch") ? "watch" : name || !plural ? "get" : "list");
  return { verb, resource: plural + subresource, namespace, name, query, body: body.toString(), at: performance.now() };
}

function matches(match: Match, request: ProxiedRequest) {
  if (typeof match === "function") return match(request);
  return Object.entries(match).every(([key, value]) => request[key as keyof ProxiedRequest] === value);
}

const failure = (code: number, message = "injected") => ({
  apiVersion: "v1",
  kind: "Status",
  status: "Failure",
  code,
  message,
});

function answer(response: ServerResponse, { reset, empty, watchError, status = 200, message, retryAfter }: Fault) {
  if (reset) return void response.destroy();
  if (empty) return void response.end();
  if (retryAfter !== undefined) response.setHeader("retry-after", retryAfter);
  // Priority and Fairness refuses in plain text.
  if (status === 429) return void response.writeHead(429, { "content-type": "text/plain" }).end("Too many requests");
  const body = watchError ? { type: "ERROR", object: failure(watchError) } : failure(status, message);
  response.writeHead(status, { "content-type": "application/json" }).end(`${JSON.stringify(body)}\n`);
}

/** A loopback proxy in front of a cluster's API server, which logs requests and injects faults. */
export async function startProxy(cluster: Cluster) {
  const cert = readFileSync(cluster.certificateFile);
  const agent = new Agent({ ca: cert, keepAlive: true });
  const log: ProxiedRequest[] = [];
  const rules = new Set<{ match: Match; fault: Fault; hits: number }>();
  const holds = new Set<Match>();
  const watches = new Map<ProxiedRequest, { response: ServerResponse; backlog: (() => void)[]; silent: boolean }>();
  const openWatches = (match: Match) => [...watches].filter(([request]) => matches(match, request));
  const isHeld = (request: ProxiedRequest) => [...holds].some((match) => matches(match, request));

  function relayWatch(request: ProxiedRequest, reply: IncomingMessage, response: ServerResponse) {
    const watch = { response, backlog: [] as (() => void)[], silent: false };
    const deliver = (step: () => void) => {
      if (watch.silent) return;
      if (isHeld(request)) watch.backlog.push(step);
      else step();
    };
    watches.set(request, watch);
    response.once("close", () => watches.delete(request)).flushHeaders();
    reply.on("data", (chunk) => deliver(() => response.write(chunk)));
    reply.once("close", () => deliver(() => (reply.complete ? response.end() : response.destroy())));
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const body = await buffer(incoming);
    const request = describe(incoming, body);
    log.push(request);
    const rule = [...rules].find(({ match, fault, hits }) => hits !== fault.times && matches(match, request));
    if (rule) rule.hits++;
    const fault = rule?.fault ?? {};
    if (fault.delay) await (typeof fault.delay === "number" ? sleep(fault.delay) : fault.delay);

    const replacesReply = fault.status || fault.reset || fault.watchError || fault.empty;
    if (!replacesReply || fault.forward) {
      const { method, headers } = incoming;
      const url = fault.pageSize ? incoming.url?.replace(/limit=\d+/, `limit=${fault.pageSize}`) : incoming.url;
      const upstream = forward(cluster.server + url, { method, headers, agent });
      upstream.on("error", () => request.status ?? response.destroy()).end(body);
      const [reply] = (await once(upstream, "response")) as [IncomingMessage];
      if (!replacesReply) {
        if (response.destroyed) return void upstream.destroy();
        response.once("close", () => reply.complete || upstream.destroy());
        request.status = reply.statusCode;
        response.writeHead(reply.statusCode ?? 502, reply.headers);
        if (request.verb === "watch") relayWatch(request, reply, response);
        else reply.once("error", () => response.destroy()).pipe(response);
        return;
      }
      reply.resume();
    }
    request.status = fault.reset ? undefined : (fault.status ?? 200);
    answer(response, fault);
  }

  const tls = { cert, key: readFileSync(cluster.keyFile), keepAliveTimeout: 120_000 };
  const server = createServer(tls, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy());
  });
  let connections = 0;
  server.on("secureConnection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close().closeAllConnections();
    agent.destroy();
  };
  cluster.attach(stop);

  return {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop,
    connections: () => connections,
    requests: (match: Match = {}) => log.filter((request) => matches(match, request)),
    /** Every write but those to Leases, which never rest. */
    writes: () => log.filter(({ verb, resource }) => Object.values(writeVerbs).includes(verb) && resource !== "leases"),
    clearLog: () => void log.splice(0),
    openWatches: (match: Match = {}) => openWatches(match).map(([request]) => request),

    /** Strikes matching requests. Where several rules match, the oldest wins. */
    inject(match: Match, fault: Fault) {
      const rule = { match, fault, hits: 0 };
      rules.add(rule);
      return { hits: () => rule.hits, remove: () => void rules.delete(rule) };
    },

    /** Holds back the events of open and future watches until the returned function delivers them. */
    holdWatches(match: Match = {}) {
      holds.add(match);
      return () => {
        holds.delete(match);
        for (const [request, { backlog }] of watches) {
          if (!isHeld(request)) for (const step of backlog.splice(0)) step();
        }
      };
    },

    /** The watches open now stay open and never speak again, as when a load balancer forgets a connection. */
    silenceWatches(match: Match = {}) {
      for (const [, watch] of openWatches(match)) watch.silent = true;
    },

    cutWatches(match: Match = {}) {
      for (const [, { response }] of openWatches(match)) response.destroy();
    },
  };
}

export type FaultProxy = Awaited<ReturnType<typeof startProxy>>;
